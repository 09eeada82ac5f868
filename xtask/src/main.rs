//! Chores, run as `cargo xtask <chore>`.

mod compare;
mod generate;
mod grammar;

use std::path::Path;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo xtask compare DIR [FLAG…]      compile every shader below DIR with glissa, and with the glslang and glslc
                                            on the PATH; the flags are glslang's (default: -V --target-env vulkan1.3)
       cargo xtask generate DIR COUNT [SEED]  write random, well-typed shaders, to be compared
       cargo xtask grammar SPIRV_HEADERS    regenerate glissa-spirv's tables from a checkout of SPIRV-Headers";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first() {
        Some((chore, [checkout])) if chore == "grammar" => grammar::generate(Path::new(checkout)),
        Some((chore, [folder, flags @ ..])) if chore == "compare" => compare::compare(Path::new(folder), flags),
        Some((chore, [folder, count, seed @ ..])) if chore == "generate" && seed.len() < 2 => {
            generate::generate(Path::new(folder), count, seed.first().map_or("0", String::as_str))
        }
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
