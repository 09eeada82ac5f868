//! The release archive for one target: programs, C libraries, manual pages and completions.

mod help;
mod manuals;
mod training;
mod wheel;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::{Result, target_folder};
use help::Help;
use training::Trainer;
pub use wheel::wheel;

/// The names of the one program of `glissa-cli`, each with the file in that package which its `--help` prints.
const COMMANDS: [(&str, &str); 6] = [
    ("glissa", "src/glslang/help.txt"),
    ("glissac", "src/glslc/help.txt"),
    ("glissa-opt", "src/spirv_opt/help.txt"),
    ("glissa-val", "src/spirv_val/help.txt"),
    ("glissa-as", "src/spirv_as/help.txt"),
    ("glissa-dis", "src/spirv_dis/help.txt"),
];

/// Each has an `install.sh`, which knows the file names of each system.
const C_LIBRARIES: [&str; 3] = ["glissa-shaderc", "glissa-glslang", "glissa-spirv-tools"];

const DOCUMENTS: [&str; 3] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"];

/// Writes `glissa-VERSION-TARGET.tar.gz` and its checksum into `dist` in the target folder.
pub fn dist(target: Option<&str>) -> Result<()> {
    let host = host()?;
    let target = target.unwrap_or(&host);
    let build = Build::new(target)?;

    let name = format!("glissa-{}-{target}", env!("CARGO_PKG_VERSION"));
    let scratch = tempfile::tempdir()?;
    let prefix = scratch.path().join(&name);
    let guidance = if target == host { build.train(scratch.path())? } else { Guidance::default() };
    build.programs(&prefix, &guidance)?;
    build.c_libraries(&prefix)?;
    for document in DOCUMENTS {
        fs::copy(build.root.join(document), prefix.join(document))?;
    }

    // GNU tar would take a drive letter for the name of a host, so it is given no folders.
    let archive = format!("{name}.tar.gz");
    run(Command::new("tar").args(["-czf", &archive, &name]).current_dir(&scratch))?;
    let bytes = fs::read(scratch.path().join(&archive))?;
    let folder = target_folder()?.join("dist");
    write(&folder.join(format!("{archive}.sha256")), format!("{:x}  {archive}\n", Sha256::digest(&bytes)))?;
    write(&folder.join(&archive), bytes)?;
    println!("{}", folder.join(archive).display());
    Ok(())
}

/// Builds `glissa`, under each of its own names, into `bin` as for this machine's archive, but with no profile to guide it.
pub fn unguided_commands(bin: &Path) -> Result<()> {
    Build::new(&host()?)?.commands(&Guidance::default(), bin)
}

fn host() -> Result<String> {
    let answer = Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout;
    Ok(str::from_utf8(&answer)?.trim().into())
}

/// What records or uses a profile. The default is a build without one.
#[derive(Default)]
struct Guidance {
    /// A flag of rustc's, for every crate.
    profile_flag: Option<String>,
    /// A file with the order of the functions, for LLD.
    function_order: Option<PathBuf>,
}

struct Build<'a> {
    root: PathBuf,
    built: PathBuf,
    target: &'a str,
}

