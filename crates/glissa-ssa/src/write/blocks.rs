//! Writes constructs as blocks, and no more blocks than SPIR-V needs.
//!
//! A branch is written before the block that it leads to, and that block may turn out to be needless. So the branch
//! leaves a *hole*: the place of a word that is given the label later.

use glissa_spirv::enumerants::SelectionControl;
use glissa_spirv::{Id, Op};
use smallvec::{SmallVec, smallvec};

use super::function::BodyWriter;
use crate::{Condition, Control, DebugId, ExitKind, GUARD_LENGTH, InstId, Opcode, Value};

/// The block that is being written.
#[derive(Default)]
pub(super) struct Block {
    pub label: Id,
    /// It is the header of the innermost loop, and its `OpLoopMerge` is still to come.
    pub is_loop_header: bool,
    /// If it turns out to end the body of a loop, it can be the continue target too. No merge instruction names it.
    pub may_be_continue_target: bool,
    /// The line and the scope that are in force.
    pub debug: Option<DebugId>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Id,
    /// Nothing reaches that block, and the phis of the body have no operand for it.
    pub is_dead: bool,
}

/// What a hole holds until it is filled.
pub(super) const HOLE: Id = 0;

/// The holes that wait for one label.
type Holes = SmallVec<[usize; 2]>;

pub(super) struct Construct {
    head: InstId,
    /// The labels of the block that has its merge instruction, and of its merge block.
    header: Id,
    merge: Id,
    to_merge: Vec<Edge>,
    /// The edges that continue or fall through, and the label that they have named.
    to_next_region: Vec<Edge>,
    next_label: Option<Id>,
    /// For each region that is still to come, the last one first.
    holes: Vec<Holes>,
    /// Its header branches straight to its merge block already. A phi could not tell a second such edge from the first.
    has_shortcut: bool,
    /// Where the phis of a loop's header hold their operands for the back edge, and the values for them.
    pub phi_holes: Vec<(usize, Value)>,
    /// It is a loop, and its continue construct is being written.
    is_continuing: bool,
}

impl BodyWriter<'_, '_> {
    pub fn innermost(&mut self) -> &mut Construct {
        self.open.last_mut().expect("constructs nest")
    }

    pub fn begin_block(&mut self, label: Id) {
        self.out.push(Op::Label, &[label]);
        self.block = Block { label, ..Block::default() };
    }

    /// Begins a block that only the current one leads to.
    fn begin_successor(&mut self, label: Id) {
        self.begin_block(label);
        self.block.may_be_continue_target = true;
    }

    fn edge_from_here(&self) -> Edge {
        Edge { from: self.block.label, is_dead: false }
    }

    fn fill(&mut self, holes: Holes, label: Id) {
        for hole in holes {
            self.out.words[hole] = label;
        }
    }

    /// Gives the position to go on from.
    pub fn write_control(&mut self, at: InstId) -> InstId {
        let code = self.code;
        if !code[at].op.ends_region() {
            self.locate(code[at].debug);
        }
        let Some(control) = code.control(at) else { return at + 1 };
        match control {
            Control::If { condition, hint: SelectionControl::None }
                if code.is_bare_guard(at) && !self.needs_merge() =>
            {
                self.write_guard(at, condition);
                return at + GUARD_LENGTH;
            }
            Control::If { condition, hint } => return self.open_if(at, condition, hint),
            Control::Loop { .. } => self.open_loop(at),
            Control::Switch { selector, hint } => self.open_switch(at, selector, hint),
            Control::Block => self.open_block(at),
            Control::Else | Control::Case { .. } => return self.begin_region(at + 1),
            // The only way to the continue construct is from the end of the body, so no block need start there.
            Control::Exit { kind: ExitKind::Continue, edge: 0, .. }
                if self.block.may_be_continue_target && code.op(at + 1) == Opcode::Continuing =>
            {
                self.begin_continuing(self.block.label);
                return at + 2;
            }
            Control::Exit { .. } => {
                let target = self.take_exit(at);
                self.branch(target);
            }
            Control::Continuing => {
                let label = self.next_label(self.open.len() - 1);
                self.begin_continuing(label);
                let edges = std::mem::take(&mut self.innermost().to_next_region);
                self.join(label, edges);
            }
            Control::Repeat { way_out, .. } => self.repeat(way_out.map(|way_out| way_out.stay)),
            Control::End => {
                self.repeats.close_region();
                if let Some(Construct { merge, to_merge, .. }) = self.open.pop() {
                    self.join(merge, to_merge);
                }
            }
        }
        at + 1
    }

