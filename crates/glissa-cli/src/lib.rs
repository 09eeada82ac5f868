//! The command lines: files, threads and the printing of messages. `glissa-frontend` reads the flags of the two
//! compilers, and all else is the `glissa` crate.

mod files;
mod format;
mod glslang;
mod glslc;
mod heap;
mod install;
mod names;
mod output;
mod report;
mod spirv_as;
mod spirv_dis;
mod spirv_opt;
mod spirv_val;
mod tool;

use std::path::Path;
use std::process::ExitCode;

use glissa::Severity;
use glissa_frontend::arguments::Arguments;
use glissa_frontend::{Failure, MessageFormat};
pub use heap::Heap;
pub use names::Program;

/// Runs the program that the process was called as, so that one file can serve under every name. Under a name that is
/// none of theirs, it runs `default`.
pub fn main(default: Program) -> ExitCode {
    let mut words = std::env::args_os();
    let path = words.next().unwrap_or_default();
    let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
    let arguments = Arguments::new(words);
    // The flags may be what is wrong, so this one is looked for on its own.
    let json = arguments.rest().filter_map(|word| word.strip_prefix("--diagnostics=")).last() == Some("json");
    let format = MessageFormat { json, ..MessageFormat::default() };
    match Program::named(&name).or_else(Program::of_executable).unwrap_or(default) {
        Program::Glslang if arguments.rest().next() == Some(install::FLAG) => {
            exit_code(&name, format, install::run(arguments))
        }
        Program::Glslang if arguments.rest().next() == Some(format::FLAG) => {
            exit_code(&name, format, format::run(arguments))
        }
        Program::Glslang => exit_code(&name, format, glslang::run(arguments)),
        Program::Glslc => exit_code(&name, format, glslc::run(arguments)),
        Program::SpirvOpt => exit_code("glissa-opt", MessageFormat::default(), spirv_opt::run(arguments)),
        Program::SpirvVal => exit_code("glissa-val", MessageFormat::default(), spirv_val::run(arguments)),
        Program::SpirvAs => exit_code("glissa-as", MessageFormat::default(), spirv_as::run(arguments)),
        Program::SpirvDis => exit_code("glissa-dis", MessageFormat::default(), spirv_dis::run(arguments)),
    }
}

fn exit_code(name: &str, format: MessageFormat, status: Result<u8, Failure>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|Failure(message)| {
        report::remark(format, Severity::Error, &format!("{name}: error"), &message);
        1
    }))
}
