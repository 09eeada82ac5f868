//! Counts the turns of a loop, by running its test and its step on constants. All positions are of the old body.

use glissa_spirv::Op;
use glissa_ssa::{Control, InstId, Value};

use super::Rebuilder;
use crate::rules;

/// How deep the expressions of the test and the step may be.
const DEEPEST_EXPRESSION: u8 = 6;

/// Runs the phis of a loop from turn to turn, as far as their values are constants.
pub struct Counters<'c> {
    rebuilder: &'c Rebuilder<'c>,
    /// The head of the loop that the walk has come to. What lies before it has been rebuilt.
    outermost: InstId,
    head: InstId,
    /// The bits of each phi in the current turn.
    values: Vec<Option<u64>>,
}

impl<'c> Counters<'c> {
    pub(super) fn start(rebuilder: &'c Rebuilder, outermost: InstId, head: InstId) -> Counters<'c> {
        let old = rebuilder.old;
        let mut counters = Counters { rebuilder, outermost, head, values: Vec::new() };
        counters.values = old.phis_after(head).map(|phi| counters.evaluate(old.loop_phi(phi).initial, 0)).collect();
        counters
    }

    /// `end` is that of the loop. `None` if the test is not known in some turn, or there are more turns than `most`.
    pub fn count_turns(mut self, guard: Option<InstId>, end: InstId, most: usize) -> Option<usize> {
        let old = self.rebuilder.old;
        let (stay, mut turns) = match (guard, old.control(end - 1)) {
            (Some(guard), _) => (old.condition(guard)?.negated(), 0),
            // One turn comes before the first test.
            (None, Some(Control::Repeat { way_out, .. })) => (way_out?.stay, 1),
            _ => return None,
        };
        let mut next_values = Vec::new();
        while (self.evaluate(stay.value, 0)? != 0) != stay.is_negated {
            turns += 1;
            if turns > most {
                return None;
            }
            // A phi that is unknown stays so, which spares following its step in each turn.
            for (phi, value) in old.phis_after(self.head).zip(&self.values) {
                next_values.push(if value.is_some() { self.evaluate(old.loop_phi(phi).next, 0) } else { None });
            }
            std::mem::swap(&mut self.values, &mut next_values);
            next_values.clear();
        }
        Some(turns)
    }

    /// The bits of a scalar in the current turn, if they follow from the phis and from constants.
    fn evaluate(&self, value: Value, depth: u8) -> Option<u64> {
        let old = self.rebuilder.old;
        let module = &*self.rebuilder.b.module;
        if module.components(module.type_of(old, value)) != 1 || depth > DEEPEST_EXPRESSION {
            return None;
        }
        let at = match value.as_inst() {
            Some(at) if at >= self.outermost => at,
            _ => return module.splat(self.rebuilder.known_value(value)?),
        };
        let inst = &old[at];
        let operands = old.operands(at);
        if inst.op == Op::Phi {
            return match at.index().checked_sub(self.head.index() + 1) {
                // Only the phis of the head have values. A later one is of a construct in the body.
                Some(index) => *self.values.get(index)?,
                // It is of a loop around this one. An inner loop is only estimated, by the first turn of those around
                // it.
                None => self.evaluate(operands[0], depth + 1),
            };
        }
        if !old.literals(at).is_empty() || inst.decorations.has_others() {
            return None;
        }
        let mut arguments = [0; rules::MOST_OPERANDS];
        let arguments = arguments.get_mut(..operands.len())?;
        for (argument, &operand) in arguments.iter_mut().zip(operands) {
            *argument = self.evaluate(operand, depth + 1)?;
        }
        let from = module[module.type_of(old, *operands.first()?)].scalar?;
        rules::evaluate(module, inst.op, from, module[inst.ty].scalar?, arguments)
    }
}