    /// Notes that the current block takes the exit at a position, and gives the label that it leads to.
    fn take_exit(&mut self, exit: InstId) -> Id {
        let head = self.code.target(exit);
        let depth = self.open.partition_point(|construct| construct.head < head);
        let edge = self.edge_from_here();
        if self.code[exit].op == Opcode::Break {
            self.open[depth].to_merge.push(edge);
            return self.open[depth].merge;
        }
        self.open[depth].to_next_region.push(edge);
        self.next_label(depth)
    }

    /// The label of the next region of the construct at a depth.
    fn next_label(&mut self, depth: usize) -> Id {
        *self.open[depth].next_label.get_or_insert_with(|| self.writer.new_id())
    }

    fn branch(&mut self, target: Id) {
        self.write_loop_merge();
        self.out.push(Op::Branch, &[target]);
    }

    fn branch_on(&mut self, condition: Condition, targets: [Id; 2]) {
        let id = self.id_of(condition.value);
        let [if_true, if_false] = condition.by_value(targets);
        self.out.push(Op::BranchConditional, &[id, if_true, if_false]);
    }

    /// Whether a guard here keeps its merge block. In a case without one, naga takes the rest of the case for one side
    /// of the branch, and refuses it as falling through. In an `if` without one, Mesa's code for a loop was a fifth
    /// slower.
    fn needs_merge(&self) -> bool {
        self.open.last().is_some_and(|construct| matches!(self.code[construct.head].op, Opcode::Switch | Opcode::If))
    }

    /// A conditional `break` or `continue` needs no merge instruction.
    fn write_guard(&mut self, head: InstId, condition: Condition) {
        let exit = self.take_exit(head + 1);
        let rest = self.writer.new_id();
        self.write_loop_merge();
        self.branch_on(condition, [exit, rest]);
        self.begin_successor(rest);
    }

    /// The current block is the construct's header. Gives the label of its merge block.
    fn open(&mut self, head: InstId) -> Id {
        self.repeats.open_region();
        let merge = self.writer.new_id();
        self.open.push(Construct {
            head,
            header: self.block.label,
            merge,
            to_merge: Vec::new(),
            to_next_region: Vec::new(),
            next_label: None,
            holes: Vec::new(),
            has_shortcut: false,
            phi_holes: Vec::new(),
            is_continuing: false,
        });
        merge
    }

    fn open_if(&mut self, head: InstId, condition: Condition, hint: SelectionControl) -> InstId {
        self.leave_loop_header();
        let merge = self.open(head);
        self.out.push(Op::SelectionMerge, &[merge, hint.0]);
        self.branch_on(condition, [HOLE, HOLE]);
        // The holes are the branch's last two words. If the condition is negated, that of the second region comes
        // first.
        let [then_hole, else_hole] = condition.by_value([self.out.len() - 2, self.out.len() - 1]);
        self.innermost().holes = vec![smallvec![else_hole], smallvec![then_hole]];
        self.begin_region(head + 1)
    }

    /// A block is a switch that has only a default.
    fn open_block(&mut self, head: InstId) {
        self.leave_loop_header();
        let merge = self.open(head);
        let zero = self.writer.module.index_constant(0);
        let selector = self.id_of(zero);
        let default = self.writer.new_id();
        self.out.push(Op::SelectionMerge, &[merge, SelectionControl::None.0]);
        self.out.push(Op::Switch, &[selector, default]);
        self.begin_block(default);
    }

    fn open_switch(&mut self, head: InstId, selector: Value, hint: SelectionControl) {
        self.leave_loop_header();
        let merge = self.open(head);
        let module = &*self.writer.module;
        let literal_words = module[module.type_of(self.code, selector)].literal_words();
        let selector = self.id_of(selector);
        self.out.push(Op::SelectionMerge, &[merge, hint.0]);
        let start = self.out.begin(Op::Switch);
        self.out.words.extend([selector, HOLE]);
        let default_hole = self.out.len() - 1;
        let mut holes = Vec::new();
        for case in self.code.cases(head) {
            let Some(Control::Case { is_default, literals }) = self.code.control(case) else { continue };
            let mut own = Holes::new();
            if is_default {
                own.push(default_hole);
            }
            for literal in literals.chunks(literal_words) {
                self.out.words.extend_from_slice(literal);
                own.push(self.out.len());
                self.out.words.push(HOLE);
            }
            holes.push(own);
        }
        self.out.end(start);
        holes.reverse();
        self.innermost().holes = holes;
    }

