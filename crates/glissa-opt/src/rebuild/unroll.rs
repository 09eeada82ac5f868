//! Unrolls loops that have a known number of turns: those that ask for it, and those that get no larger.
//!
//! A loop needs its phis before its turns can be counted, so it is unrolled in the second round. The walk then goes
//! through the old body once for each turn. Each turn is a block, so that `continue` has something to leave. For
//! `break`, one more block holds all the turns.
//!
//! No exit may cross a block. So in a loop with both, each `continue` gets a block of its own, which becomes an `If`
//! when it ends: `if (c) continue; rest;` is then `if (c) {} else rest;`. That works only for a `continue` that ends
//! an `if` directly in the body. With any other, the loop stays.
//!
//! All positions here are of the old body.

use glissa_spirv::Op;
use glissa_spirv::enumerants::LoopControl;
use glissa_ssa::{Code, Control, ENTRY_EDGE, ExitKind, GUARD_LENGTH, IdMap, InstId, Opcode, Values, WayOut};

use super::control::{Frame, FrameKind};
use super::joins::JOINED_EDGE;
use super::trip_count::Counters;
use super::usage::Usage;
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
/// How many `continue`s a loop with a `break` may have. Each nests the rest of the turn one deeper.
const MOST_CONTINUES: usize = 4;

/// A loop that is being unrolled.
pub struct Unrolling {
    head: InstId,
    /// The `if (done) break;` that starts the loop. A `do` loop has none, as its test is in its `Repeat`.
    guard: Option<InstId>,
    turns_left: usize,
    /// It has a `break` besides its test.
    is_left_early: bool,
    /// If it has, these are its values that the code after it uses. Each needs a phi there.
    results: Vec<InstId>,
}

struct Estimate {
    unrolling: Unrolling,
    /// The instructions of one turn.
    size: usize,
}

impl Estimate {
    fn growth(&self) -> usize {
        self.size * self.unrolling.turns_left.saturating_sub(1)
    }
}

/// Decides to unroll the loop that the walk has come to, and pays for that from the budget.
pub(super) fn plan(rebuilder: &mut Rebuilder, head: InstId) -> Option<Unrolling> {
    let estimate = estimate(rebuilder, head, head, 0)?;
    rebuilder.budget.spend(estimate.growth()).then_some(estimate.unrolling)
}

/// The first control flow in a loop, if that is a bare `if (…) break;`.
fn leading_guard(code: &Code, head: InstId) -> Option<InstId> {
    let first = (head + 1).until(code.end()).find(|&at| code[at].op.is_control() || code[at].op.leaves_function())?;
    let is_break = code.is_bare_guard(first) && code.op(first + 1) == Opcode::Break && code.target(first + 1) == head;
    is_break.then_some(first)
}

/// Where each value is last used. A phi takes its value for the next turn at the end of its loop.
fn last_uses(code: &Code, usage: &Usage) -> IdMap<InstId, InstId> {
    let mut last_uses = IdMap::filled(InstId::FIRST, code.len());
    let mut loop_end = InstId::FIRST;
    for (at, inst) in code.iter() {
        if inst.op == Opcode::Loop {
            loop_end = usage.loop_at(at).end;
        }
        for used in code.operands(at).iter().filter_map(|operand| operand.as_inst()) {
            last_uses[used] = last_uses[used].max(if used > at { loop_end } else { at });
        }
    }
    last_uses
}

/// The values of a loop that the code after it uses, other than by way of the phis at its end.
fn results(rebuilder: &Rebuilder, head: InstId, end: InstId) -> Vec<InstId> {
    let old = rebuilder.old;
    let last_uses = rebuilder.state.last_uses.get_or_init(|| last_uses(old, &rebuilder.state.usage));
    let after = old.after_phis(end);
    head.until(end).filter(|&at| last_uses[at] >= after).collect()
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
    let has_final_test = old.condition(end - 1).is_some();
    let guard = if has_final_test { None } else { Some(leading_guard(old, head)?) };
    let turns = Counters::start(rebuilder, outermost, head).count_turns(guard, end, most_turns)?;

    let Turn { mut size, breaks, continues, has_nested_continue } = survey(rebuilder, outermost, head, depth, turns)?;
    // The `break` of a guard is the loop's own test.
    let is_left_early = breaks > usize::from(guard.is_some());
    let mut unrolling = Unrolling { head, guard, turns_left: turns, is_left_early, results: Vec::new() };
    if is_left_early {
        if !is_asked || has_nested_continue || continues > MOST_CONTINUES {
            return None;
        }
        unrolling.results = results(rebuilder, head, end);
        if !unrolling.results.iter().all(|&at| rebuilder.b.module[old[at].ty].contents.allows_phi) {
            return None;
        }
        // Each `break` adds an operand to the phis at the end.
        size += breaks * (1 + unrolling.results.len());
    }
    let folded = TEST_AND_STEP + if guard.is_some() { GUARD_MARKERS } else { 0 };
    let estimate = Estimate { unrolling, size: size.saturating_sub(folded).max(1) };
    (estimate.growth() <= most_growth).then_some(estimate)
}

