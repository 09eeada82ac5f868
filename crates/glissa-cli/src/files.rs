//! The standard streams, and the text forms that both command lines write.

use std::io::{IsTerminal, Read, Write};

use glissa::Source;
pub use glissa_frontend::input::{MOST_BYTES, read};

use crate::Failure;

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

/// Text that holds the names of files, with their paths in their place.
pub fn with_paths(text: &str) -> Vec<u8> {
    Source::path_of(text).as_os_str().as_encoded_bytes().into()
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = std::io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| format!("cannot write to standard output: {error}").into())
}

/// If this fails, there is nowhere left to say so.
pub fn eprint(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Whether a stream shows colours. A console of Windows must be told to, and an old one cannot.
pub fn takes_escapes(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}

/// Numbers with commas, as C reads them. Each line after the first starts with `indent`.
pub fn hexadecimal(words: &[u32], per_line: usize, indent: &str) -> String {
    let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
    words.chunks(per_line).map(line).collect::<Vec<_>>().join(&format!(",\n{indent}"))
}

/// A rule in the syntax that Make and Ninja share.
pub fn dependency_rule<'a>(target: &str, prerequisites: impl IntoIterator<Item = &'a str>) -> Result<String, Failure> {
    let mut rule = format!("{target}:");
    for path in prerequisites {
        rule = rule + " " + &escape_for_make(path)?;
    }
    Ok(rule + "\n")
}

pub fn escape_for_make(path: &str) -> Result<String, Failure> {
    if path.contains(['\n', '\r']) {
        return Err(format!("a dependency file cannot hold the path {path:?}").into());
    }
    let mut escaped = String::new();
    for (at, character) in path.char_indices() {
        match character {
            ':' if at == 1 && cfg!(windows) => {}
            ' ' | '\t' | '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
