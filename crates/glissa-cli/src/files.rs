//! Reads the inputs, and prints on the standard streams.

use std::io::{IsTerminal, Read, Write};

use glissa::Source;
pub use glissa_frontend::input::{MOST_BYTES, read};

use crate::{Failure, Status};

/// The name under which a file that the shell has put on standard input can be looked at.
pub const STDIN_PATH: &str = "/dev/stdin";

pub fn read_stdin() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(MOST_BYTES)
        .read_to_end(&mut bytes)
        .map_err(|error| format!("cannot read standard input: {error}"))?;
    Ok(bytes)
}

/// The bytes of a text that holds names of files. A path that is not UTF-8 gets its own bytes back.
pub fn with_paths(text: &str) -> Vec<u8> {
    Source::path_of(text).as_os_str().as_encoded_bytes().into()
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = std::io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| format!("cannot write to standard output: {error}").into())
}

/// Prints the last words of a command that has succeeded.
pub fn answer(text: impl AsRef<[u8]>) -> Result<Status, Failure> {
    print(text).map(|()| Status::SUCCESS)
}

/// If this fails, there is nowhere left to say so.
pub fn eprint(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Whether a stream shows colours. A console of Windows must be told to, and an old one cannot.
pub fn takes_escapes(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}
