//! Reads the files that a command line names.

use std::io::Read;

use glissa::{Compiler, Host, Source};

use crate::Failure;
use crate::arguments::Arguments;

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

/// Applies `--host`, which names a host that glissa knows, or else a file that adds to the host so far. `files` gets the
/// name of that file.
pub(crate) fn apply_host(
    compiler: Compiler,
    flag: &str,
    arguments: &mut Arguments,
    files: &mut Vec<String>,
) -> Result<Compiler, Failure> {
    let name = arguments.joined_value(flag, "--host")?;
    let name = name.trim_start_matches('=');
    if let Some(host) = Host::named(name) {
        if let Some(earlier) = compiler.chosen_host() {
            return Err(format!("`--host {name}` cannot follow `--host {}`; only a file can", earlier.name()).into());
        }
        return Ok(compiler.host(host));
    }
    if !name.contains(['.', '/', '\\']) {
        let known = Host::names().collect::<Vec<_>>().join(", ");
        return Err(format!("there is no host `{name}`; give one of {known}, or the path of a file").into());
    }
    let path = arguments.file(name.into());
    let text = read_text(&path)?;
    let host = compiler.chosen_host().map_or_else(|| Host::parse(name, &text), |earlier| earlier.extended(name, &text));
    files.push(path);
    Ok(compiler.host(host.map_err(|error| format!("{name}: {error}"))?))
}