    /// Begins a region of an `If` or a switch, whose first instruction is at `first`. Gives the position to go on from.
    fn begin_region(&mut self, first: InstId) -> InstId {
        self.repeats.close_region();
        self.repeats.open_region();
        let depth = self.open.len() - 1;
        let construct = &mut self.open[depth];
        let holes = construct.holes.pop().unwrap_or_default();
        let from_header = Edge { from: construct.header, is_dead: false };
        // A region that only leaves the construct needs no block.
        let is_empty = self.code.op(first) == Opcode::Break
            && self.code.target(first) == construct.head
            && construct.to_next_region.is_empty();
        if is_empty && !construct.has_shortcut {
            construct.has_shortcut = true;
            construct.to_merge.push(from_header);
            let merge = construct.merge;
            self.fill(holes, merge);
            return first + 1;
        }
        self.predecessors.clear();
        self.predecessors.push(from_header);
        self.predecessors.append(&mut construct.to_next_region);
        let label = self.next_label(depth);
        self.open[depth].next_label = None;
        self.fill(holes, label);
        self.begin_block(label);
        first
    }

    fn open_loop(&mut self, head: InstId) {
        let header = self.writer.new_id();
        let entry = self.edge_from_here();
        self.branch(header);
        self.begin_block(header);
        self.block.is_loop_header = true;
        self.predecessors.clear();
        self.predecessors.push(entry);
        self.open(head);
    }

    /// A loop's header holds as much of the body as it can. So its merge instruction waits for its first branch.
    fn write_loop_merge(&mut self) {
        if !std::mem::take(&mut self.block.is_loop_header) {
            return;
        }
        let Construct { head, merge, .. } = *self.innermost();
        let Some(Control::Loop { hint, parameters }) = self.code.control(head) else { return };
        // The continue target follows the opcode and the merge block.
        let hole = self.out.len() + 2;
        self.out.push_joined(Op::LoopMerge, &[merge, HOLE, hint.0], parameters);
        self.innermost().holes = vec![smallvec![hole]];
    }

    /// A loop's header cannot also start a selection, or leave the function.
    pub fn leave_loop_header(&mut self) {
        if self.block.is_loop_header {
            let label = self.writer.new_id();
            let debug = self.block.debug;
            self.branch(label);
            self.begin_successor(label);
            self.locate(debug);
        }
    }

    fn begin_continuing(&mut self, continue_target: Id) {
        self.repeats.close_region();
        self.repeats.open_region();
        self.innermost().is_continuing = true;
        let holes = self.innermost().holes.pop().unwrap_or_default();
        self.fill(holes, continue_target);
    }

    /// Writes the back edge of the innermost loop. With a condition, the loop ends unless that holds.
    fn repeat(&mut self, stay: Option<Condition>) {
        let edge = self.edge_from_here();
        let Construct { header, merge, .. } = *self.innermost();
        for (hole, next) in std::mem::take(&mut self.innermost().phi_holes) {
            self.out.words[hole] = self.id_of(next);
            self.out.words[hole + 1] = edge.from;
        }
        match stay {
            None => self.branch(header),
            Some(stay) => {
                self.innermost().to_merge.push(edge);
                self.branch_on(stay, [header, merge]);
            }
        }
    }

    /// Begins a merge block or a continue target. One that nothing reaches must still be there, and must end.
    fn join(&mut self, label: Id, edges: Vec<Edge>) {
        self.begin_block(label);
        self.predecessors = edges;
        if self.predecessors.iter().any(|edge| !edge.is_dead) {
            return;
        }
        if !self.open.iter().any(|construct| construct.is_continuing) {
            return self.out.push(Op::Unreachable, &[]);
        }
        // Every path through a continue construct must come to the back edge, even one that never runs.
        if self.innermost().is_continuing {
            return self.repeat(None);
        }
        self.innermost().to_merge.push(Edge { from: label, is_dead: true });
        let merge = self.innermost().merge;
        self.branch(merge);
    }
}
