//! Unrolls loops that have a known number of turns: those that ask for it, and those that get no larger.
//!
//! A loop needs its phis before its turns can be counted, so it is unrolled in the second round. The walk then goes
//! through the old body once for each turn. Each turn is a block, so that `continue` has something to leave. For
//! `break`, one more block holds all the turns. No exit may cross a block, so a loop with both stays a loop.
//!
//! All positions here are of the old body.

use glissa_spirv::Op;
use glissa_spirv::enumerants::LoopControl;
use glissa_ssa::{Code, Control, ENTRY_EDGE, ExitKind, GUARD_LENGTH, InstId, Opcode, Values};

use super::control::FrameKind;
use super::trip_count::Counters;
use super::{Gain, Rebuilder};
use crate::{Goal, budget};

/// How many instructions one loop may grow by.
const MOST_GROWTH: usize = 1 << 15;
/// About how many instructions a loop's counter, test and blocks take. Unrolling saves those.
const LOOP_OVERHEAD: usize = 11;
/// The instructions of a turn that fold away: the test and the step, and the markers of a guard.
const TEST_AND_STEP: usize = 2;
const GUARD_MARKERS: usize = 4;
/// How deep loops may nest in one that is unrolled.
const DEEPEST_LOOP: u8 = 6;

/// A loop that is being unrolled.
#[derive(Clone, Copy)]
pub struct Unrolling {
    head: InstId,
    /// The `if (done) break;` that starts the loop. A `do` loop has none, as its test is in its `Repeat`.
    guard: Option<InstId>,
    turns_left: usize,
    /// It has a `break` besides its test.
    is_left_early: bool,
}

#[derive(Clone, Copy)]
struct Estimate {
    turns: usize,
    /// The instructions of one turn.
    size: usize,
    is_left_early: bool,
}

impl Estimate {
    fn growth(self) -> usize {
        self.size * self.turns.saturating_sub(1)
    }
}

/// Decides to unroll the loop that the walk has come to, and pays for that from the budget.
pub(super) fn plan(rebuilder: &mut Rebuilder, head: InstId) -> Option<Unrolling> {
    let estimate = estimate(rebuilder, head, head, 0)?;
    let Estimate { turns: turns_left, is_left_early, .. } = estimate;
    let unrolling = Unrolling { head, guard: leading_guard(rebuilder.old, head), turns_left, is_left_early };
    rebuilder.budget.spend(estimate.growth()).then_some(unrolling)
}

/// The first control flow in a loop, if that is a bare `if (…) break;`.
fn leading_guard(code: &Code, head: InstId) -> Option<InstId> {
    let first = (head + 1).until(code.end()).find(|&at| code[at].op.is_control() || code[at].op.leaves_function())?;
    let is_break = code.is_bare_guard(first) && code.op(first + 1) == Opcode::Break && code.target(first + 1) == head;
    is_break.then_some(first)
}

/// The values of a loop that the code after it may use. Only what precedes the guard dominates that code.
fn results(code: &Code, head: InstId, guard: InstId) -> impl Iterator<Item = InstId> {
    (head + 1).until(guard).filter(|&at| code[at].has_result())
}

/// `None` unless the loop at `head` is to be unrolled. It lies `depth` loops deep in `outermost`, where the walk
/// stands.
fn estimate(rebuilder: &Rebuilder, outermost: InstId, head: InstId, depth: u8) -> Option<Estimate> {
    let old = rebuilder.old;
    let Control::Loop { hint, .. } = old.control(head)? else { return None };
    let has_phis = old.op(head + 1) == Op::Phi;
    if !has_phis || hint.intersects(LoopControl::DontUnroll | LoopControl::PartialCount) || depth > DEEPEST_LOOP {
        return None;
    }
    let end = rebuilder.state.usage.loop_at(head).end;
    let is_asked = hint.intersects(LoopControl::Unroll) && rebuilder.goal == Goal::Speed;
    let most_growth = if is_asked { MOST_GROWTH.min(rebuilder.budget.left()) } else { LOOP_OVERHEAD };
    let most_turns = if is_asked { most_growth / head.until(end).len() + 1 } else { LOOP_OVERHEAD };
    let guard = leading_guard(old, head);
    let turns = Counters::start(rebuilder, outermost, head).count_turns(guard, end, most_turns)?;

    let Turn { mut size, breaks, has_final_test, has_continue } = survey(rebuilder, outermost, head, depth, turns)?;
    // One way out is the loop's own test.
    let is_left_early = breaks + usize::from(has_final_test) != 1;
    if is_left_early {
        if !is_asked || has_final_test || has_continue {
            return None;
        }
        let guard = guard?;
        if !results(old, head, guard).all(|at| rebuilder.b.module[old[at].ty].contents.allows_phi) {
            return None;
        }
        // Each `break` adds an operand to the phis at the end.
        size += breaks * (1 + results(old, head, guard).count());
    }
    let folded = TEST_AND_STEP + if guard.is_some() { GUARD_MARKERS } else { 0 };
    let estimate = Estimate { turns, size: size.saturating_sub(folded).max(1), is_left_early };
    (estimate.growth() <= most_growth).then_some(estimate)
}

