//! Rebuilds and sweeps a body, for as long as that pays.

use crate::Goal;
use crate::error::{Result, Stop};
use crate::ir::{Code, Module};
use crate::rebuild::{self, Privates, Prospect};
use crate::sweep::Sweep;
use crate::verify::{Stage, verify};

/// One turns variables into values, one unrolls, and one turns the unrolled arrays into values. Few bodies need more.
const MOST_ROUNDS: usize = 6;
/// Inlining and unrolling may add this many instructions to any module, and so many for each that it has.
const FREE_GROWTH: usize = 1 << 16;
const GROWTH_FACTOR: usize = 8;

pub struct Passes {
    pub goal: Goal,
    budget: usize,
    /// The input has passed the verifier, so each result must too. A debug build verifies after every step.
    is_checked: bool,
    scratch: rebuild::Scratch,
    sweep: Sweep,
}

impl Passes {
    pub fn new(goal: Goal, instructions: usize, is_checked: bool) -> Passes {
        let budget = FREE_GROWTH + GROWTH_FACTOR * instructions;
        Passes { goal, budget, is_checked, scratch: rebuild::Scratch::default(), sweep: Sweep::default() }
    }

    /// Whether the module may grow by so many instructions.
    pub fn spend(&mut self, instructions: usize) -> bool {
        self.budget.checked_sub(instructions).map(|left| self.budget = left).is_some()
    }

    /// `offset` is where the function starts in the input.
    pub fn run(&mut self, module: &mut Module, body: &mut Code, privates: Privates, offset: usize) -> Result<()> {
        let check = |module: &Module, body: &Code, stage, is_due: bool| match is_due {
            true => verify(module, body, stage).map_err(|problem| Stop::Inconsistent(offset, problem)),
            false => Ok(()),
        };
        let checks_steps = self.is_checked && cfg!(debug_assertions);
        check(module, body, Stage::Read, checks_steps)?;
        for round in 0..MOST_ROUNDS {
            let options = rebuild::Options { goal: self.goal, privates, budget: &mut self.budget };
            let prospect = rebuild::rebuild(module, body, &mut self.scratch, options);
            check(module, body, Stage::Rebuilt, checks_steps)?;
            let has_thinned = self.sweep.run(module, body, privates);
            let is_last = prospect < Prospect::Much && (round > 0 || prospect == Prospect::Nothing && !has_thinned);
            check(module, body, Stage::Rebuilt, checks_steps || self.is_checked && is_last)?;
            if is_last {
                break;
            }
        }
        Ok(())
    }
}
