//! Checks with the interpreter that optimising does not change what modules compute.

mod random;
mod shrink;
mod trial;

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use glissa::{Compiler, Module, Source, SpirvVersion, Target, VulkanVersion};
use glissa_interpret::{Comparison, Effort, Verdict};
use random::RandomProgram;
use trial::{Failure, Trial};

use crate::Result;

const DEFAULT_FLAGS: &str = "--target-env=vulkan1.3 -fauto-bind-uniforms -fauto-map-locations";

/// Of each kind of failure. Later ones are only counted.
const MOST_SAVED: usize = 5;

struct Check {
    trial: Trial,
    /// A command that each module is piped through first, to give it the shapes of another producer.
    through: Option<String>,
    /// Where failures are saved.
    folder: PathBuf,
    same: usize,
    /// By reason.
    inconclusive: BTreeMap<String, usize>,
    failed: usize,
    /// By [`Failure::kind`].
    saved: BTreeMap<String, usize>,
    /// Those that do not compile, are damaged, or that the command refuses.
    skipped: usize,
    blocks: usize,
    blocks_reached: usize,
}

/// `arguments` are options, and then what to check.
pub fn run(arguments: &[&str]) -> Result<()> {
    let mut check = Check::new();
    let mut rest = arguments;
    while let [option, value, more @ ..] = rest {
        match *option {
            "--runs" => check.trial.effort.runs = value.parse()?,
            "--steps" => check.trial.effort.steps = value.parse()?,
            "--through" => check.through = Some(value.to_string()),
            "--save" => check.folder = value.into(),
            _ => break,
        }
        rest = more;
    }
    // A panic is reported as a failure, and shrinking repeats it many times.
    std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_none_or(|at| !["glissa-opt", "glissa-ssa"].iter().any(|name| at.file().contains(name))) {
            eprintln!("{panic}");
        }
    }));
    match rest {
        ["programs", words @ ..] => check.programs(crate::seeds(words)?)?,
        ["folder", folder, flags @ ..] => check.folder(Path::new(folder), flags)?,
        ["list", list, root] => check.list(Path::new(list), root)?,
        _ => return Err(crate::USAGE.into()),
    }
    check.report()
}

impl Check {
    fn new() -> Check {
        Check {
            trial: Trial { effort: Effort::default() },
            through: None,
            folder: "target/failures".into(),
            same: 0,
            inconclusive: BTreeMap::new(),
            failed: 0,
            saved: BTreeMap::new(),
            skipped: 0,
            blocks: 0,
            blocks_reached: 0,
        }
    }

    fn programs(&mut self, seeds: Range<u64>) -> Result<()> {
        for seed in seeds {
            let random = RandomProgram::new(seed);
            let Some(module) = self.module_of(&random, &random.program.text)? else {
                self.skipped += 1;
                continue;
            };
            let mut outcome = self.trial.all(&random.compiler, &module);
            if let Err(failure) = &mut outcome
                && self.has_room_for(failure)
            {
                self.save_shrunk(&random, failure)?;
            }
            self.count(&seed.to_string(), &format!("program {seed}"), outcome)?;
        }
        Ok(())
    }

    /// `text` is that of the program, or a part of it.
    fn module_of(&self, random: &RandomProgram, text: &str) -> Result<Option<Module>> {
        self.prepared(&random.compile(text)?)
    }

    /// Saves the program, and the smallest part of it that fails in the same way. `failure` becomes that part's.
    fn save_shrunk(&self, random: &RandomProgram, failure: &mut Box<Failure>) -> Result<()> {
        let kind = failure.kind();
        let levels = failure.levels.clone();
        // Many attempts have a loop that no longer ends.
        let trial = Trial { effort: Effort { steps: self.trial.effort.steps / 20, ..self.trial.effort } };
        let text = shrink::shrink(&random.program.text, |text| {
            if let Ok(Some(module)) = self.module_of(random, text)
                && let Err(smaller) = trial.chain(&random.compiler, &module, &levels)
                && smaller.kind() == kind
            {
                *failure = smaller;
                return true;
            }
            false
        });
        let suffix = random.program.stage.suffix();
        self.save(&format!("{}.{suffix}", random.seed), format!("{text}// {}\n", random.command_line()).as_bytes())?;
        self.save(&format!("{}.whole.{suffix}", random.seed), random.program.text.as_bytes())
    }

