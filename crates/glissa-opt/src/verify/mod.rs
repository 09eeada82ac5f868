//! Checks a body: that its constructs nest and are left as `flow` says, that each value dominates its uses, and that the
//! types which rules rely on agree.

mod types;

use glissa_spirv::Op;

use crate::ir::{Code, Module, Value, effects, flow};

type Verdict = Result<(), &'static str>;

/// How far a body has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It has no phis, so its exits have no numbers.
    Read,
    Rebuilt,
}

/// Blocks are numbered so that each comes after its dominator.
#[derive(Clone, Copy, Default)]
struct Block {
    dominator: usize,
    /// A further dominator, chosen so that any is found in logarithmic time.
    jump: usize,
    depth: usize,
}

struct Construct {
    head: usize,
    /// The marker that began its current region.
    region: Op,
    block: usize,
    breaks: Vec<usize>,
    onward: Vec<usize>,
}

struct Verifier<'v, 'a> {
    module: &'v Module<'a>,
    code: &'v Code,
    stage: Stage,
    blocks: Vec<Block>,
    block_of: Vec<usize>,
    open: Vec<Construct>,
    /// The current block, if anything reaches it, and those that lead to it while phis may still follow.
    block: Option<usize>,
    sources: Vec<usize>,
}

pub fn verify(module: &Module, code: &Code, stage: Stage) -> Verdict {
    let (blocks, block_of) = (vec![Block::default()], Vec::with_capacity(code.len()));
    let mut it =
        Verifier { module, code, stage, blocks, block_of, open: Vec::new(), block: Some(0), sources: Vec::new() };
    (0..code.len()).try_for_each(|position| it.instruction(position))?;
    check(it.open.is_empty() && it.block.is_none(), "a function does not end")
}

fn check(holds: bool, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(problem) }
}

impl Verifier<'_, '_> {
    /// The nearest dominator of a block, or itself, whose number is at most `most`.
    fn climb(&self, mut block: usize, most: usize) -> usize {
        while block > most {
            let Block { dominator, jump, .. } = self.blocks[block];
            block = if jump > most { jump } else { dominator };
        }
        block
    }

    fn begin_block(&mut self, sources: Vec<usize>) {
        let common = |mut a: usize, mut b: usize| {
            while a != b {
                (a, b) = (self.climb(a.max(b), a.min(b)), a.min(b));
            }
            a
        };
        self.block = sources.iter().copied().reduce(common).map(|dominator| {
            let parent = self.blocks[dominator];
            let further = self.blocks[parent.jump];
            let are_even = parent.depth - further.depth == further.depth - self.blocks[further.jump].depth;
            self.blocks.push(Block {
                dominator,
                jump: if are_even { further.jump } else { dominator },
                depth: parent.depth + 1,
            });
            self.blocks.len() - 1
        });
        self.sources = sources;
    }

    fn available(&self, value: Value, block: usize) -> Verdict {
        let dominates =
            |&defined: &usize| self.climb(block, defined) == defined && self.code.insts[value.index()].ty.is_some();
        let is_available =
            if value.is_local() { self.block_of.get(value.index()).is_some_and(dominates) } else { value.is_some() };
        check(is_available, "a value is used where its definition does not dominate")
    }