impl Build<'_> {
    fn new(target: &str) -> Result<Build<'_>> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        Ok(Build { root, built: target_folder()?.join(target).join("dist"), target })
    }

    fn file_of(&self, program: &str) -> String {
        format!("{program}{}", if self.target.contains("windows") { ".exe" } else { "" })
    }

    fn cargo(&self, verb: &str, package: &str) -> Command {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args([verb, "--quiet", "--profile=dist", "--locked", "--target", self.target, "--package", package]);
        cargo
    }

    /// Builds a program into `bin`.
    fn program(&self, program: &str, package: &str, guidance: &Guidance, bin: &Path) -> Result<()> {
        let mut cargo = self.cargo("rustc", package);
        cargo.envs(guidance.profile_flag.as_ref().map(|flag| ("CARGO_ENCODED_RUSTFLAGS", flag)));
        cargo.args(["--bin", program, "--", "-Cstrip=symbols"]);
        // The dynamic loader would take a fifth of a small shader's time. macOS has no static programs.
        if !self.target.contains("apple") {
            cargo.arg("-Ctarget-feature=+crt-static");
        }
        // The code that a profile calls hot lies together.
        if self.target.contains("linux") {
            cargo.arg("-Clink-arg=-Wl,-z,keep-text-section-prefix");
        }
        if let Some(order) = &guidance.function_order {
            // `-Wl,` would split the path at a comma.
            cargo.arg("-Clink-arg=-Xlinker").arg(format!("-Clink-arg=--symbol-ordering-file={}", order.display()));
            // A function that was inlined everywhere has no symbol.
            cargo.arg("-Clink-arg=-Wl,--no-warn-symbol-ordering");
        }
        run(&mut cargo)?;
        let file = self.file_of(program);
        fs::create_dir_all(bin)?;
        fs::copy(self.built.join(&file), bin.join(file))?;
        Ok(())
    }

    /// The program answers to each of its names, so it is linked once.
    fn commands(&self, guidance: &Guidance, bin: &Path) -> Result<()> {
        let [(first, _), others @ ..] = COMMANDS;
        self.program(first, "glissa-cli", guidance, bin)?;
        for (name, _) in others {
            fs::hard_link(bin.join(self.file_of(first)), bin.join(self.file_of(name)))?;
        }
        Ok(())
    }

    /// Builds and runs instrumented programs, if the tool that reads their counts is installed.
    fn train(&self, scratch: &Path) -> Result<Guidance> {
        let libraries = Command::new("rustc").args(["--print", "target-libdir"]).output()?.stdout;
        let tools = Path::new(str::from_utf8(&libraries)?.trim()).with_file_name("bin");
        let profdata = std::env::var_os("LLVM_PROFDATA").map_or(tools.join("llvm-profdata"), PathBuf::from);
        if Command::new(&profdata).arg("--version").output().is_err() {
            eprintln!("No profile guides this build: {} is missing (rustup's `llvm-tools`).", profdata.display());
            return Ok(Guidance::default());
        }
        let trainer = Trainer { bin: scratch.join("instrumented"), counts: scratch.join("counts"), profdata };
        let recording = format!("-Cprofile-generate={}", trainer.counts.display());
        self.commands(&Guidance { profile_flag: Some(recording), function_order: None }, &trainer.bin)?;

        let profile = scratch.join("counts.profdata");
        trainer.write_profile(&profile)?;
        let mut guidance =
            Guidance { profile_flag: Some(format!("-Cprofile-use={}", profile.display())), function_order: None };
        // Only LLD takes an order, and only for this target does rustc link with the LLD that it brings.
        if self.target == "x86_64-unknown-linux-gnu" && tools.join("gcc-ld").exists() {
            let order = scratch.join("functions.txt");
            trainer.write_function_order(&order)?;
            guidance.function_order = Some(order);
        }
        Ok(guidance)
    }

    fn programs(&self, prefix: &Path, guidance: &Guidance) -> Result<()> {
        let bin = prefix.join("bin");
        self.commands(guidance, &bin)?;
        self.program("glissa-lsp", "glissa-lsp", &Guidance::default(), &bin)?;
        for (program, help) in COMMANDS {
            let text = fs::read_to_string(self.root.join("crates/glissa-cli").join(help))?.replace('\r', "");
            for (path, contents) in manuals::files(&Help::parse(program, &text)) {
                write(&prefix.join(path), contents)?;
            }
        }
        Ok(())
    }

    fn c_libraries(&self, prefix: &Path) -> Result<()> {
        for package in C_LIBRARIES {
            run(&mut self.cargo("build", package))?;
            // Windows cannot start a script by its name.
            let script = self.root.join("crates").join(package).join("install.sh");
            run(Command::new("sh").args([&script, prefix, &self.built]))?;
        }
        Ok(())
    }
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().ok_or("a file needs a folder")?)?;
    Ok(fs::write(path, contents)?)
}

fn run(command: &mut Command) -> Result<()> {
    let words: Vec<_> =
        [command.get_program()].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    let line = words.join(" ");
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{line}` failed: {status}").into()),
        Err(error) => Err(format!("`{line}` did not start: {error}").into()),
    }
}
