//! Counts the instructions that the shipped programs run, under Valgrind. Unlike a time, that is steady on a busy machine.
//!
//! No profile guides this build: that would take a second one, and the counts would move with the training.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::workloads::{self, Workload};

const MOST_GROWTH: f64 = 1.05;

/// Compares the counts with those of `benches/instructions.tsv`, or with `renew` writes them there.
pub fn instructions(renew: bool) -> Result<()> {
    let programs = tempfile::tempdir()?;
    crate::dist::unguided_commands(programs.path())?;
    let record = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/instructions.tsv");
    let recorded = fs::read_to_string(&record)?;
    let scratch = tempfile::tempdir()?;
    let (mut table, mut losses) = (String::new(), Vec::new());
    for workload in workloads::prepare(scratch.path())? {
        let (name, now) = (workload.name, count(programs.path(), scratch.path(), &workload)?);
        let before = recorded.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')?.parse::<f64>().ok());
        let growth = now as f64 / before.unwrap_or(0.0);
        println!("{name:40}{now:>12}{:>+8.1}%", (growth - 1.0) * 100.0);
        writeln!(table, "{name}\t{now}")?;
        losses.extend((growth > MOST_GROWTH).then_some(name));
    }
    match losses[..] {
        _ if renew => Ok(fs::write(record, table)?),
        [] => Ok(()),
        _ => Err(format!("more than {MOST_GROWTH} times the recorded instructions: {}", losses.join("; ")).into()),
    }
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
