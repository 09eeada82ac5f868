//! Reads the files that a command line names.

use std::io::Read;

use glissa::Source;

use crate::Failure;

/// More than any input may hold, so that reading an endless one ends, and the compiler can say that it is too large.
pub const MOST_BYTES: u64 = (256 << 20) + 4;

pub fn read(name: &str) -> Result<Vec<u8>, Failure> {
    let read = |file: std::fs::File| {
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MOST_BYTES) as usize + 1);
        file.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    std::fs::File::open(Source::path_of(name))
        .and_then(read)
        .map_err(|error| format!("cannot read `{name}`: {error}").into())
}

/// A file of settings, which is held to the same encodings as a shader.
pub fn read_text(name: &str) -> Result<String, Failure> {
    let bytes = read(name)?;
    Ok(Source::text_of(&bytes).map_err(|problem| format!("{name}: {problem}"))?.into_owned())
}
