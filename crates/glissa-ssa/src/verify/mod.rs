//! Checks a body: that its constructs nest and are left as [`Control`] says, that each value dominates its uses, and
//! that the types which rewrites rely on agree.

mod dominators;
mod types;

use glissa_spirv::Op;

use self::dominators::{BlockId, Dominators};
use crate::{Code, Control, ExitKind, FALL_THROUGH_EDGE, IdMap, InstId, Module, Opcode, Value};

/// How far a body has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It has no phis, so its edges have no numbers.
    Read,
    /// Its edges are numbered.
    Ssa,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    pub problem: &'static str,
    pub at: InstId,
}

impl Violation {
    /// The printed lines of the body around the violation, with its own marked.
    pub fn excerpt(&self, module: &Module, code: &Code) -> String {
        crate::print::excerpt(module, code, self.at)
    }
}

pub fn verify(module: &Module, code: &Code, stage: Stage) -> Result<(), Violation> {
    let mut verifier = Verifier {
        module,
        code,
        stage,
        dominators: Dominators::new(),
        block_of: IdMap::with_capacity(code.len()),
        open: Vec::new(),
        block: Some(BlockId::ENTRY),
        predecessors: Vec::new(),
    };
    for at in code.ids() {
        verifier.check_instruction(at).map_err(|problem| Violation { problem, at })?;
    }
    if !verifier.open.is_empty() || verifier.block.is_some() {
        return Err(Violation { problem: "a function does not end", at: code.end() });
    }
    Ok(())
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(problem) }
}

/// It works out the blocks that the writer would make, and their dominators.
struct Verifier<'v> {
    module: &'v Module,
    code: &'v Code,
    stage: Stage,
    dominators: Dominators,
    /// For each instruction so far that has a result.
    block_of: IdMap<InstId, Option<BlockId>>,
    open: Vec<Construct>,
    /// The current block, if anything reaches it.
    block: Option<BlockId>,
    /// Those of the current block, in the order of the edges, for as long as phis may still follow.
    predecessors: Vec<BlockId>,
}

struct Construct {
    head: InstId,
    /// The head or the marker that began its current region.
    region: Opcode,
    /// The block that holds its head.
    header: BlockId,
    /// The blocks that lead to its end, and those that continue or fall through to its next region.
    to_end: Vec<BlockId>,
    to_next_region: Vec<BlockId>,
}

