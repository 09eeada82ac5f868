//! Counts the instructions that the shipped programs run, under Valgrind. Unlike a time, that is steady on a busy machine.
//!
//! No profile guides this build: that would take a second one, and the counts would move with the training.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::workloads::{self, Workload};

const MOST_GROWTH: f64 = 1.05;

fn record() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/instructions.tsv")
}

/// The instructions of one workload.
struct Count {
    name: &'static str,
    now: u64,
    /// As a multiple of the recorded count. It is infinite if there is none.
    growth: f64,
}

/// Fails if a count has grown too much.
pub fn check() -> Result<()> {
    let losses: Vec<&str> = measure()?.iter().filter(|it| it.growth > MOST_GROWTH).map(|it| it.name).collect();
    if losses.is_empty() {
        return Ok(());
    }
    Err(format!("more than {MOST_GROWTH} times the recorded instructions: {}", losses.join("; ")).into())
}

pub fn renew() -> Result<()> {
    let table: String = measure()?.iter().map(|Count { name, now, .. }| format!("{name}\t{now}\n")).collect();
    Ok(fs::write(record(), table)?)
}

/// Prints each count as it comes.
fn measure() -> Result<Vec<Count>> {
    let programs = tempfile::tempdir()?;
    crate::dist::unguided_commands(programs.path())?;
    let recorded = fs::read_to_string(record())?;
    let scratch = tempfile::tempdir()?;
    let mut counts = Vec::new();
    for workload in workloads::prepare(scratch.path())? {
        let name = workload.name;
        let now = count(programs.path(), scratch.path(), &workload)?;
        let before = recorded.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')?.parse::<f64>().ok());
        let growth = now as f64 / before.unwrap_or(0.0);
        println!("{name:40}{now:>12}{:>+8.1}%", (growth - 1.0) * 100.0);
        counts.push(Count { name, now, growth });
    }
    Ok(counts)
}

fn count(programs: &Path, folder: &Path, workload: &Workload) -> Result<u64> {
    let mut valgrind = Command::new("/usr/bin/valgrind");
    valgrind.args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"]);
    // The C library reads through the environment at each start.
    valgrind.arg(programs.join(workload.program)).args(&workload.arguments).current_dir(folder).env_clear();
    let output = valgrind.output().map_err(|error| format!("Valgrind counts the instructions: {error}"))?;
    if !output.status.success() {
        return Err(format!("{} failed:\n{}", workload.name, String::from_utf8_lossy(&output.stderr)).into());
    }
    let counts = fs::read_to_string(folder.join("counts"))?;
    let summary = counts.lines().find_map(|line| line.strip_prefix("summary:")).ok_or("Valgrind gave no summary")?;
    Ok(summary.trim().parse()?)
}
