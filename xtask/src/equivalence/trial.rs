//! Optimises one module in several ways, and compares each result with what went in.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glissa::{Compiler, Module, Optimization, OptimizerOptions};
use glissa_interpret::{Comparison, Effort, Verdict, compare};

/// The levels that are applied in turn. The second meets phis and the other shapes that only an optimiser writes.
pub const CHAINS: [[Optimization; 2]; 2] =
    [[Optimization::Speed, Optimization::Size], [Optimization::Size, Optimization::Speed]];

#[derive(Clone, Copy)]
pub struct Trial {
    pub effort: Effort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Different,
    Invalid,
    Refused,
    /// The optimiser gave up, and left the code as it was.
    Hindered,
    Panicked,
    /// Optimising for size made it larger.
    Larger,
}

pub struct Failure {
    pub fault: Fault,
    /// The levels up to the one that failed.
    pub levels: Vec<Optimization>,
    pub detail: String,
    pub before: Module,
    pub after: Option<Module>,
}

impl Failure {
    /// Its message without the numbers and names, which tells one cause from another fairly well.
    pub fn kind(&self) -> String {
        let words = self.detail.split_whitespace().take(24).filter(|word| word.chars().all(char::is_alphabetic));
        format!("{:?} {}", self.fault, words.collect::<Vec<_>>().join(" "))
    }
}

impl Trial {
    /// Runs both chains. Of the comparisons of their first levels, it gives one that is inconclusive if there is any.
    pub fn all(self, compiler: &Compiler, module: &Module) -> Result<Comparison, Box<Failure>> {
        let first = self.chain(compiler, module, &CHAINS[0])?;
        let second = self.chain(compiler, module, &CHAINS[1])?;
        Ok(if first.verdict == Verdict::Same { second } else { first })
    }

    /// Gives the comparison for the first level.
    pub fn chain(
        self,
        compiler: &Compiler,
        module: &Module,
        levels: &[Optimization],
    ) -> Result<Comparison, Box<Failure>> {
        let (after, comparison) = self.level(compiler, module, levels[0])?;
        if levels.len() > 1 {
            self.chain(compiler, &after, &levels[1..]).map_err(|mut failure| {
                failure.levels.insert(0, levels[0]);
                failure
            })?;
        }
        Ok(comparison)
    }

    fn level(
        self,
        compiler: &Compiler,
        before: &Module,
        level: Optimization,
    ) -> Result<(Module, Comparison), Box<Failure>> {
        let failure = |fault, detail, after| {
            Box::new(Failure { fault, levels: vec![level], detail, before: before.clone(), after })
        };
        let after = match catch_unwind(AssertUnwindSafe(|| compiler.optimize(before, level))) {
            Ok(outcome) => outcome.map_err(|error| failure(Fault::Refused, error.to_string(), None))?,
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                return Err(failure(Fault::Panicked, message.unwrap_or_default().into(), None));
            }
        };
        if after == *before
            && let Some(reason) = hindrance(before, level)
        {
            return Err(failure(Fault::Hindered, reason, None));
        }
        if level == Optimization::Size && after.words().len() > before.words().len() {
            return Err(failure(Fault::Larger, "it has grown".into(), Some(after)));
        }
        if let Err(error) = compiler.validate_module(&after)
            && compiler.validate_module(before).is_ok()
        {
            return Err(failure(Fault::Invalid, error.to_string(), Some(after)));
        }
        match compare(before.words(), after.words(), self.effort) {
            Comparison { verdict: Verdict::Different(how), .. } => Err(failure(Fault::Different, how, Some(after))),
            comparison => Ok((after, comparison)),
        }
    }
}

fn hindrance(module: &Module, level: Optimization) -> Option<String> {
    let mut options = OptimizerOptions::default();
    options.goal = Some(level);
    module.optimize(&options).ok()?.hindrance
}