/// What one turn of a loop holds.
#[derive(Default)]
struct Turn {
    /// In instructions, with its inner loops unrolled.
    size: usize,
    /// That of the guard is among them.
    breaks: usize,
    /// The one at the end of the body is not among them.
    continues: usize,
    /// One of those does not end an `if` that stands directly in the body.
    has_nested_continue: bool,
}

#[derive(Clone, Copy)]
struct OpenConstruct {
    head: InstId,
    /// It is or lies in a switch or a block.
    is_in_switch: bool,
}

/// `None` if something in the loop keeps it from being unrolled. The parameters are those of `estimate`.
fn survey(rebuilder: &Rebuilder, outermost: InstId, head: InstId, depth: u8, turns: usize) -> Option<Turn> {
    let old = rebuilder.old;
    let end_of = |head| rebuilder.state.usage.loop_at(head).end;
    let end = end_of(head);
    let mut turn = Turn::default();
    let mut open: Vec<OpenConstruct> = Vec::new();
    let mut at = old.after_phis(head);
    while at < end {
        let is_in_switch = open.last().is_some_and(|construct| construct.is_in_switch);
        match old[at].op {
            Opcode::Loop => {
                // A loop that would stay is not worth copying. The device's compiler still gets the request.
                if turns > 1 {
                    let inner = estimate(rebuilder, outermost, at, depth + 1)?;
                    turn.size += inner.unrolling.turns_left * inner.size;
                }
                at = end_of(at);
            }
            op if op.opens_construct() => {
                open.push(OpenConstruct { head: at, is_in_switch: is_in_switch || op != Opcode::If })
            }
            // Its head is counted here too.
            Opcode::End => {
                open.pop();
                turn.size += 2;
            }
            op if op.is_jump() && old.target(at) == head => {
                // A turn is a block, which cannot be left from within a switch.
                if is_in_switch {
                    return None;
                }
                turn.breaks += usize::from(op == Opcode::Break);
                if op == Opcode::Continue && old.op(at + 1) != Opcode::Continuing {
                    turn.continues += 1;
                    turn.has_nested_continue |= !matches!(open[..], [only] if old.is_guarded(at, only.head));
                }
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
        let has_guard = unrolling.guard.is_some();
        self.push_frame(FrameKind::Unrolled(unrolling), head, around_turns);
        // With a guard, a turn begins after that.
        if !has_guard {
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
                self.break_unrolled(at + 1, edge);
            }
            return Some(self.state.usage.loop_at(head).end);
        }
        self.open_block(head);
        Some(at + GUARD_LENGTH)
    }

    /// The innermost loop that is being unrolled, and the depth of its frame.
    fn innermost_unrolling(&self) -> Option<(usize, &Unrolling)> {
        self.state.frames.iter().enumerate().rev().find_map(|(depth, frame)| match &frame.kind {
            FrameKind::Unrolled(unrolling) => Some((depth, unrolling)),
            _ => None,
        })
    }

    /// Leaves the block around the turns of the loop that is being unrolled, if it has one.
    pub(super) fn break_unrolled(&mut self, at: InstId, old_edge: usize) {
        let Some((depth, Unrolling { head, is_left_early: true, results, .. })) = self.innermost_unrolling() else {
            return;
        };
        let old = self.old;
        let end = self.state.usage.loop_at(*head).end;
        let phis = old.phis_after(end).map(|phi| (phi, old.operands(phi)[old_edge]));
        let taken: Vec<_> = phis.chain(results.iter().map(|&result| (result, result.into()))).collect();
        for (result, value) in taken {
            let value = self.new_value(value);
            self.state.frames[depth].results.push((result, value));
        }
        self.leave(at, ExitKind::Break, depth, old_edge, old[at].debug);
    }

    /// Comes before each `If`. In a loop with a `break`, a turn's block that has its `continue` can take no other.
    pub(super) fn divide_turn(&mut self) {
        if let Some(&Frame { kind: FrameKind::Block, old_head, to_end, .. }) = self.state.frames.last()
            && self.old.op(old_head) == Opcode::Loop
            && !to_end.is_empty()
            && self.innermost_unrolling().is_some_and(|(_, unrolling)| unrolling.is_left_early)
        {
            self.open_block(old_head);
        }
    }

    /// Ends the blocks of a turn, from the inside out. Each hands the phis of the `Continuing` on to the next.
    pub(super) fn end_turn(&mut self, continuing: InstId) {
        self.end(continuing);
        while matches!(self.innermost().kind, FrameKind::Block) {
            if self.is_reachable {
                self.leave(continuing, ExitKind::Break, self.state.frames.len() - 1, JOINED_EDGE, None);
            }
            self.end(continuing);
        }
    }

    /// At the back edge of the loop that is being unrolled, gives the position to go on from.
    pub(super) fn repeat_unrolled(&mut self, at: InstId, way_out: Option<WayOut>) -> InstId {
        let FrameKind::Unrolled(unrolling) = &mut self.innermost().kind else { return at + 1 };
        unrolling.turns_left -= 1;
        let Unrolling { head, guard, turns_left, .. } = *unrolling;
        // A loop with a guard goes back once more, since what stands before the guard runs again.
        if let Some(WayOut { edge, .. }) = way_out
            && turns_left == 0
        {
            self.break_unrolled(at, edge);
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
