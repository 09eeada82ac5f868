//! Loops that stay loops.
//!
//! What a variable holds at the head of a loop is not known until the body has been walked. So each slot that the body
//! may store to gets a phi at once. One that turns out never to change becomes an alias of its first value.

use std::ops::Range;

use glissa_ssa::{Condition, Control, ExitKind, Inst, InstId, LoopPhi, Opcode, Value, WayOut};

use super::control::{Frame, FrameKind, Test};
use super::locals::{self, Place};
use super::{Gain, Rebuilder, unroll};

/// A loop of the new body, while it is being made.
#[derive(Default)]
pub struct Loop {
    /// Each phi of its head, and where that gets its value for the next turn.
    phis: Vec<(InstId, Next)>,
    /// The new position of its `Continuing`, if the only edge to that is from the end of the body.
    plain_continuing: Option<InstId>,
    /// An exit to it comes out of a switch, as it could not if the loop were a block.
    pub is_left_from_switch: bool,
    /// Its back edge is reached.
    is_repeated: bool,
}

#[derive(Clone, Copy)]
enum Next {
    /// A value of the old body.
    Old(Value),
    Slot(usize),
}

impl Loop {
    /// Whether it could be a block, if it were never repeated.
    fn can_be_block(&self) -> bool {
        self.plain_continuing.is_some() && !self.is_left_from_switch
    }
}