impl Verifier<'_> {
    fn begin_block(&mut self, predecessors: Vec<BlockId>) {
        self.block = self.dominators.add(&predecessors);
        self.predecessors = predecessors;
    }

    #[inline]
    fn require_available(&self, value: Value, block: BlockId) -> Verdict {
        let Some(at) = value.as_inst() else { return Ok(()) };
        let is_available = matches!(self.block_of.get(at), Some(&Some(own)) if self.dominators.dominates(own, block));
        require(is_available, "a value is used where its definition does not dominate")
    }

    fn check_instruction(&mut self, at: InstId) -> Verdict {
        let inst = &self.code[at];
        if inst.op == Opcode::Erased || inst.op.ends_region() {
            self.block_of.push(None);
            return if inst.op == Opcode::Erased { Ok(()) } else { self.check_marker(inst.op) };
        }
        let block = self.block.ok_or("an instruction cannot be reached")?;
        if inst.op == Op::Phi {
            self.check_phi(at, block)?;
        } else {
            // The first operand of a jump is its construct.
            let first = if inst.op.is_jump() { 1 } else { 0 };
            for &operand in &self.code.operands(at)[first..] {
                self.require_available(operand, block)?;
            }
            // An alias was a phi, and stands among them.
            if inst.op != Opcode::Alias {
                self.predecessors.clear();
            }
        }
        self.block_of.push(inst.has_result().then_some(block));
        require(types::agree(self.module, self.code, at), "an operand has the wrong type")?;
        if inst.op.opens_construct() {
            self.open_construct(at, block)?;
        } else if inst.op.is_jump() {
            self.check_jump(at, block)?;
            self.block = None;
        } else if inst.op.leaves_function() {
            self.block = None;
        }
        Ok(())
    }

    fn check_phi(&self, at: InstId, block: BlockId) -> Verdict {
        let operands = self.code.operands(at);
        require(operands.len() == self.predecessors.len(), "a phi does not match the exits that lead to it")?;
        // What a loop's phi takes by the back edge is checked at the `Repeat`.
        let is_loop_head =
            self.open.last().is_some_and(|it| it.region == Opcode::Loop && self.dominators.parent(block) == it.header);
        let checked = if is_loop_head { &operands[..1] } else { operands };
        for (&operand, &predecessor) in checked.iter().zip(&self.predecessors) {
            self.require_available(operand, predecessor)?;
        }
        Ok(())
    }

    fn open_construct(&mut self, head: InstId, header: BlockId) -> Verdict {
        let op = self.code[head].op;
        require((op == Opcode::Switch) == (self.code.op(head + 1) == Opcode::Case), "a case is out of place")?;
        self.open.push(Construct { head, region: op, header, to_end: Vec::new(), to_next_region: Vec::new() });
        self.begin_block(match op {
            // Nothing lies between a switch and its first case.
            Opcode::Switch => Vec::new(),
            // The back edge changes no dominator, so the entry stands in for it.
            Opcode::Loop => vec![header, header],
            _ => vec![header],
        });
        Ok(())
    }

    fn check_marker(&mut self, marker: Opcode) -> Verdict {
        let (None, Some(construct)) = (self.block, self.open.last_mut()) else { return Err("a region does not end") };
        let predecessors = match (std::mem::replace(&mut construct.region, marker), marker) {
            (Opcode::If, Opcode::Else) => vec![construct.header],
            (Opcode::Loop, Opcode::Continuing) => std::mem::take(&mut construct.to_next_region),
            (Opcode::Switch | Opcode::Case, Opcode::Case) => {
                std::iter::once(construct.header).chain(construct.to_next_region.drain(..)).collect()
            }
            (Opcode::Else | Opcode::Continuing | Opcode::Case | Opcode::Block, Opcode::End)
                if construct.to_next_region.is_empty() =>
            {
                self.open.pop().map(|construct| construct.to_end).unwrap_or_default()
            }
            _ => return Err("a marker is out of place"),
        };
        self.begin_block(predecessors);
        Ok(())
    }

    fn check_jump(&mut self, at: InstId, block: BlockId) -> Verdict {
        let head = self.code.target(at);
        let depth = self.open.iter().rposition(|it| it.head == head).ok_or("an exit names no open construct")?;
        require(self.is_allowed(self.code[at].op, depth), "a branch leaves a construct in a way that SPIR-V forbids")?;
        let (kind, edge) = match self.code.control(at) {
            Some(Control::Exit { kind, edge, .. }) => (kind, edge),
            Some(Control::Repeat { way_out, .. }) => {
                self.check_back_edge(head, block)?;
                let Some(way_out) = way_out else { return Ok(()) };
                (ExitKind::Break, way_out.edge)
            }
            _ => return Ok(()),
        };
        let construct = &mut self.open[depth];
        let edges = if kind == ExitKind::Break { &mut construct.to_end } else { &mut construct.to_next_region };
        let expected = if kind == ExitKind::FallThrough { FALL_THROUGH_EDGE } else { edges.len() };
        edges.push(block);
        require(self.stage == Stage::Read || edge == expected, "an exit has the wrong number")
    }

    /// Whether a jump from here may name the construct at a depth.
    fn is_allowed(&self, jump: Opcode, depth: usize) -> bool {
        let inner = &self.open[depth + 1..];
        let crosses = |heads: &[Opcode]| inner.iter().any(|it| heads.contains(&self.code[it.head].op));
        match (jump, self.open[depth].region) {
            (Opcode::Break, Opcode::If | Opcode::Else) => inner.is_empty(),
            (Opcode::FallThrough, Opcode::Case) | (Opcode::Repeat, Opcode::Continuing) => inner.is_empty(),
            (Opcode::Break | Opcode::Continue, Opcode::Loop) => !crosses(&[Opcode::Loop]),
            (Opcode::Break, Opcode::Case | Opcode::Block) => !crosses(&[Opcode::Loop, Opcode::Switch, Opcode::Block]),
            _ => false,
        }
    }

    fn check_back_edge(&self, head: InstId, block: BlockId) -> Verdict {
        for at in (head + 1).until(self.code.end()) {
            match self.code[at].op {
                Opcode::Core(Op::Phi) => self.require_available(self.code.loop_phi(at).next, block)?,
                Opcode::Alias => {}
                _ => break,
            }
        }
        Ok(())
    }
}
