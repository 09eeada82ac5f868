//! Writes output files, so that each appears whole or not at all, even if the program is killed.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glissa::Source;

use crate::Failure;

/// Refuses to write over one of the files that were read.
pub fn spare_inputs<'a>(files: &[(String, impl Sized)], inputs: impl Iterator<Item = &'a str>) -> Result<(), Failure> {
    let look = |name| {
        fs::metadata(Source::path_of(name)).ok().filter(|it| it.is_file()).map(|it| (it.len(), it.modified().ok()))
    };
    let existing: Vec<_> = files.iter().filter_map(|(name, _)| Some((name, look(name)?))).collect();
    let real = |name| Source::path_of(name).canonicalize().ok();
    for input in inputs.take_while(|_| !existing.is_empty()) {
        let looks = look(input);
        if let Some((output, _)) = existing.iter().find(|row| Some(row.1) == looks && real(row.0) == real(input)) {
            return Err(format!("the output `{output}` would replace the input `{input}`").into());
        }
    }
    Ok(())
}

/// Writes every file or none, so that no build takes a part for the result.
pub fn write_all(files: &[(String, impl AsRef<[u8]>)]) -> Result<(), Failure> {
    let mut drafts = Vec::new();
    let failure = |name: &str, error: io::Error| Failure(format!("cannot write `{name}`: {error}"));
    let mut result = files.iter().try_for_each(|(name, bytes)| {
        let path = Source::path_of(name);
        let file = match replaceable(&path).map(|target| (draft_of(&target), target)) {
            // A folder may be closed, with a file in it that is open.
            Some((draft, target)) if let Ok(file) = File::create_new(&draft) => {
                drafts.push((draft, target, name));
                Ok(file)
            }
            _ => File::create(&path),
        };
        file.and_then(|mut file| file.write_all(bytes.as_ref())).map_err(|error| failure(name, error))
    });
    for (draft, target, name) in drafts {
        result = result.and_then(|()| fs::rename(&draft, target).map_err(|error| failure(name, error)));
        if result.is_err() {
            let _ = fs::remove_file(draft);
        }
    }
    result
}

/// The file to put a new one in the place of. There is none for a device, a pipe, or what may not be written.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let Ok(entry) = fs::symlink_metadata(path) else { return Some(path.into()) };
    let (target, entry) = match entry.is_symlink() {
        // `/dev/stdout` may lead to a file that the shell has open.
        true if path.starts_with("/dev") || path.starts_with("/proc") => return None,
        true => (path.canonicalize().ok()?, fs::metadata(path).ok()?),
        false => (path.into(), entry),
    };
    (entry.is_file() && !entry.permissions().readonly()).then_some(target)
}

/// In the target's folder, since a file is renamed at once only within one file system.
fn draft_of(target: &Path) -> PathBuf {
    target.with_file_name(format!(".glissa-{:016x}.tmp", RandomState::new().hash_one(())))
}
