//! Tells whether a file has changed, without reading it.

use std::collections::BTreeMap;
use std::time::SystemTime;

use glissa::Source;

/// A file's time and length, if it is there.
pub type Stamp = Option<(SystemTime, u64)>;
pub type Stamps = BTreeMap<String, Stamp>;

pub fn stamp(name: &str) -> Stamp {
    let metadata = std::fs::metadata(Source::path_of(name)).ok().filter(std::fs::Metadata::is_file)?;
    Some((metadata.modified().ok()?, metadata.len()))
}