/// What one turn of a loop holds.
#[derive(Default)]
struct Turn {
    /// In instructions, with its inner loops unrolled.
    size: usize,
    /// That of the guard is among them.
    breaks: usize,
    /// Its `Repeat` has a condition.
    has_final_test: bool,
    /// It has a `continue` other than at the end of its body.
    has_continue: bool,
}

/// `None` if something in the loop keeps it from being unrolled. The parameters are those of `estimate`.
fn survey(rebuilder: &Rebuilder, outermost: InstId, head: InstId, depth: u8, turns: usize) -> Option<Turn> {
    let old = rebuilder.old;
    let end_of = |head| rebuilder.state.usage.loop_at(head).end;
    let end = end_of(head);
    let mut turn = Turn::default();
    // For each open construct, whether it is or lies in a switch or a block.
    let mut is_in_switch: Vec<bool> = Vec::new();
    let mut at = old.after_phis(head);
    while at < end {
        match old[at].op {
            Opcode::Loop => {
                // A loop that would stay is not worth copying. The device's compiler still gets the request.
                if turns > 1 {
                    let inner = estimate(rebuilder, outermost, at, depth + 1)?;
                    turn.size += inner.turns * inner.size;
                }
                at = end_of(at);
            }
            op if op.opens_construct() => is_in_switch.push(op != Opcode::If || is_in_switch.last() == Some(&true)),
            // Its head is counted here too.
            Opcode::End => {
                is_in_switch.pop();
                turn.size += 2;
            }
            op if op.is_jump() && old.target(at) == head => {
                // A turn is a block, which cannot be left from within a switch.
                if is_in_switch.last() == Some(&true) {
                    return None;
                }
                turn.breaks += usize::from(op == Opcode::Break);
                turn.has_final_test |= old.condition(at).is_some();
                turn.has_continue |= op == Opcode::Continue && old.op(at + 1) != Opcode::Continuing;
            }
            Opcode::Continuing | Opcode::DebugDeclare | Opcode::DebugValue => {}
            _ => turn.size += budget::cost_of_copy(old, at),
        }
        at = at + 1;
    }
    Some(turn)
}

impl Rebuilder<'_> {
    pub(super) fn begin_unrolling(&mut self, head: InstId, unrolling: Unrolling) {
        self.take_phis(head, ENTRY_EDGE);
        let around_turns = if unrolling.is_left_early { Some(self.b.code.push_marker(Control::Block)) } else { None };
        self.push_frame(FrameKind::Unrolled(unrolling), head, around_turns);
        // With a guard, a turn begins after that.
        if unrolling.guard.is_none() {
            self.open_block(head);
        }
        self.foresee(Gain::Small);
    }

    /// If the `If` at a position is the guard of the loop that is being unrolled, gives the position to go on from.
    pub(super) fn test_unrolled(&mut self, at: InstId) -> Option<InstId> {
        let FrameKind::Unrolled(Unrolling { head, guard, turns_left, .. }) = self.state.frames.last()?.kind else {
            return None;
        };
        if guard != Some(at) {
            return None;
        }
        if turns_left == 0 {
            // Without a block around the turns, the walk just goes on after the loop.
            if let Some(Control::Exit { edge, .. }) = self.old.control(at + 1) {
                self.break_unrolled(at + 1, self.state.frames.len() - 1, edge);
            }
            return Some(self.state.usage.loop_at(head).end);
        }
        self.open_block(head);
        Some(at + GUARD_LENGTH)
    }

    /// Leaves the block around the turns of the unrolled loop whose frame is at a depth, if it has one.
    pub(super) fn break_unrolled(&mut self, at: InstId, depth: usize, old_edge: usize) {
        let FrameKind::Unrolled(Unrolling { head, guard: Some(guard), is_left_early: true, .. }) =
            self.state.frames[depth].kind
        else {
            return;
        };
        let old = self.old;
        let end = self.state.usage.loop_at(head).end;
        let phis = old.phis_after(end).map(|phi| (phi, old.operands(phi)[old_edge]));
        for (result, value) in phis.chain(results(old, head, guard).map(|at| (at, at.into()))) {
            let value = self.new_value(value);
            self.state.frames[depth].results.push((result, value));
        }
        self.leave(at, ExitKind::Break, depth, old_edge, old[at].debug);
    }

    /// At the back edge of the loop that is being unrolled, gives the position to go on from.
    pub(super) fn repeat_unrolled(&mut self, at: InstId) -> InstId {
        let FrameKind::Unrolled(unrolling) = &mut self.innermost().kind else { return at + 1 };
        unrolling.turns_left -= 1;
        let Unrolling { head, guard, turns_left, .. } = *unrolling;
        // A loop with a guard goes back once more, since what stands before the guard runs again.
        if guard.is_none() && turns_left == 0 {
            return at + 1;
        }
        // One phi may take another's value, so all are read before any is set.
        let old = self.old;
        let next: Values = old.phis_after(head).map(|phi| self.new_value(old.loop_phi(phi).next)).collect();
        for (phi, value) in old.phis_after(head).zip(next) {
            self.state.new_values[phi] = Some(value);
        }
        if guard.is_none() {
            self.open_block(head);
        }
        old.after_phis(head)
    }
}
