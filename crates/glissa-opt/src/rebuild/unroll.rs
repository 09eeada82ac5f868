//! Unrolls loops that have one way out and a known number of turns: those that ask for it, and those that get no larger.

use glissa_spirv::{LoopControl, Op};

use super::control::Kind;
use super::{Prospect, Walk};
use crate::ir::{Code, Module, Operands, Value, effects, flow};
use crate::{Goal, rules};

/// How many instructions one loop may grow to.
const MOST_INSTRUCTIONS: usize = 1 << 15;
/// About what a loop's counter, test and blocks take.
const OVERHEAD: usize = 11;
/// How deep the expressions of the test and the step may be, and how deep loops may nest in one that is unrolled.
const DEEPEST: u8 = 6;

pub struct Unrolling {
    head: usize,
    /// The position of the guard that starts the loop, unless its test is in the `REPEAT`.
    guard: Option<usize>,
    turns_left: usize,
}

/// Follows the counters of a loop of the old body.
struct Counter<'c, 'a> {
    walk: &'c Walk<'c, 'a>,
    /// The head of the loop that the walk has come to. Earlier values are already mapped.
    outermost: usize,
    first_phi: usize,
    phis: Vec<Option<u64>>,
}

pub(super) fn plan(walk: &mut Walk, head: usize) -> Option<Unrolling> {
    let (turns, size) = measure(walk, head, head, 0)?;
    *walk.options.budget = walk.options.budget.checked_sub(size * turns.saturating_sub(1))?;
    Some(Unrolling { head, guard: guard(walk.old, head), turns_left: turns })
}

fn guard(code: &Code, head: usize) -> Option<usize> {
    let first = (head + 1..code.len()).find(|&it| flow::is_control(code.op(it)) || effects::leaves(code.op(it)))?;
    (code.is_bare_guard(first) && code.op(first + 1) == flow::BREAK && code.target(first + 1) == head).then_some(first)
}

/// The number of turns of a loop that is to be unrolled, and the size of each.
fn measure(walk: &Walk, outermost: usize, head: usize, depth: u8) -> Option<(usize, usize)> {
    let (old, end) = (walk.old, walk.state.survey.loop_at(head).end);
    let (phis, control) = (old.phis_after(head), old.get(head).1[0].0);
    if phis.is_empty() || control & (LoopControl::DontUnroll | LoopControl::PartialCount) != 0 || depth > DEEPEST {
        return None;
    }
    let is_asked = control & LoopControl::Unroll != 0 && walk.options.goal == Goal::Speed;
    let limit = MOST_INSTRUCTIONS.min(*walk.options.budget);
    let most_turns = if is_asked { limit / (end - head) + 1 } else { OVERHEAD };
    let mut counter = Counter { walk, outermost, first_phi: phis.start, phis: Vec::new() };
    counter.phis = phis.clone().map(|phi| counter.value(old.get(phi).1[0], 0)).collect();
    let turns = counter.turns(guard(old, head), end, most_turns)?;
    let (mut size, mut breaks, mut switches) = (0, 0, Vec::new());
    let mut position = phis.end;
    while position < end {
        match old.get(position) {
            // A loop that stays is not worth copying. The device's compiler still gets the request.
            (inst, _) if inst.op == flow::LOOP => {
                let inner_end = walk.state.survey.loop_at(position).end;
                size += match turns {
                    0 | 1 => 0,
                    _ => measure(walk, outermost, position, depth + 1).map(|(turns, size)| turns * size)?,
                };
                position = inner_end;
            }
            (inst, _) if flow::opens(inst.op) => switches.push(inst.op != flow::IF || switches.last() == Some(&true)),
            (inst, _) if inst.op == flow::END => size += 2 * usize::from(switches.pop().is_some()),
            (inst, operands) if flow::exits(inst.op) && old.target(position) == head => {
                breaks += usize::from(inst.op == flow::BREAK || operands.len() > 2);
                if switches.last() == Some(&true) {
                    return None;
                }
            }
            (inst, _) => size += usize::from(inst.op != flow::CONTINUE && inst.op != flow::DESCRIBE),
        }
        position += 1;
    }
    // Not the test and the step, nor a guard's markers.
    let size = size.saturating_sub(if guard(old, head).is_some() { 6 } else { 2 }).max(1);
    let growth = size * turns.saturating_sub(1);
    (breaks == 1 && growth <= if is_asked { limit } else { OVERHEAD }).then_some((turns, size))
}

