//! Records where the programs spend their time on shaders of our own, so that rustc can arrange the code for that.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::run;
use crate::{Result, cases, generate, programs, workloads};

/// Those of the random shaders, which meet the rules that typical ones seldom do.
const SEEDS: Range<u64> = 0..10;
/// The typical work outweighs the rest by being repeated.
const ROUNDS: usize = 5;

/// Runs the instrumented programs of `bin`, which write their counts into `counts`, and gives the merged profile.
pub fn train(bin: &Path, counts: &Path, profdata: &Path) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let command = |program: &str| {
        let mut command = Command::new(bin.join(program));
        // The bug checks warn of these shaders by the hundred. A failure names its command.
        command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
        command
    };
    for workload in workloads::prepare(folder)? {
        for _ in 0..ROUNDS {
            run(command(workload.program).args(&workload.arguments))?;
        }
    }
    let random = folder.join("random");
    generate::write(&random, SEEDS)?;
    programs::write(&random, SEEDS)?;
    for entry in random.read_dir()? {
        run(command("glissac").args(["-w", "--target-env=vulkan1.3", "-O"]).arg(entry?.path()))?;
    }
    for case in cases::read(&crate::hashes::folder())? {
        case.hash(&bin.join("glissa"))?;
    }

    let profile = counts.with_extension("profdata");
    run(Command::new(profdata).args(["merge", "-o"]).args([&profile, counts]))?;
    Ok(profile)
}