    fn instruction(&mut self, position: usize) -> Verdict {
        let (inst, operands) = self.code.get(position);
        if inst.op == Op::Nop || flow::separates(inst.op) {
            self.block_of.push(usize::MAX);
            return if inst.op == Op::Nop { Ok(()) } else { self.separator(inst.op) };
        }
        let block = self.block.ok_or("an instruction cannot be reached")?;
        if inst.op == Op::Phi {
            check(operands.len() == self.sources.len(), "a phi does not match the exits that lead to it")?;
            let is_head =
                self.open.last().is_some_and(|it| it.region == flow::LOOP && self.blocks[block].dominator == it.block);
            let mut pairs = operands.iter().zip(&self.sources).take(if is_head { 1 } else { usize::MAX });
            pairs.try_for_each(|(&value, &source)| self.available(value, source))?;
        } else {
            self.code
                .uses(inst)
                .skip(flow::exits(inst.op).into())
                .try_for_each(|value| self.available(value, block))?;
            if inst.op != flow::ALIAS {
                self.sources.clear();
            }
        }
        self.block_of.push(block);
        check(types::agree(self.module, self.code, inst, operands), "an operand has the wrong type")?;
        if flow::opens(inst.op) {
            check((inst.op == flow::SWITCH) == (self.code.op(position + 1) == flow::CASE), "a case is out of place")?;
            self.open.push(Construct {
                head: position,
                region: inst.op,
                block,
                breaks: Vec::new(),
                onward: Vec::new(),
            });
            self.begin_block(match inst.op {
                flow::SWITCH => Vec::new(),
                flow::LOOP => vec![block; 2],
                _ => vec![block],
            });
        } else if flow::exits(inst.op) {
            self.exit(position, block)?;
        }
        if flow::exits(inst.op) || effects::leaves(inst.op) {
            self.block = None;
        }
        Ok(())
    }

    fn separator(&mut self, op: Op) -> Verdict {
        let construct = self.open.last_mut().filter(|_| self.block.is_none()).ok_or("a region does not end")?;
        let sources = match (std::mem::replace(&mut construct.region, op), op) {
            (flow::IF, flow::ELSE) => vec![construct.block],
            (flow::LOOP, flow::CONTINUE) => std::mem::take(&mut construct.onward),
            (flow::SWITCH | flow::CASE, flow::CASE) => {
                [construct.block].into_iter().chain(construct.onward.drain(..)).collect()
            }
            (flow::ELSE | flow::CONTINUE | flow::CASE | flow::BLOCK, flow::END) if construct.onward.is_empty() => {
                self.open.pop().map(|construct| construct.breaks).unwrap_or_default()
            }
            _ => return Err("a marker is out of place"),
        };
        self.begin_block(sources);
        Ok(())
    }

    fn exit(&mut self, position: usize, block: usize) -> Verdict {
        let ((inst, operands), head) = (self.code.get(position), self.code.target(position));
        let depth = self.open.iter().rposition(|it| it.head == head).ok_or("an exit names no open construct")?;
        let crosses = |ops: &[Op]| self.open[depth + 1..].iter().any(|it| ops.contains(&self.code.op(it.head)));
        let is_allowed = match (inst.op, self.open[depth].region) {
            (flow::BREAK, flow::IF | flow::ELSE) | (flow::FALL, flow::CASE) | (flow::REPEAT, flow::CONTINUE) => {
                depth + 1 == self.open.len()
            }
            (flow::BREAK | flow::NEXT, flow::LOOP) => !crosses(&[flow::LOOP]),
            (flow::BREAK, flow::CASE | flow::BLOCK) => !crosses(&[flow::LOOP, flow::SWITCH, flow::BLOCK]),
            _ => false,
        };
        check(is_allowed, "a branch leaves a construct in a way that SPIR-V forbids")?;
        if inst.op == flow::REPEAT {
            let phis = (head + 1..position).take_while(|&it| matches!(self.code.op(it), Op::Phi | flow::ALIAS));
            phis.filter_map(|phi| self.code.get(phi).1.get(1)).try_for_each(|&value| self.available(value, block))?;
        }
        let Some(number) = operands.get(1) else { return Ok(()) };
        let construct = &mut self.open[depth];
        let list =
            if matches!(inst.op, flow::BREAK | flow::REPEAT) { &mut construct.breaks } else { &mut construct.onward };
        let expected = list.len() + usize::from(inst.op == flow::FALL);
        list.push(block);
        check(self.stage == Stage::Read || number.0 as usize == expected, "an exit has the wrong number")
    }
}
