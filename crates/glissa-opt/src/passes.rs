//! Rebuilds and sweeps a body, round after round, for as long as that pays.

use glissa_ssa::{Code, Memory, Module, Stage, VariableId};

use crate::budget::Budget;
use crate::rebuild::{self, Gain};
use crate::sweep::Sweep;
use crate::{Error, Goal};

/// One round turns variables into values, one unrolls, and one turns the unrolled arrays into values. Few bodies need
/// more.
const MOST_ROUNDS: usize = 6;

/// When the verifier of the SSA form runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verification {
    Never,
    EachStep,
}

/// Whether the function that is being optimised has the private variables to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privates {
    /// It is an entry point, and those that other functions use have been marked.
    Own,
    Shared,
}

impl Privates {
    /// Whether no other function can read or write a variable, unless this one passes it.
    #[inline]
    pub fn owns(self, module: &Module, variable: VariableId) -> bool {
        let memory = module[variable].memory;
        memory == Memory::Function || memory == Memory::Private && self == Privates::Own
    }
}

pub struct Passes {
    pub goal: Goal,
    pub budget: Budget,
    verification: Verification,
    /// These two only keep their memory from one body to the next.
    scratch: rebuild::Scratch,
    sweep: Sweep,
}

impl Passes {
    /// `instructions` is the size of all the module's functions.
    pub fn new(goal: Goal, instructions: usize, verification: Verification) -> Passes {
        let budget = Budget::for_module(instructions);
        Passes { goal, budget, verification, scratch: rebuild::Scratch::default(), sweep: Sweep::default() }
    }

    /// `offset` is where the function starts in the input, for messages.
    pub fn run(
        &mut self,
        module: &mut Module,
        body: &mut Code,
        privates: Privates,
        offset: usize,
    ) -> Result<(), Error> {
        self.verify(module, body, Stage::Read, offset)?;
        for round in 0..MOST_ROUNDS {
            let options = rebuild::Options { goal: self.goal, privates, budget: &mut self.budget };
            let gain = rebuild::rebuild(module, body, &mut self.scratch, options);
            self.verify(module, body, Stage::Ssa, offset)?;
            let has_thinned = self.sweep.run(module, body, privates);
            self.verify(module, body, Stage::Ssa, offset)?;
            // A small gain is worth a second round, but not a third. What the sweep removed is a small gain too.
            let is_worth_another = gain == Gain::Large || round == 0 && (gain == Gain::Small || has_thinned);
            if !is_worth_another {
                break;
            }
        }
        Ok(())
    }

    fn verify(&self, module: &Module, body: &Code, stage: Stage, offset: usize) -> Result<(), Error> {
        // The first test keeps the verifier's code out of a release build.
        if !cfg!(debug_assertions) || self.verification == Verification::Never {
            return Ok(());
        }
        glissa_ssa::verify(module, body, stage).map_err(|violation| Error::Inconsistent {
            offset,
            problem: violation.problem,
            excerpt: violation.excerpt(module, body),
        })
    }
}
