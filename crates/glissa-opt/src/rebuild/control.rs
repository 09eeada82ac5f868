//! Opens, leaves and ends the constructs of the old body. Loops are in `loops` and `unroll`.
//!
//! Positions are those of the old body, unless a name or a comment says otherwise.

use glissa_spirv::Op;
use glissa_spirv::enumerants::SelectionControl;
use glissa_ssa::{Condition, Control, DebugId, ENTRY_EDGE, ExitKind, FALL_THROUGH_EDGE, InstId, Opcode, Value};

use super::Rebuilder;
use super::joins::{Edge, EdgeList};
use super::loops::Loop;
use super::unroll::Unrolling;

/// A construct of the old body that the walk is inside.
pub struct Frame {
    pub kind: FrameKind,
    pub old_head: InstId,
    /// That of its construct in the new body. A folded `If` has none, nor has an unrolled loop with one way out.
    pub new_head: Option<InstId>,
    /// How many regions of the slots were open, and how many entries the value table had, when it began.
    pub slot_depth: usize,
    pub table_length: usize,
    /// The edges so far to its end, and those that continue or fall through to its next region.
    pub to_end: EdgeList,
    pub to_next_region: EdgeList,
    /// Of an unrolled loop: for each edge to its end in turn, the new value of each old one that is used after it. They
    /// are noted at the edge, since the next turn gives the old values new meanings.
    pub results: Vec<(InstId, Value)>,
}

pub enum FrameKind {
    If,
    /// Only one region of an `If` goes on to its end, so that region needs no construct around it.
    FoldedIf {
        /// The edge of the old body by which it left.
        edge: usize,
    },
    Switch,
    /// Also what a switch on a constant becomes, and one turn of an unrolled loop.
    Block,
    Loop(Loop),
    Unrolled(Unrolling),
}

/// What is known of a condition in the new body.
pub enum Test {
    Known(bool),
    Open(Condition),
}

