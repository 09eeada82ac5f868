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
mod workloads;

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

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((chore, [checkout])) if chore == "grammar" => grammar::generate(Path::new(checkout)),
        Some((chore, [folder, flags @ ..])) if chore == "compare" => compare::compare(Path::new(folder), flags),
        Some((chore, [folder, count, seed @ ..])) if chore == "generate" && seed.len() < 2 => {
            generate::generate(Path::new(folder), count, seed.first().map_or("0", String::as_str))
        }
        Some((chore, target @ ([] | [_]))) if chore == "dist" => dist::dist(target.first().map(String::as_str)),
        Some((chore, [archive])) if chore == "wheel" => dist::wheel(Path::new(archive)),
        Some((chore, [])) if chore == "hashes" => hashes::renew(),
        Some((chore, [folder, count, seed @ ..])) if chore == "programs" && seed.len() < 2 => {
            programs::write(Path::new(folder), count, seed.first().map_or("0", String::as_str))
        }
        Some((chore, [folder, count, seed @ ..])) if chore == "meaning" && seed.len() < 2 => {
            meaning::run(Path::new(folder), count, seed.first().map_or("0", String::as_str))
        }
        Some((chore, [folder, count, seed @ ..])) if chore == "layouts" && seed.len() < 2 => {
            layouts::write(Path::new(folder), count, seed.first().map_or("0", String::as_str))
        }
        Some((chore, rest)) if chore == "equivalence" => equivalence::run(rest),
        Some((chore, [folder, count, keep @ ..])) if chore == "mistakes" && keep.len() < 2 => {
            mistakes::run(Path::new(folder), count, keep.first().map(Path::new))
        }
        Some((chore, [count, folders @ ..])) if chore == "bugs" => bugs::run(count, folders),
        Some((chore, [folder, what])) if chore == "editor" && what == "errors" => {
            editor::count_errors(Path::new(folder))
        }
        Some((chore, [folder, what, count])) if chore == "editor" => editor::run(Path::new(folder), what, count),
        Some((chore, [])) if chore == "scale" => scale::scale(),
        Some((chore, [])) if chore == "instructions" => instructions::instructions(false),
        Some((chore, [flag])) if chore == "instructions" && flag == "--renew" => instructions::instructions(true),
        _ => Err(USAGE.into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
