//! Refuses outputs that would destroy an input, or each other.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use glissa::Source;

use super::Destination;
use crate::Failure;

/// The same for all names of one file.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode { device: u64, number: u64 },
    /// Without links, `.` or `..` in its folder.
    Path(PathBuf),
}

impl Identity {
    /// There is none for a device or a pipe, which a write does not replace.
    fn of_existing(name: &str) -> Option<Identity> {
        let path = Source::path_of(name);
        let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        Identity::of_file(&path, &metadata)
    }

    #[cfg(unix)]
    fn of_file(_: &Path, metadata: &fs::Metadata) -> Option<Identity> {
        use std::os::unix::fs::MetadataExt;
        Some(Identity::Inode { device: metadata.dev(), number: metadata.ino() })
    }

    #[cfg(not(unix))]
    fn of_file(path: &Path, _: &fs::Metadata) -> Option<Identity> {
        path.canonicalize().ok().map(Identity::Path)
    }
}

/// Refuses to write over one of the files that were read.
pub fn check_not_inputs<'a, 'b>(
    outputs: impl IntoIterator<Item = &'a str>,
    inputs: impl IntoIterator<Item = &'b str>,
) -> Result<(), Failure> {
    let existing: HashMap<Identity, &str> =
        outputs.into_iter().filter_map(|name| Some((Identity::of_existing(name)?, name))).collect();
    if existing.is_empty() {
        return Ok(());
    }
    for input in inputs {
        if let Some(output) = Identity::of_existing(input).and_then(|identity| existing.get(&identity)) {
            return Err(format!("the output `{output}` would replace the input `{input}`").into());
        }
    }
    Ok(())
}

/// Refuses two outputs that are one file. Each comes with the words for what it is to hold.
pub fn check_distinct(outputs: &[(impl AsRef<str>, String)]) -> Result<(), Failure> {
    if outputs.len() < 2 {
        return Ok(());
    }
    // A batch has many outputs in few folders.
    let mut folders: HashMap<PathBuf, PathBuf> = HashMap::new();
    let mut seen = HashMap::with_capacity(outputs.len());
    for (name, contents) in outputs {
        let name = name.as_ref();
        let identity = match Destination::of(name) {
            Destination::Existing(path, metadata) => Identity::of_file(&path, &metadata),
            Destination::New(path) => {
                let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
                let real =
                    folders.entry(folder).or_insert_with_key(|it| it.canonicalize().unwrap_or_else(|_| it.clone()));
                path.file_name().map(|file| Identity::Path(real.join(file)))
            }
            Destination::Stream => None,
        };
        if let Some(earlier) = identity.and_then(|identity| seen.insert(identity, contents)) {
            return Err(format!("{earlier} and {contents} would both be written to `{name}`").into());
        }
    }
    Ok(())
}