impl Rebuilder<'_> {
    /// Gives the position to go on from.
    pub(super) fn rebuild_control(&mut self, at: InstId) -> InstId {
        self.state.memory.begin_block();
        let old = self.old;
        let Some(control) = old.control(at) else { return at + 1 };
        match control {
            Control::If { condition, hint } => return self.open_if(at, condition, hint),
            Control::Else => return self.begin_else(at),
            Control::Loop { .. } => return self.open_loop(at, control),
            Control::Repeat { way_out, .. } => return self.repeat(at, way_out),
            Control::Switch { selector, hint } => return self.open_switch(at, selector, hint),
            Control::Block => self.open_block(at),
            Control::Exit { kind, construct, edge } => self.exit(at, kind, construct, edge),
            Control::Continuing => self.begin_continuing(at),
            Control::Case { .. } => self.begin_case(at, control),
            Control::End => self.end(at),
        }
        // A marker has dealt with the phis after it.
        if old[at].op.ends_region() { old.after_phis(at) } else { at + 1 }
    }

    pub(super) fn push_frame(&mut self, kind: FrameKind, old_head: InstId, new_head: Option<InstId>) {
        let slot_depth = self.state.slots.depth();
        if new_head.is_some() {
            self.state.slots.open_region();
        }
        self.state.frames.push(Frame {
            kind,
            old_head,
            new_head,
            slot_depth,
            table_length: self.b.table.len(),
            to_end: EdgeList::default(),
            to_next_region: EdgeList::default(),
            results: Vec::new(),
        });
    }

    pub(super) fn innermost(&mut self) -> &mut Frame {
        self.state.frames.last_mut().expect("constructs nest")
    }

    /// Leaves one region of the innermost construct for the next, in which nothing of the first is known.
    pub(super) fn next_region(&mut self) {
        let table_length = self.innermost().table_length;
        self.b.table.truncate(table_length);
        self.state.slots.next_region();
    }

    pub(super) fn test(&mut self, old: Condition) -> Test {
        let mut condition = Condition { value: self.new_value(old.value), ..old };
        // A branch negates for free.
        if let Some(&[opposite]) = self.b.made_by(condition.value, Op::LogicalNot) {
            condition = Condition { value: opposite, ..condition.negated() };
        }
        match self.b.module.splat(condition.value) {
            Some(bits) => Test::Known((bits != 0) != condition.is_negated),
            None => Test::Open(condition),
        }
    }

    fn open_if(&mut self, head: InstId, condition: Condition, hint: SelectionControl) -> InstId {
        if let Some(next) = self.test_unrolled(head) {
            return next;
        }
        self.divide_turn();
        match self.test(condition) {
            Test::Open(condition) => {
                let new_head = self.b.code.push_control(Control::If { condition, hint }, self.old[head].debug);
                self.push_frame(FrameKind::If, head, Some(new_head));
                head + 1
            }
            Test::Known(holds) => {
                self.push_frame(FrameKind::FoldedIf { edge: 0 }, head, None);
                // If it does not hold, go on after the `Else`.
                if holds { head + 1 } else { self.old.region_end(head + 1) + 1 }
            }
        }
    }

    fn begin_else(&mut self, at: InstId) -> InstId {
        let Frame { new_head, table_length, to_end, .. } = *self.innermost();
        // The condition was known to hold.
        let Some(new_head) = new_head else { return self.old.region_end(at + 1) };
        if to_end.is_empty() {
            // The first region never gets to the end. So the construct becomes a guard, and the second region follows
            // it.
            self.b.table.truncate(table_length);
            self.state.slots.close_region();
            self.b.code.close_guard(new_head);
            let frame = self.innermost();
            frame.kind = FrameKind::FoldedIf { edge: 0 };
            frame.new_head = None;
        } else {
            self.next_region();
            self.b.code.push_marker(Control::Else);
        }
        self.is_reachable = true;
        at + 1
    }

    pub(super) fn open_block(&mut self, old_head: InstId) {
        let new_head = self.b.code.push_marker(Control::Block);
        self.push_frame(FrameKind::Block, old_head, Some(new_head));
    }

    fn open_switch(&mut self, head: InstId, selector: Value, hint: SelectionControl) -> InstId {
        let selector = self.new_value(selector);
        if let Some(case) = self.known_case(head, selector) {
            // The cases still break, so they need a block.
            self.open_block(head);
            self.take_phis(case, ENTRY_EDGE);
            return self.old.after_phis(case);
        }
        let new_head = self.b.code.push_control(Control::Switch { selector, hint }, self.old[head].debug);
        self.push_frame(FrameKind::Switch, head, Some(new_head));
        head + 1
    }

    /// The case that a switch is known to start with. `selector` is of the new body.
    fn known_case(&self, head: InstId, selector: Value) -> Option<InstId> {
        let old = self.old;
        let mut cases = old.cases(head).filter_map(|at| match old.control(at)? {
            Control::Case { is_default, literals } => Some((at, is_default, literals)),
            _ => None,
        });
        let Some(bits) = self.b.module.splat(selector) else {
            // A switch that has only a default is how other compilers write a block.
            let (first, is_default, literals) = cases.next()?;
            let is_block = is_default && literals.is_empty() && cases.next().is_none();
            return is_block.then_some(first);
        };
        let ty = &self.b.module[self.b.type_of(selector)];
        let scalar = ty.scalar?;
        // The low word comes first.
        let value =
            |words: &[u32]| words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low)) & scalar.mask();
        let mut default = None;
        for (at, is_default, literals) in cases {
            if literals.chunks(ty.literal_words()).any(|literal| value(literal) == bits) {
                return Some(at);
            }
            if is_default {
                default = Some(at);
            }
        }
        default
    }

    fn begin_case(&mut self, at: InstId, case: Control) {
        let Frame { kind: FrameKind::Switch, new_head: Some(new_head), to_next_region, .. } = *self.innermost() else {
            // The switch has become a block, so this case runs only if the one before falls into it.
            if self.is_reachable {
                self.take_phis(at, FALL_THROUGH_EDGE);
            }
            return;
        };
        self.next_region();
        self.b.code.push_marker(case);
        self.innermost().to_next_region = EdgeList::default();
        let mut edges = self.state.joins.edges(to_next_region);
        edges.insert(0, Edge::from_head(new_head));
        self.join(at, new_head, &edges);
    }

    fn exit(&mut self, at: InstId, kind: ExitKind, construct: InstId, old_edge: usize) {
        // A turn of an unrolled loop has the loop's old head too. It is the inner frame, and the one that is meant.
        let Some(depth) = self.state.frames.iter().rposition(|frame| frame.old_head == construct) else { return };
        let debug = self.old[at].debug;
        match (&mut self.state.frames[depth].kind, kind) {
            // These two just go on with what comes next.
            (FrameKind::FoldedIf { edge }, _) => *edge = old_edge,
            (FrameKind::Block, ExitKind::FallThrough) => {}
            // To break from an unrolled loop is to leave the block around all turns, whose frame lies outside this one.
            (FrameKind::Block, ExitKind::Break) if self.old.op(construct) == Opcode::Loop => {
                self.break_unrolled(at, old_edge);
            }
            // To continue an unrolled loop is to leave the block of this turn.
            (FrameKind::Block, _) => self.leave(at, ExitKind::Break, depth, old_edge, debug),
            _ => self.leave(at, kind, depth, old_edge, debug),
        }
    }

    /// Adds an exit from the construct of the frame at a depth.
    pub(super) fn leave(&mut self, at: InstId, kind: ExitKind, depth: usize, old_edge: usize, debug: Option<DebugId>) {
        let Some(construct) = self.state.frames[depth].new_head else { return };
        let edge = self.record_edge(at, kind, depth, old_edge);
        let edge = if kind == ExitKind::FallThrough { FALL_THROUGH_EDGE } else { edge };
        self.b.code.push_exit(kind, construct, edge, debug);
        self.is_reachable = false;
    }

    /// Records what the jump that is added next takes to its target. Gives the number of its edge.
    pub(super) fn record_edge(&mut self, at: InstId, kind: ExitKind, depth: usize, old_edge: usize) -> usize {
        let state = &mut *self.state;
        let (outer, inner) = state.frames.split_at_mut(depth + 1);
        let frame = &mut outer[depth];
        let mut arrival = at;
        if let FrameKind::Loop(new_loop) = &mut frame.kind {
            new_loop.is_left_from_switch |=
                inner.iter().any(|it| matches!(it.kind, FrameKind::Switch | FrameKind::Block));
            // What lives only for the loop's next turn need not be taken out of it.
            if kind == ExitKind::Break {
                arrival = state.usage.loop_at(frame.old_head).end;
            }
        }
        // The `If` around the jump is a guard of the construct if no other construct of the new body lies between them.
        let guard = match inner.last() {
            Some(&Frame { kind: FrameKind::If, new_head, slot_depth, .. }) if slot_depth == frame.slot_depth + 1 => {
                new_head
            }
            _ => None,
        };
        let carried = state.slots.carry(frame.slot_depth, at, arrival);
        let edge = Edge { old_edge, jump: self.b.code.end(), guard, carried };
        let list = if kind == ExitKind::Break { &mut frame.to_end } else { &mut frame.to_next_region };
        state.joins.add(list, edge)
    }

    /// Ends the innermost frame at a marker, which is an `End`, or the `Continuing` of an unrolled loop.
    pub(super) fn end(&mut self, marker: InstId) {
        let Some(mut frame) = self.state.frames.pop() else { return };
        let Some(new_head) = frame.new_head else {
            if self.is_reachable {
                // It is a folded `If`, or else an unrolled loop with only one way out.
                let edge = if let FrameKind::FoldedIf { edge } = frame.kind { edge } else { 0 };
                self.take_phis(marker, edge);
            }
            return;
        };
        match frame.kind {
            FrameKind::Loop(_) => self.end_loop(&mut frame, new_head),
            FrameKind::Unrolled(_) => frame.kind = FrameKind::Block,
            _ => {}
        }
        self.close(&frame, new_head, marker);
    }
}
