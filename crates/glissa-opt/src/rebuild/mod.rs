//! Walks a body once, in order, and builds a better one. That one walk does the work of several classic passes:
//!
//! - Variables become SSA values. The walk knows each one's current value, and makes phis where edges meet.
//! - Every instruction goes through the [`Builder`], which folds it and merges it with an equal one.
//! - Of a branch on a constant, only one side is walked.
//! - A loop is unrolled by walking its body again.
//! - A load is reused while the version of its memory is the same.
//!
//! The *old* body is the one that is walked, and the *new* one is in the builder. Both use [`InstId`], so names and
//! comments say which is meant. What this leaves dead is for the sweep to remove.

mod arrays;
mod components;
mod control;
mod descriptions;
mod flatten;
mod instructions;
mod joins;
mod locals;
mod loops;
mod memory;
mod slots;
#[cfg(test)]
mod tests;
mod trip_count;
mod unroll;
mod usage;

use std::cell::OnceCell;

use glissa_ssa::{Code, IdMap, InstId, Module, Value, VariableId};

use self::control::Frame;
use self::joins::Joins;
use self::memory::MemoryVersions;
use self::slots::Slots;
use self::usage::Usage;
use crate::Goal;
use crate::budget::Budget;
use crate::builder::Builder;
use crate::passes::Privates;
use crate::value_table::ValueTable;

/// What one rebuild leaves to the next, only so that it need not allocate.
#[derive(Default)]
pub struct Scratch {
    table: ValueTable,
    state: State,
    spare_code: Code,
}

#[derive(Default)]
struct State {
    /// What each result of the old body has become in the new one.
    new_values: IdMap<InstId, Option<Value>>,
    usage: Usage,
    /// Where each result of the old body is last used. Only unrolling a loop with a `break` asks.
    last_uses: OnceCell<IdMap<InstId, InstId>>,
    slots: Slots,
    memory: MemoryVersions,
    /// The constructs of the old body around the current instruction, from the outside in.
    frames: Vec<Frame>,
    joins: Joins,
    /// For each of `usage.locals`.
    facts: Vec<LocalFacts>,
}

/// What the walk has learnt of one of the function's variables.
#[derive(Clone, Default)]
struct LocalFacts {
    /// The old position of its `DebugDeclare`.
    description: Option<InstId>,
    /// The variables that stand for its members, if it is taken apart.
    members: Vec<VariableId>,
    /// What its only store stored.
    content: Option<arrays::Content>,
}

/// What another rebuild would gain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gain {
    None,
    /// Constructs have changed, so more may be merged.
    Small,
    /// A variable may become values, a loop may unroll, or a constant has come to light.
    Large,
}

pub struct Options<'o> {
    pub goal: Goal,
    pub privates: Privates,
    pub budget: &'o mut Budget,
}

struct Rebuilder<'r> {
    old: &'r Code,
    /// It has the new body, and the module.
    b: Builder<'r>,
    state: &'r mut State,
    goal: Goal,
    budget: &'r mut Budget,
    /// Whether anything reaches the end of the new body.
    is_reachable: bool,
    gain: Gain,
}

/// Replaces a body with a better one, and tells what one more rebuild would gain.
pub fn rebuild(module: &mut Module, body: &mut Code, scratch: &mut Scratch, mut options: Options) -> Gain {
    let Scratch { table, state, spare_code } = scratch;
    state.usage.analyse(module, body, &mut options);
    state.new_values.reset(body.len(), None);
    state.last_uses = OnceCell::new();
    state.slots.clear();
    state.memory.reset(state.usage.locals.len());
    state.facts.clear();
    state.facts.resize(state.usage.locals.len(), LocalFacts::default());
    table.truncate(0);
    spare_code.clear_for(body.len() / 2);

    let mut b = Builder::new(module, std::mem::take(spare_code), table);
    locals::create_slots(&mut b, &state.usage, &mut state.slots);
    let Options { goal, budget, .. } = options;
    let mut rebuilder = Rebuilder { old: body, b, state, goal, budget, is_reachable: true, gain: Gain::None };
    rebuilder.walk();

    let gain = rebuilder.gain;
    let new = rebuilder.b.code;
    *spare_code = std::mem::replace(body, new);
    gain
}

impl Rebuilder<'_> {
    fn walk(&mut self) {
        let old = self.old;
        let mut at = InstId::FIRST;
        while at < old.end() {
            if old[at].op.is_control() {
                at = self.rebuild_control(at);
            } else {
                self.rebuild_instruction(at);
                at = at + 1;
            }
            // Nothing reaches the rest of this region.
            if !self.is_reachable {
                at = old.region_end(at);
            }
        }
    }

    /// What an operand of the old body has become, if the walk has come past its definition.
    #[inline]
    fn known_value(&self, old: Value) -> Option<Value> {
        old.as_inst().map_or(Some(old), |at| self.state.new_values[at])
    }

    /// What an operand of the old body has become.
    #[inline]
    fn new_value(&mut self, old: Value) -> Value {
        self.known_value(old).unwrap_or_else(|| self.stand_in_for(old))
    }

    /// Only a damaged module uses a value whose definition was skipped.
    #[cold]
    fn stand_in_for(&mut self, old: Value) -> Value {
        self.b.module.undefined(self.b.module.type_of(self.old, old))
    }

    /// Notes that another rebuild would gain at least so much.
    fn foresee(&mut self, gain: Gain) {
        self.gain = self.gain.max(gain);
    }
}