impl Rebuilder<'_> {
    /// `head` is of the old body, and so is the position that this gives to go on from.
    pub(super) fn open_loop(&mut self, head: InstId, control: Control) -> InstId {
        let old = self.old;
        if let Some(unrolling) = unroll::plan(self, head) {
            self.begin_unrolling(head, unrolling);
            return old.after_phis(head);
        }
        let new_head = self.b.code.push_control(control, old[head].debug);
        let mut new_loop = Loop::default();
        self.copy_loop_phis(head, &mut new_loop);
        self.add_slot_phis(head, new_head, &mut new_loop);
        self.state.memory.begin_loop();
        self.push_frame(FrameKind::Loop(new_loop), head, Some(new_head));
        old.after_phis(head)
    }

    /// Gives a loop the phis that an earlier round made, but for those that never change.
    fn copy_loop_phis(&mut self, head: InstId, new_loop: &mut Loop) {
        let old = self.old;
        for old_phi in old.phis_after(head) {
            let LoopPhi { initial, next } = old.loop_phi(old_phi);
            let mut value = self.new_value(initial);
            if next != old_phi.into() {
                let phi = self.open_phi(old[old_phi], value);
                new_loop.phis.push((phi, Next::Old(next)));
                value = phi.into();
            }
            self.state.new_values[old_phi] = Some(value);
        }
    }

    /// Gives a loop a phi for each slot that its body stores to.
    fn add_slot_phis(&mut self, head: InstId, new_head: InstId, new_loop: &mut Loop) {
        for store in self.state.usage.loop_at(head).stores.clone() {
            for slot in self.slots_stored(self.state.usage.loop_stores[store], head) {
                // An earlier store of this loop may have given it one.
                let has_phi = self.state.slots[slot].value.and_then(Value::as_inst).is_some_and(|at| at > new_head);
                if has_phi {
                    continue;
                }
                let initial = locals::current(&mut self.b, &self.state.slots, slot);
                let inst = self.phi_for(slot);
                let phi = self.open_phi(inst, initial);
                self.state.slots.set(slot, Some(phi.into()));
                new_loop.phis.push((phi, Next::Slot(slot)));
                // It may be a counter, by which the next round can unroll the loop.
                if self.b.module.is_constant(initial) {
                    self.foresee(Gain::Large);
                }
            }
        }
    }

    /// The slots that a store through an old pointer changes, if their values pass from one turn of a loop to the next.
    fn slots_stored(&self, pointer: Value, head: InstId) -> Range<usize> {
        let usage = &self.state.usage;
        if let Some(index) = usage.local_of(pointer)
            && usage.locals[index].life.contains(&head)
            && let Some(place) = Place::of(self.b.module, &usage.locals[index], &locals::indices(self.old, pointer))
        {
            return place.slots(self.b.module);
        }
        0..0
    }

    /// Until the loop repeats, the phi takes itself.
    fn open_phi(&mut self, inst: Inst, initial: Value) -> InstId {
        self.b.code.push(inst, &[initial, self.b.code.end().into()])
    }

    pub(super) fn begin_continuing(&mut self, at: InstId) {
        let frame = self.innermost();
        let (new_head, continues) = match (&frame.kind, frame.new_head) {
            (FrameKind::Loop(_), Some(new_head)) => (new_head, frame.to_next_region),
            // This turn of an unrolled loop ends, and the code of the continue construct follows it.
            (FrameKind::Block, _) => return self.end_turn(at),
            _ => return,
        };
        let edges = self.state.joins.edges(continues);
        let is_plain = edges.iter().all(|edge| edge.jump + 1 == self.b.code.end());
        let marker = self.b.code.push_marker(Control::Continuing);
        if !is_plain {
            self.next_region();
        } else if let FrameKind::Loop(new_loop) = &mut self.innermost().kind {
            // The whole body dominates the continue construct, so all that is known stays so.
            new_loop.plain_continuing = Some(marker);
        }
        self.join(at, new_head, &edges);
    }

    /// The back edge at an old position. Gives the position to go on from.
    pub(super) fn repeat(&mut self, at: InstId, way_out: Option<WayOut>) -> InstId {
        let depth = self.state.frames.len() - 1;
        let Frame { kind: FrameKind::Loop(new_loop), new_head: Some(construct), .. } = &self.state.frames[depth] else {
            return self.repeat_unrolled(at, way_out);
        };
        let construct = *construct;
        let can_be_block = new_loop.can_be_block();
        let debug = self.old[at].debug;

        let mut new_way_out = None;
        if let Some(WayOut { stay, edge: old_edge }) = way_out {
            let stay = match self.test(stay) {
                Test::Open(condition) => Some(condition),
                Test::Known(true) => None,
                // `do { … } while (false)`. It becomes a block when it ends.
                Test::Known(false) if can_be_block => {
                    self.leave(at, ExitKind::Break, depth, old_edge, debug);
                    return at + 1;
                }
                // SPIR-V wants the back edge of a loop even if it is never taken.
                Test::Known(false) => Some(Condition::of(self.b.module.boolean(false))),
            };
            if let Some(stay) = stay {
                new_way_out = Some(WayOut { stay, edge: self.record_edge(at, ExitKind::Break, depth, old_edge) });
            }
        }
        self.b.code.push_control(Control::Repeat { construct, way_out: new_way_out }, debug);
        self.is_reachable = false;
        self.close_phis();
        at + 1
    }

    /// Gives the phis of the innermost loop what they take by the back edge.
    fn close_phis(&mut self) {
        let FrameKind::Loop(new_loop) = &mut self.innermost().kind else { return };
        new_loop.is_repeated = true;
        for (phi, next) in std::mem::take(&mut new_loop.phis) {
            let mut next = match next {
                Next::Old(old) => self.new_value(old),
                Next::Slot(slot) => locals::current(&mut self.b, &self.state.slots, slot),
            };
            // It may be the phi of an inner loop that never changed.
            while let Some(alias) = next.as_inst()
                && self.b.code[alias].op == Opcode::Alias
            {
                next = self.b.code.operands(alias)[0];
            }
            self.b.code.set_next(phi, next);
            if next == phi.into() || next == self.b.code.loop_phi(phi).initial {
                self.keep_initial(phi);
            }
        }
    }

    /// A phi of a loop's head has turned out never to change.
    fn keep_initial(&mut self, phi: InstId) {
        let initial = self.b.code.loop_phi(phi).initial;
        self.b.code.replace(phi, Inst::new(Opcode::Alias, self.b.code[phi].ty), &[initial], &[]);
        self.foresee(if self.b.module.is_constant(initial) { Gain::Large } else { Gain::Small });
    }

    /// A loop whose back edge was never reached needs no phis, and becomes a block if it can.
    pub(super) fn end_loop(&mut self, frame: &mut Frame, new_head: InstId) {
        let FrameKind::Loop(new_loop @ Loop { is_repeated: false, .. }) = &frame.kind else { return };
        for &(phi, _) in &new_loop.phis {
            self.keep_initial(phi);
        }
        let Some(continuing) = new_loop.plain_continuing else { return };
        if new_loop.is_left_from_switch {
            return;
        }
        let code = &mut self.b.code;
        code.turn_into_block(new_head);
        code.erase(continuing);
        // The `Continue` that led there stands just before it.
        if !frame.to_next_region.is_empty() {
            code.erase(continuing - 1);
        }
        code.trim();
        frame.kind = FrameKind::Block;
    }
}