    /// Modules are taken as they are, and shaders are compiled with the flags of glslc.
    fn folder(&mut self, folder: &Path, flags: &[&str]) -> Result<()> {
        let flags = if flags.is_empty() { DEFAULT_FLAGS.split(' ').collect() } else { flags.to_vec() };
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|suffix| suffix == "spv") {
                self.module(&path.to_string_lossy(), &std::fs::read(&path)?)?;
            }
        }
        let shaders = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        let shaders = shaders.map(|entry| entry.path().to_string_lossy().into_owned());
        let shaders: Vec<String> = shaders.filter(|path| Source::stage_of(path).is_some()).collect();
        self.command_lines(shaders.iter().map(|path| [flags.as_slice(), &[path]].concat()).collect())
    }

    /// Each line is `glslc`, a tab and its arguments, in which a path that starts with `src/` is below `root`.
    fn list(&mut self, list: &Path, root: &str) -> Result<()> {
        let list = std::fs::read_to_string(list)?.replace(" src/", &format!(" {root}/"));
        let lines = list.lines().filter_map(|line| line.strip_prefix("glslc\t"));
        self.command_lines(lines.map(|line| line.split(' ').map(|word| word.trim_matches('\'')).collect()).collect())
    }

    fn command_lines(&mut self, lines: Vec<Vec<&str>>) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let glissac = crate::release_programs("glissa-cli")?.join("glissac");
        for words in lines {
            let output = Command::new(&glissac).args(&words).args(["-O0", "-o", "-"]).stderr(Stdio::null()).output()?;
            if output.status.success() { self.module(&words.join(" "), &output.stdout)? } else { self.skipped += 1 }
        }
        Ok(())
    }

    fn module(&mut self, title: &str, bytes: &[u8]) -> Result<()> {
        let whole = Module::from_bytes(bytes).ok().filter(|module| module.listing().is_ok());
        let Some(module) = whole.map_or(Ok(None), |module| self.prepared(&module))? else {
            self.skipped += 1;
            return Ok(());
        };
        let spirv = SpirvVersion::ALL.into_iter().find(|version| module.version() == Some((1, *version as u8)));
        let versions = [VulkanVersion::V1_0, VulkanVersion::V1_1, VulkanVersion::V1_2];
        let vulkan = versions.into_iter().find(|vulkan| Some(vulkan.spirv()) >= spirv).unwrap_or(VulkanVersion::V1_3);
        let outcome = self.trial.all(&Compiler::new().target(Target::Vulkan(vulkan)), &module);
        // The optimiser may leave a module alone that holds what it does not know.
        if let Some(failure) = outcome.as_ref().err().filter(|failure| failure.fault == trial::Fault::Hindered) {
            *self.inconclusive.entry(failure.detail.clone()).or_default() += 1;
            return Ok(());
        }
        self.count(&format!("module-{}", self.failed), title, outcome)
    }

    /// `None` if the command refuses the module.
    fn prepared(&self, module: &Module) -> Result<Option<Module>> {
        let Some(command) = &self.through else { return Ok(Some(module.clone())) };
        let mut input = tempfile::tempfile()?;
        input.write_all(&module.to_bytes()).and_then(|()| input.rewind())?;
        let mut words = command.split(' ');
        let output = Command::new(words.next().unwrap_or_default()).args(words).stdin(input).output()?;
        Ok(output.status.success().then(|| Module::from_bytes(&output.stdout)).transpose()?)
    }

    fn count(&mut self, name: &str, title: &str, outcome: std::result::Result<Comparison, Box<Failure>>) -> Result<()> {
        match outcome {
            Ok(Comparison { verdict, blocks, blocks_reached }) => {
                self.blocks += blocks;
                self.blocks_reached += blocks_reached;
                match verdict {
                    Verdict::Inconclusive(reason) => *self.inconclusive.entry(reason).or_default() += 1,
                    _ => self.same += 1,
                }
            }
            Err(failure) => {
                let is_saved = self.has_room_for(&failure);
                let kind = failure.kind();
                let Failure { fault, levels, detail, before, after } = *failure;
                let message = format!("{fault:?} after {levels:?}: {title}: {detail}\n");
                println!("{name}: {}", message.lines().next().unwrap_or_default());
                if is_saved {
                    *self.saved.entry(kind).or_default() += 1;
                    self.save(&format!("{name}.txt"), message.as_bytes())?;
                    self.save(&format!("{name}.before.spv"), &before.to_bytes())?;
                    if let Some(after) = after {
                        self.save(&format!("{name}.after.spv"), &after.to_bytes())?;
                    }
                }
                self.failed += 1;
            }
        }
        Ok(())
    }

    fn has_room_for(&self, failure: &Failure) -> bool {
        self.saved.get(&failure.kind()).is_none_or(|&count| count < MOST_SAVED)
    }

    fn save(&self, name: &str, bytes: &[u8]) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        Ok(std::fs::write(self.folder.join(name), bytes)?)
    }

    fn report(&self) -> Result<()> {
        for (reason, count) in &self.inconclusive {
            println!("{count} inconclusive, as {reason}");
        }
        let Check { same, failed, skipped, blocks, blocks_reached, .. } = self;
        let inconclusive: usize = self.inconclusive.values().sum();
        println!("{same} same, {inconclusive} inconclusive, {failed} failed, {skipped} gave no module");
        println!("runs that ended reached {blocks_reached} of {blocks} blocks");
        match (same, failed) {
            (_, 1..) => Err(format!("the first failures are saved in {}", self.folder.display()).into()),
            (0, _) => Err("nothing was compared".into()),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn optimising_keeps_the_meaning_of_random_programs() {
        let folder = tempfile::tempdir().unwrap();
        let mut check = super::Check { folder: folder.path().into(), ..super::Check::new() };
        check.trial.effort.runs = 4;
        check.programs(0..40).unwrap();
        assert_eq!((check.same, check.failed), (40, 0), "`cargo xtask equivalence programs 40` saves the failures");
    }
}
