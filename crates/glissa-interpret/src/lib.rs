//! Runs two SPIR-V modules on the same made-up inputs, and compares what they do. It is for tests of the optimiser
//! and the compiler, so it has its own model of a module, and shares only the grammar with them.
//! `docs/optimiser-checks.md` says what is modelled.

mod arithmetic;
mod composites;
mod floats;
mod globals;
mod handles;
mod inputs;
mod machine;
mod marks;
mod memory;
mod opaque;
mod pointers;
mod program;
mod scalar;
mod trace;
mod types;

use std::collections::BTreeMap;

use glissa_spirv::Decoration;
use inputs::Inputs;
use machine::{Machine, Setting};
use marks::Suspicions;
use program::{EntryPoint, Program};
use trace::Trace;

/// How hard to look for a difference.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// How many sets of inputs are tried.
    pub runs: u64,
    /// How many instructions the first module may run on each. The second gets four times as many.
    pub steps: usize,
}

impl Default for Effort {
    fn default() -> Effort {
        Effort { runs: 8, steps: 200_000 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// At least one run of each entry point came to its end, and no run showed a difference.
    Same,
    /// The modules agreed for as long as the first could be run. It holds the reason why that was not to the end.
    Inconclusive(String),
    Different(String),
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The blocks of the first module.
    pub blocks: usize,
    /// Those that were entered in a run that came to its end.
    pub blocks_reached: usize,
}

/// Whether `after` does what `before` does. Where `before` leaves a value undefined, `after` may have any.
pub fn compare(before: &[u32], after: &[u32], effort: Effort) -> Comparison {
    let before = Program::new(before);
    let after = Program::new(after);
    let mut pair = Pair {
        unmatched: globals::unmatched(&before, &after),
        reached: vec![false; before.instructions.len()],
        has_marks: marks::MARKS.iter().any(|mark| before.uses(mark.decoration) || after.uses(mark.decoration)),
        suspicions: Suspicions::default(),
        effort,
        programs: [&before, &after],
    };
    let mut verdict = if before.entry_points.is_empty() {
        Verdict::Inconclusive("there is no entry point".into())
    } else {
        Verdict::Same
    };
    // The worst verdict counts, and of two differences the first.
    for entry in &before.entry_points {
        match pair.entry_point(entry) {
            Verdict::Same => {}
            _ if matches!(verdict, Verdict::Different(_)) => {}
            other => verdict = other,
        }
    }
    if verdict == Verdict::Same
        && let Some(how) = pair.suspicions.difference()
    {
        verdict = Verdict::Different(how);
    }
    if let Some(id) = handles::parted_handle(&after)
        && handles::parted_handle(&before).is_none()
    {
        verdict = Verdict::Different(format!("the handle %{id} of the second module is used outside its block"));
    }
    let blocks_reached = pair.reached.iter().filter(|&&is_reached| is_reached).count();
    Comparison { verdict, blocks: before.blocks(), blocks_reached }
}

/// Bytes by their buffer's binding, which an address lacks, and their offset. `None` is an undefined byte.
pub type Stores = BTreeMap<(Option<u32>, u64), Option<u8>>;

/// Runs the first entry point once, and gives what it leaves in buffers. `specialized` is indexed by `SpecId`.
pub fn stores(module: &[u32], specialized: &[u64]) -> Result<Stores, String> {
    let program = Program::new(module);
    let setting = Setting {
        entry: program.entry_points.first().ok_or("there is no entry point")?,
        inputs: Inputs { seed: 0, invocation: 0 },
        specialized,
        neighbour: None,
        unmatched: &[],
        has_marks: false,
        steps: Effort::default().steps,
    };
    let trace = Machine::run(&program, setting);
    if let Some(stop) = trace.stop {
        return Err(format!("it {stop}"));
    }
    let mut stores = Stores::new();
    for change in trace.events.iter().flat_map(|event| &event.changes) {
        let binding = program.decoration(change.variable, None, Decoration::Binding);
        let (space, address) = change.place;
        if binding.is_some() || space == memory::PHYSICAL.into() {
            stores.insert((binding, address), change.new);
        }
    }
    Ok(stores)
}

/// The two modules that are compared.
struct Pair<'a> {
    programs: [&'a Program<'a>; 2],
    effort: Effort,
    unmatched: Vec<u64>,
    has_marks: bool,
    suspicions: Suspicions,
    /// By instruction of the first program.
    reached: Vec<bool>,
}

impl Pair<'_> {
    fn entry_point(&mut self, entry: &EntryPoint) -> Verdict {
        let is_counterpart = |other: &&EntryPoint| other.model == entry.model && other.name == entry.name;
        let Some(counterpart) = self.programs[1].entry_points.iter().find(is_counterpart) else {
            return Verdict::Different(format!("the entry point `{}` is gone", entry.name));
        };
        let mut verdict = Verdict::Inconclusive("there was no run".into());
        for seed in 0..self.effort.runs {
            match self.seed([entry, counterpart], seed) {
                Verdict::Different(how) => return Verdict::Different(format!("with seed {seed}, {how}")),
                _ if verdict == Verdict::Same => {}
                other => verdict = other,
            }
        }
        verdict
    }

    /// An operation that depends on its neighbours is tried with one: a second invocation learns from the first
    /// which of these operations they run together.
    fn seed(&mut self, entries: [&EntryPoint; 2], seed: u64) -> Verdict {
        let first = self.run(entries, Inputs { seed, invocation: 0 }, None);
        match self.judge(&first) {
            Verdict::Same if first.iter().any(|trace| !trace.meetings.is_empty()) => {
                let second = self.run(entries, Inputs { seed, invocation: 1 }, Some(&first));
                // The first invocation came to its end, so it is no loss if this one does not.
                match self.judge(&second) {
                    Verdict::Inconclusive(_) => Verdict::Same,
                    other => other,
                }
            }
            other => other,
        }
    }

    fn run(&self, entries: [&EntryPoint; 2], inputs: Inputs, neighbours: Option<&[Trace; 2]>) -> [Trace; 2] {
        let run = |side: usize, steps| {
            let setting = Setting {
                entry: entries[side],
                inputs,
                specialized: &[],
                neighbour: neighbours.map(|traces| &traces[side].meetings),
                unmatched: &self.unmatched,
                has_marks: self.has_marks,
                steps,
            };
            Machine::run(self.programs[side], setting)
        };
        let before = run(0, self.effort.steps);
        // A run that was stopped is compared only as far as it came.
        let after = run(1, if before.stop.is_some() { before.steps } else { 4 * self.effort.steps });
        [before, after]
    }

    fn judge(&mut self, [before, after]: &[Trace; 2]) -> Verdict {
        let verdict = before.judge(after);
        if verdict == Verdict::Same {
            self.suspicions.add(&before.marks, &after.marks);
            for (ever, now) in self.reached.iter_mut().zip(&before.reached) {
                *ever |= now;
            }
        }
        verdict
    }
}
