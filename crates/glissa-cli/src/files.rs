//! Reading and writing files and the standard streams.

use std::io::{Read, Write};

use crate::Failure;

pub fn read(path: &str) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| format!("cannot read `{path}`: {error}").into())
}

pub fn read_stdin() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map_err(|error| format!("cannot read standard input: {error}"))?;
    Ok(bytes)
}

/// A file that cannot be written whole is removed, so that no build takes it for a result.
pub fn write(path: &str, bytes: &[u8]) -> Result<(), Failure> {
    let failure = |error| Failure(format!("cannot write `{path}`: {error}"));
    std::fs::File::create(path).map_err(failure)?.write_all(bytes).map_err(|error| {
        if std::fs::symlink_metadata(path).is_ok_and(|it| it.is_file()) {
            let _ = std::fs::remove_file(path);
        }
        failure(error)
    })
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