impl Counter<'_, '_> {
    fn turns(&mut self, guard: Option<usize>, end: usize, most: usize) -> Option<usize> {
        let old = self.walk.old;
        let (stay, mut turns) = match guard {
            Some(guard) => (old.condition(guard)?.not(), 0),
            None => (old.condition(end - 1).filter(|_| old.op(end - 1) == flow::REPEAT)?, 1),
        };
        let mut next = Vec::new();
        while (self.value(stay.value, 0)? != 0) != stay.is_negated {
            turns += 1;
            if turns > most {
                return None;
            }
            let step = |(phi, value): (usize, &Option<u64>)| value.and_then(|_| self.value(old.get(phi).1[1], 0));
            next.extend((self.first_phi..).zip(&self.phis).map(step));
            std::mem::swap(&mut self.phis, &mut next);
            next.clear();
        }
        Some(turns)
    }

    fn value(&self, value: Value, depth: u8) -> Option<u64> {
        let (old, module): (_, &Module) = (self.walk.old, self.walk.b.module);
        if module.lanes(module.type_of(old, value)) != 1 || depth > DEEPEST {
            return None;
        }
        if !value.is_local() || value.index() < self.outermost {
            return module.splat(self.walk.mapped(value));
        }
        let (inst, operands) = old.get(value.index());
        match value.index().checked_sub(self.first_phi) {
            Some(phi) if inst.op == Op::Phi => return *self.phis.get(phi)?,
            // This loop lies in the outermost, and is only being estimated, by the first turn of those around it.
            None if inst.op == Op::Phi => return self.value(operands[0], depth + 1),
            _ if inst.literals != 0 || inst.marks.has_others() => return None,
            _ => {}
        }
        let mut bits = [0; 3];
        for (bits, &operand) in bits.get_mut(..operands.len())?.iter_mut().zip(operands) {
            *bits = self.value(operand, depth + 1)?;
        }
        rules::evaluate(module, inst, module.scalar(module.type_of(old, *operands.first()?)), &bits[..operands.len()])
    }
}

impl Walk<'_, '_> {
    pub(super) fn begin_unrolling(&mut self, head: usize, unrolling: Unrolling) {
        let is_tested_last = unrolling.guard.is_none();
        self.take_phis(head, 0);
        self.push_frame(head, Kind::Unrolled(unrolling), Value::NONE);
        if is_tested_last {
            self.open_block(head);
        }
        self.expect(Prospect::Little);
    }

    /// If the `IF` at a position is the guard of the loop that is being unrolled, gives the position to go on from.
    pub(super) fn test_unrolled(&mut self, position: usize) -> Option<usize> {
        let Kind::Unrolled(unrolling) = &self.state.frames.last()?.kind else { return None };
        let Unrolling { head, turns_left, .. } = *Some(unrolling).filter(|it| it.guard == Some(position))?;
        if turns_left == 0 {
            return Some(self.state.survey.loop_at(head).end);
        }
        self.open_block(head);
        Some(position + flow::GUARD_LENGTH)
    }

    pub(super) fn repeat_unrolled(&mut self, position: usize) -> usize {
        let Kind::Unrolled(unrolling) = &mut self.top().kind else { return position + 1 };
        unrolling.turns_left -= 1;
        let Unrolling { head, guard, turns_left } = *unrolling;
        if guard.is_none() && turns_left == 0 {
            return position + 1;
        }
        // One phi may take another's value, so all are read before any is set.
        let phis = self.old.phis_after(head);
        let next: Operands = phis.clone().map(|phi| self.mapped(self.old.get(phi).1[1])).collect();
        self.state.map[phis.clone()].copy_from_slice(&next);
        if guard.is_none() {
            self.open_block(head);
        }
        phis.end
    }
}
