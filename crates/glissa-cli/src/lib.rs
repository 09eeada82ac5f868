//! The three command lines: files, threads and the printing of messages. `glissa-frontend` reads the flags of the two
//! compilers, and all else is the `glissa` crate.

mod files;
mod glslang;
mod glslc;
mod heap;
mod output;
mod report;
mod spirv_opt;

use std::path::Path;
use std::process::ExitCode;

use glissa::Severity;
pub use glissa_frontend::Dialect;
use glissa_frontend::arguments::Arguments;
use glissa_frontend::{Failure, MessageFormat};
pub use heap::Heap;

/// Runs the program. The name that it was called by, if it is glslang's or glslc's, overrides `dialect`.
pub fn main(dialect: Dialect) -> ExitCode {
    let mut words = std::env::args_os();
    let path = words.next().unwrap_or_default();
    let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
    let dialect = match name.to_ascii_lowercase().as_str() {
        "glslang" | "glslangvalidator" => Dialect::Glslang,
        "glslc" => Dialect::Glslc,
        _ => dialect,
    };
    let arguments = Arguments::new(words);
    // The flags may be what is wrong, so this one is looked for on its own.
    let json = arguments.rest().filter_map(|word| word.strip_prefix("--diagnostics=")).last() == Some("json");
    let status = match dialect {
        Dialect::Glslang => glslang::run(arguments),
        Dialect::Glslc => glslc::run(arguments),
    };
    exit_code(&name, MessageFormat { json, ..MessageFormat::default() }, status)
}

/// Runs `glissa-opt`.
pub fn optimizer_main() -> ExitCode {
    exit_code("glissa-opt", MessageFormat::default(), spirv_opt::run(Arguments::new(std::env::args_os().skip(1))))
}

fn exit_code(name: &str, format: MessageFormat, status: Result<u8, Failure>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|Failure(message)| {
        report::remark(format, Severity::Error, &format!("{name}: error"), &message);
        1
    }))
}
