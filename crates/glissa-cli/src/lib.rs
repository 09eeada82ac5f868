//! The three command lines: flags, files, threads and the printing of messages. All else is the `glissa` crate.

mod arguments;
#[doc(hidden)]
pub mod builds;
mod files;
mod glslang;
mod glslc;
mod heap;
mod hints;
mod output;
mod reflection;
mod report;
mod spirv_opt;

/// The JSON forms, which the npm package gives too.
#[doc(hidden)]
pub mod json {
    pub use crate::reflection::to_value as reflection;
    pub use crate::report::to_json as message;
}

use std::path::Path;
use std::process::ExitCode;

use arguments::Arguments;
use glissa::Severity;
#[doc(hidden)]
pub use heap::Heap;
use report::Reporter;

/// Whose command line is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Glslang,
    Glslc,
}

/// A wrong command line, or a file that cannot be read or written. Every program exits with 1 for it.
struct Failure(String);

impl<T: Into<String>> From<T> for Failure {
    fn from(message: T) -> Failure {
        Failure(message.into())
    }
}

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
    exit_code(&name, Reporter { json, ..Reporter::default() }, status)
}

/// Runs `glissa-opt`.
pub fn optimizer_main() -> ExitCode {
    exit_code("glissa-opt", Reporter::default(), spirv_opt::run(Arguments::new(std::env::args_os().skip(1))))
}

fn exit_code(name: &str, reporter: Reporter, status: Result<u8, Failure>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|Failure(message)| {
        reporter.remark(Severity::Error, &format!("{name}: error"), &message);
        1
    }))
}
