//! Marks what a body's effects need, and removes the rest: instructions, constructs, stores to variables that nothing
//! reads, and components of vectors.

use glissa_spirv::Op;

use crate::ir::{Code, Effect, Inst, Marks, Module, Value, effects, flow};
use crate::rebuild::{Privates, is_written_by_others, root};

const ALL: u8 = 0xff;
const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub struct Sweep {
    nodes: Vec<Node>,
    /// For each global.
    variables: Vec<Variable>,
    /// Tells this sweep's `variables` from those of earlier ones.
    round: u32,
    /// The sweep goes backwards, and has come this far. What it has passed and then finds a need for waits in `work`.
    reached: usize,
    work: Vec<u32>,
    /// The positions of the loops.
    loops: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Node {
    /// The construct that it needs.
    parent: u32,
    /// For a construct, its first marker or exit. For those, and for the stores of one variable, the next.
    link: u32,
    /// A bit for each component that is needed, or `ALL`.
    need: u8,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    round: u32,
    stores: u32,
    is_read: bool,
}

impl Sweep {
    /// Tells whether anything inside a construct that stays was removed.
    pub fn run(&mut self, module: &mut Module, code: &mut Code, privates: Privates) -> bool {
        let mut has_thinned = false;
        // A loop that was kept for a read which then proved dead goes in the second sweep.
        for _ in 0..2 {
            self.round += 1;
            self.variables.resize(module.global_count(), Variable::default());
            self.reached = code.len();
            self.find_roots(module, code, privates);
            self.propagate(module, code);
            let has_waiting_loop = self.keep_waiting_loops(module, code);
            self.propagate(module, code);
            has_thinned |= self.compact(module, code);
            if !has_waiting_loop {
                break;
            }
        }
        has_thinned
    }

    /// A loop that reads what other invocations write may be there to wait for them. Tells whether there was one.
    fn keep_waiting_loops(&mut self, module: &Module, code: &Code) -> bool {
        let mut has_kept = false;
        if self.loops.iter().all(|&head| self.nodes[head].need != 0) {
            return false;
        }
        let mut open = Vec::new();
        for (position, inst) in code.insts.iter().enumerate() {
            let reads_shared = match inst.op {
                flow::LOOP => {
                    open.push(position);
                    false
                }
                flow::END => {
                    open.pop_if(|head| *head == self.nodes[position].parent as usize);
                    false
                }
                Op::Load => is_written_by_others(module, code, code.operands(inst)[0]),
                op => matches!(op, Op::ImageRead | Op::ImageSparseRead),
            };
            if reads_shared
                && let Some(&head) = open.last()
                && self.nodes[head].need == 0
            {
                self.need(head, ALL);
                has_kept = true;
            }
        }
        has_kept
    }

    fn propagate(&mut self, module: &Module, code: &Code) {
        while self.reached > 0 || !self.work.is_empty() {
            let position = self.work.pop().map_or_else(
                || {
                    self.reached -= 1;
                    self.reached
                },
                |position| position as usize,
            );
            if self.nodes[position].need != 0 {
                self.visit(module, code, position);
            }
        }
    }

    fn find_roots(&mut self, module: &Module, code: &Code, privates: Privates) {
        self.nodes.clear();
        self.loops.clear();
        self.nodes.reserve(code.len());
        // The construct around each instruction, the one that ended last, and whether each open one has a way out.
        let (mut parent, mut ended, mut open) = (NOWHERE, NOWHERE, Vec::new());
        for (position, inst) in code.insts.iter().enumerate() {
            self.nodes.push(Node { parent, link: NOWHERE, need: 0 });
            let is_root = match inst.op {
                Op::Phi if ended != NOWHERE => {
                    self.nodes[position].parent = ended;
                    continue;
                }
                op if flow::opens(op) => {
                    open.push((position, op != flow::LOOP));
                    if op == flow::LOOP {
                        self.loops.push(position);
                    }
                    parent = position as u32;
                    false
                }
                op if flow::is_control(op) => {
                    let construct = if flow::exits(op) { code.target(position) } else { parent as usize };
                    self.nodes[position].link = std::mem::replace(&mut self.nodes[construct].link, position as u32);
                    if op == flow::BREAK || code.condition(position).is_some() {
                        open.iter_mut().rev().find(|row| row.0 == construct).into_iter().for_each(|row| row.1 = true);
                    }
                    if op == flow::END {
                        (ended, parent) = (parent, self.nodes[construct].parent);
                        if let Some((_, false)) = open.pop() {
                            self.need(construct, ALL);
                        }
                        continue;
                    }
                    false
                }
                Op::Store if !inst.marks.has(Marks::PINNED) => match root(code, code.operands(inst)[0]) {
                    variable if privates.owns(module, variable) && code.operands(inst).len() == 2 => {
                        let stores = &mut self.variable(variable).stores;
                        self.nodes[position].link = std::mem::replace(stores, position as u32);
                        false
                    }
                    _ => true,
                },
                Op::Nop | flow::ALIAS | flow::DESCRIBE => false,
                op => matches!(effects::effect(op), Effect::Anything | Effect::Ends) || inst.marks.has(Marks::PINNED),
            };
            ended = NOWHERE;
            if is_root {
                self.need(position, ALL);
            }
        }
    }

    fn variable(&mut self, global: Value) -> &mut Variable {
        let variable = &mut self.variables[global.index()];
        if variable.round != self.round {
            *variable = Variable { round: self.round, stores: NOWHERE, is_read: false };
        }
        variable
    }

    #[inline(always)]
    fn need(&mut self, position: usize, lanes: u8) {
        let need = &mut self.nodes[position].need;
        if lanes & !*need != 0 {
            *need |= lanes;
            if position >= self.reached {
                self.work.push(position as u32);
            }
        }
    }

    #[inline(always)]
    fn need_value(&mut self, value: Value, lanes: u8) {
        if value.is_local() {
            return self.need(value.index(), lanes);
        }
        let read = Variable { round: self.round, stores: NOWHERE, is_read: true };
        let earlier = std::mem::replace(&mut self.variables[value.index()], read);
        if earlier.round == self.round {
            self.need_list(earlier.stores);
        }
    }

    #[inline]
    fn need_list(&mut self, mut next: u32) {
        while next != NOWHERE {
            self.need(next as usize, ALL);
            next = self.nodes[next as usize].link;
        }
    }

    #[inline]
    fn visit(&mut self, module: &Module, code: &Code, position: usize) {
        let (Node { parent, link, need }, (inst, operands)) = (self.nodes[position], code.get(position));
        if parent != NOWHERE {
            self.need(parent as usize, ALL);
        }
        if flow::opens(inst.op) {
            self.need_list(link);
        }
        let lanes_of = |value| module.lanes(module.type_of(code, value)) as u32;
        let lanes = module.lanes(inst.ty) as u32;
        let bit = |index: u32| 1u8.checked_shl(index).unwrap_or(0);
        match (inst.op, operands) {
            (Op::CompositeExtract, &[vector, index]) if index.0 < lanes_of(vector) => {
                self.need_value(vector, bit(index.0))
            }
            _ if lanes < 2 || !inst.marks.allows_any_operands() => {
                code.uses(inst).for_each(|operand| self.need_value(operand, ALL))
            }
            (Op::CompositeInsert, &[scalar, vector, index]) if index.0 < lanes => {
                self.need_value(scalar, if need & bit(index.0) != 0 { ALL } else { 0 });
                self.need_value(vector, need & !bit(index.0) & (bit(lanes) - 1));
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) if lanes_of(first) > 1 && lanes_of(second) > 1 => {
                for (_, pick) in (0..).zip(picks).filter(|row| need & bit(row.0) != 0) {
                    match pick.0.checked_sub(lanes_of(first)) {
                        None => self.need_value(first, bit(pick.0)),
                        Some(index) => self.need_value(second, bit(index)),
                    }
                }
            }
            (Op::CompositeConstruct, parts) if parts.iter().all(|&part| lanes_of(part) > 0) => {
                let mut rest = need;
                for &part in parts {
                    let count = lanes_of(part);
                    self.need_value(part, rest & (bit(count) - 1));
                    rest >>= count;
                }
            }
            (op, _) if need != ALL && (op == flow::ALIAS || effects::is_lane_wise(op)) => {
                code.uses(inst).for_each(|it| self.need_value(it, if lanes_of(it) == lanes { need } else { ALL }));
            }
            _ => code.uses(inst).for_each(|operand| self.need_value(operand, ALL)),
        }
    }

    /// Whether a `DESCRIBE` still has a place and a subject.
    fn can_describe(&mut self, module: &Module, code: &Code, position: usize) -> bool {
        let parent = self.nodes[position].parent;
        let is_there = |value: Value| match module.global(value).0.op {
            _ if value.is_local() => self.nodes[value.index()].need != 0,
            Op::Variable => self.variable(value).is_read,
            _ => true,
        };
        code.uses(code.insts[position]).all(is_there) && (parent == NOWHERE || self.nodes[parent as usize].need != 0)
    }

    /// From here on, `link` holds what each instruction has become.
    fn compact(&mut self, module: &mut Module, code: &mut Code) -> bool {
        let (mut count, mut has_thinned) = (0, false);
        for position in 0..code.len() {
            let (inst, operands) = code.get(position);
            if inst.op == flow::DESCRIBE && self.can_describe(module, code, position) {
                self.nodes[position].need = ALL;
            }
            let Node { parent, need, .. } = self.nodes[position];
            let same = match (inst.op, operands) {
                _ if need == 0 => {
                    has_thinned |= inst.op != Op::Nop && parent != NOWHERE;
                    self.nodes[position].link = NOWHERE;
                    continue;
                }
                (flow::ALIAS, &[same]) => same,
                (Op::CompositeInsert, &[_, same, Value(index @ ..4)])
                    if need >> index & 1 == 0 && !inst.marks.has_others() && module.lanes(inst.ty) > 1 =>
                {
                    same
                }
                _ => {
                    self.nodes[position].link = Value::local(count).0;
                    count += 1;
                    continue;
                }
            };
            self.nodes[position] = Node { parent, link: self.renamed(module, &code.insts, same).0, need: 0 };
        }
        if count == code.len() {
            return false;
        }
        // An operand that was not needed becomes undefined, by a type that only its old instruction knows.
        code.rename(|position| self.nodes[position].need != 0, |old, value| self.renamed(module, old, value));
        let mut nodes = self.nodes.iter();
        code.insts.retain(|_: &Inst| nodes.next().is_some_and(|node| node.need != 0));
        has_thinned
    }

    #[inline]
    fn renamed(&self, module: &mut Module, old: &[Inst], value: Value) -> Value {
        match self.nodes.get(value.index()).filter(|_| value.is_local()) {
            None => value,
            Some(Node { link: NOWHERE, .. }) => module.undefined(old[value.index()].ty),
            Some(node) => Value(node.link),
        }
    }
}
