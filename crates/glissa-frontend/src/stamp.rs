//! Tells whether a file has changed, without reading it.

use std::path::Path;
use std::time::SystemTime;

/// A file's time and length, if it is there.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((metadata.modified().ok()?, metadata.len()))
}
