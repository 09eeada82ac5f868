//! Chores, run as `cargo xtask <chore>`.

mod bugs;
mod cases;
mod compare;
mod dice;
mod dist;
mod editor;
mod equivalence;
mod generate;
mod grammar;
mod hashes;
mod instructions;
mod layouts;
mod meaning;
mod mistakes;
mod programs;
mod scale;
mod text;
mod workloads;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo xtask compare DIR [FLAG…]      compile every shader below DIR with glissa, and with the glslang and glslc
                                            on the PATH; the flags are glslang's (default: -V --target-env vulkan1.3)
       cargo xtask dist [TARGET]            build the release archive and its checksum, in target/dist
       cargo xtask wheel ARCHIVE            make a Python wheel of that archive, beside it
       cargo xtask generate DIR COUNT [SEED]  write random, well-typed shaders, to be compared
       cargo xtask hashes                   renew the hashes of the test `identical`, from the glslang on the PATH
       cargo xtask programs DIR COUNT [SEED]  write random compute shaders that a driver can run
       cargo xtask layouts DIR COUNT [SEED]  write more of those, which copy between blocks of random layouts
       cargo xtask meaning DIR COUNT [SEED]  write random compute shaders with known results, and interpret their modules
       cargo xtask equivalence [--runs N] [--steps N] [--through COMMAND] [--save DIR] WHAT
                                            interpret modules before and after optimising; WHAT is one of
                                              programs COUNT [SEED]   random programs
                                              folder DIR [FLAG…]      modules and shaders, with glslc's flags
                                              list FILE ROOT          glslc command lines
       cargo xtask mistakes DIR COUNT [OUT]  change one token of a shader below DIR, COUNT times, and rate the messages;
                                            the changed shaders are written to OUT
       cargo xtask bugs COUNT DIR…          seed COUNT bugs into the shaders below the folders, and count those found
       cargo xtask editor DIR errors        count the files below DIR that show an error in the language server
       cargo xtask editor DIR WHAT COUNT    measure the language server on a copy of DIR, whose compile_commands.json
                                            has glslc `arguments` whose `directory` is a dot; WHAT is names, typing or latency
       cargo xtask scale                    measure how time and memory grow with the input
       cargo xtask instructions [--renew]   count the instructions of typical work, and fail on 5% more than is recorded
       cargo xtask grammar SPIRV_HEADERS    regenerate glissa-spirv's tables from a checkout of SPIRV-Headers";

/// Builds the release programs of a package, and gives their folder.
fn release_programs(package: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    if !cargo.args(["build", "--quiet", "--release", "--package", package]).status()?.success() {
        return Err(format!("{package} did not build").into());
    }
    Ok(target_folder()?.join("release"))
}

fn target_folder() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).ok_or("xtask is not in a target folder")?.into())
}

/// The seeds that the words `COUNT [SEED]` ask for.
fn seeds(words: &[&str]) -> Result<Range<u64>> {
    let (count, first): (u64, u64) = match words {
        [count] => (count.parse()?, 0),
        [count, first] => (count.parse()?, first.parse()?),
        _ => return Err(USAGE.into()),
    };
    Ok(first..first.saturating_add(count))
}

fn run(words: &[&str]) -> Result<()> {
    match words {
        ["compare", folder, flags @ ..] => compare::compare(Path::new(folder), flags),
        ["dist"] => dist::dist(None),
        ["dist", target] => dist::dist(Some(target)),
        ["wheel", archive] => dist::wheel(Path::new(archive)),
        ["generate", folder, rest @ ..] => generate::write(Path::new(folder), seeds(rest)?),
        ["hashes"] => hashes::renew(),
        ["programs", folder, rest @ ..] => programs::write(Path::new(folder), seeds(rest)?),
        ["layouts", folder, rest @ ..] => layouts::write(Path::new(folder), seeds(rest)?),
        ["meaning", folder, rest @ ..] => meaning::run(Path::new(folder), seeds(rest)?),
        ["equivalence", rest @ ..] => equivalence::run(rest),
        ["mistakes", folder, count] => mistakes::run(Path::new(folder), count.parse()?, None),
        ["mistakes", folder, count, out] => mistakes::run(Path::new(folder), count.parse()?, Some(Path::new(out))),
        ["bugs", count, folders @ ..] => bugs::run(count.parse()?, folders),
        ["editor", folder, "errors"] => editor::count_errors(Path::new(folder)),
        ["editor", folder, what, count] => editor::run(Path::new(folder), what, count.parse()?),
        ["scale"] => scale::scale(),
        ["instructions"] => instructions::check(),
        ["instructions", "--renew"] => instructions::renew(),
        ["grammar", checkout] => grammar::generate(Path::new(checkout)),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match run(&words) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
