//! What the programs, the language server and the WebAssembly module share: the flags of glslang and glslc, and the JSON
//! forms of messages and reflection.
//!
//! Nothing here prints or writes. The only files that it reads are those that its caller or a flag names.

pub mod arguments;
pub mod builds;
pub mod commands;
mod format;
pub mod glslang;
pub mod glslc;
pub mod hints;
pub mod input;
pub mod json;
mod shared;
pub mod stamp;

pub use format::{MessageFormat, Notation};
pub use shared::{Query, SettingsFiles};

/// Whose command line is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Glslang,
    Glslc,
}

/// A wrong command line, or a file that cannot be read or written. Every program exits with 1 for it.
pub struct Failure(pub String);

impl<T: Into<String>> From<T> for Failure {
    fn from(message: T) -> Failure {
        Failure(message.into())
    }
}
