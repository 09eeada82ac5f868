//! Writes output files, so that each appears whole or not at all, and keeps what the file before it had.

mod clashes;
mod replacement;
pub mod signals;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub use clashes::{check_distinct, check_not_inputs};
use glissa::Source;
use replacement::Replacement;

use crate::Failure;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What a path leads to.
enum Destination {
    /// A file that is not there yet, at the end of any links.
    New(PathBuf),
    /// A file, at the end of any links.
    Existing(PathBuf, fs::Metadata),
    /// A device, a pipe, or anything else that can only be opened and written.
    Stream,
}

impl Destination {
    fn of(name: &str) -> Destination {
        let mut path = Source::path_of(name).into_owned();
        for _ in 0..MOST_LINKS {
            let Ok(entry) = fs::symlink_metadata(&path) else { return Destination::New(path) };
            if entry.is_file() {
                return Destination::Existing(path, entry);
            }
            // `/dev/stdout` may lead to a file that the shell has open.
            if path.starts_with("/proc") || path.starts_with("/dev") && !path.starts_with("/dev/shm") {
                break;
            }
            let Ok(target) = fs::read_link(&path) else { break };
            path = path.parent().unwrap_or(Path::new("")).join(target);
        }
        Destination::Stream
    }
}

/// Writes every file or none, so that no build takes a part for the result.
pub fn write_all(files: &[(String, impl AsRef<[u8]>)]) -> Result<(), Failure> {
    if files.is_empty() {
        return Ok(());
    }
    let failure = |name: &str, error: io::Error| Failure(format!("cannot write `{name}`: {error}"));
    // Streams come first. A pipe can wait forever, so the user must be able to interrupt it.
    let mut regular = Vec::new();
    for (name, bytes) in files {
        match Destination::of(name) {
            Destination::New(path) => regular.push((name, bytes, path, None)),
            Destination::Existing(path, old) => regular.push((name, bytes, path, Some(old))),
            Destination::Stream => fs::write(Source::path_of(name), bytes).map_err(|error| failure(name, error))?,
        }
    }
    signals::uninterrupted(|| {
        // All that can run out of space happens before any file changes. A replacement that is dropped undoes itself.
        let mut prepared = Vec::new();
        for (name, bytes, path, old) in regular {
            let replacement = Replacement::prepare(path, old.as_ref(), bytes.as_ref());
            prepared.push((name, replacement.map_err(|error| failure(name, error))?));
        }
        prepared.into_iter().try_for_each(|(name, it)| it.commit().map_err(|error| failure(name, error)))
    })
}
