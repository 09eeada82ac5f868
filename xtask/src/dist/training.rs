//! Records where the programs spend their time on shaders of our own, so that rustc and the linker can arrange the code
//! for that.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::run;
use crate::{Result, cases, generate, hashes, programs, workloads};

/// Those of the random shaders, which meet the rules that typical ones seldom do.
const SEEDS: Range<u64> = 0..10;
/// The typical work outweighs the rest by being repeated.
const ROUNDS: usize = 5;

/// The instrumented programs.
pub struct Trainer {
    pub bin: PathBuf,
    /// The folder in which the programs add up their counts.
    pub counts: PathBuf,
    /// `llvm-profdata`, which reads the counts.
    pub profdata: PathBuf,
}

impl Trainer {
    /// Runs all the work, and writes the merged profile.
    pub fn write_profile(&self, profile: &Path) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        for workload in workloads::prepare(folder)? {
            for _ in 0..ROUNDS {
                run(self.command(workload.program, folder).args(&workload.arguments))?;
            }
        }
        let random = folder.join("random");
        generate::write(&random, SEEDS)?;
        programs::write(&random, SEEDS)?;
        for entry in random.read_dir()? {
            run(self.command("glissac", folder).args(["-w", "--target-env=vulkan1.3", "-O"]).arg(entry?.path()))?;
        }
        for case in cases::read(&hashes::folder())? {
            case.hash(&self.bin.join("glissa"))?;
        }
        run(Command::new(&self.profdata).args(["merge", "-o"]).args([profile, &self.counts]))?;
        Ok(fs::remove_dir_all(&self.counts)?)
    }

    /// Writes the symbols of the functions, one on a line, in the order for the linker.
    ///
    /// A short run spends much of its time on page faults in its code, so what one run needs should lie together. The
    /// profile does not tell that: it counts a loop of the optimiser as hotter than a function that every compile calls
    /// once. So the functions that most compiles use come first. Each workload then adds those that are still missing.
    pub fn write_function_order(&self, order: &Path) -> Result<()> {
        let mut compiles_using = BTreeMap::<String, usize>::new();
        for case in cases::read(&hashes::folder())? {
            case.hash(&self.bin.join("glissa"))?;
            for function in self.take_functions_that_ran()? {
                *compiles_using.entry(function).or_default() += 1;
            }
        }
        let mut functions: Vec<String> = compiles_using.keys().cloned().collect();
        functions.sort_by_key(|function| Reverse(compiles_using[function]));

        let scratch = tempfile::tempdir()?;
        for workload in workloads::prepare(scratch.path())? {
            run(self.command(workload.program, scratch.path()).args(&workload.arguments))?;
            functions.extend(self.take_functions_that_ran()?);
        }
        let mut seen = HashSet::new();
        functions.retain(|function| seen.insert(function.clone()));
        Ok(fs::write(order, functions.join("\n"))?)
    }

    fn command(&self, program: &str, folder: &Path) -> Command {
        let mut command = Command::new(self.bin.join(program));
        // The bug checks warn of these shaders by the hundred. A failure names its command.
        command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// The symbols of the functions that have counts. The counts then start again.
    fn take_functions_that_ran(&self) -> Result<Vec<String>> {
        let mut functions = Vec::new();
        for entry in self.counts.read_dir()? {
            let file = entry?.path();
            let shown = Command::new(&self.profdata).args(["show", "--covered"]).arg(&file).output()?;
            if !shown.status.success() {
                return Err(format!("the counts cannot be read: {}", String::from_utf8_lossy(&shown.stderr)).into());
            }
            // A local function is listed as `unit;symbol`.
            let symbol = |line: &str| line.split_once(';').map_or(line, |(_, symbol)| symbol).to_owned();
            functions.extend(str::from_utf8(&shown.stdout)?.lines().map(symbol));
            fs::remove_file(file)?;
        }
        Ok(functions)
    }
}
