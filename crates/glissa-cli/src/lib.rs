//! The command lines: files, threads and the printing of messages. `glissa-frontend` reads the flags of the two
//! compilers, and all else is the `glissa` crate.

mod depfile;
mod files;
mod format;
mod glslang;
mod glslc;
mod heap;
mod hexadecimal;
mod install;
mod names;
mod output;
mod report;
mod spirv_as;
mod spirv_dis;
mod spirv_opt;
mod spirv_val;
mod status;
mod tool;

use std::path::Path;
use std::process::ExitCode;

use glissa::Severity;
use glissa_frontend::arguments::Arguments;
use glissa_frontend::{Failure, MessageFormat, Notation};
pub use heap::Heap;
pub use names::Program;
use status::Status;

/// Runs the program that the process was called as, so that one file can serve under every name. Under a name that is
/// none of theirs, it runs `default`.
pub fn main(default: Program) -> ExitCode {
    let mut words = std::env::args_os();
    let path = words.next().unwrap_or_default();
    let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
    let arguments = Arguments::new(words);
    let format = format_for_failures(&arguments);
    let plain = MessageFormat::default();
    match Program::named(&name).or_else(Program::of_executable).unwrap_or(default) {
        Program::Glslang => exit_code(&name, format, run_glissa(arguments)),
        Program::Glslc => exit_code(&name, format, glslc::run(arguments)),
        Program::SpirvOpt => exit_code("glissa-opt", plain, spirv_opt::run(arguments)),
        Program::SpirvVal => exit_code("glissa-val", plain, spirv_val::run(arguments)),
        Program::SpirvAs => exit_code("glissa-as", plain, spirv_as::run(arguments)),
        Program::SpirvDis => exit_code("glissa-dis", plain, spirv_dis::run(arguments)),
    }
}

/// The first word can choose a command of glissa's own.
fn run_glissa(arguments: Arguments) -> Result<Status, Failure> {
    let run = match arguments.rest().next() {
        Some(install::FLAG) => install::run,
        Some(format::FLAG) => format::run,
        _ => glslang::run,
    };
    run(arguments)
}

/// The flags may be what is wrong, so `--diagnostics=json` is looked for without parsing them.
fn format_for_failures(arguments: &Arguments) -> MessageFormat {
    let last = arguments.rest().filter_map(|word| word.strip_prefix("--diagnostics=")).last();
    let notation = if last == Some("json") { Notation::Json } else { Notation::Text };
    MessageFormat { notation, ..MessageFormat::default() }
}

fn exit_code(name: &str, format: MessageFormat, outcome: Result<Status, Failure>) -> ExitCode {
    match outcome {
        Ok(status) => status.into(),
        Err(Failure(message)) => {
            report::remark(format, Severity::Error, &format!("{name}: error"), &message);
            Status::FAILURE.into()
        }
    }
}
