//! The stamps of the files that a compile has read or written, and whether they still hold.

use std::collections::BTreeMap;

use glissa::Source;
pub use glissa_frontend::stamp::Stamp;

/// By the file's name.
pub type Stamps = BTreeMap<String, Stamp>;

pub fn stamp(name: &str) -> Stamp {
    glissa_frontend::stamp::stamp(&Source::path_of(name))
}

/// The files as they are now. Many compiles share a header, so each file is looked at once.
#[derive(Default)]
pub struct Snapshot(Stamps);

impl Snapshot {
    pub fn agrees_with(&mut self, earlier: &Stamps) -> bool {
        earlier.iter().all(|(name, then)| self.0.entry(name.clone()).or_insert_with(|| stamp(name)) == then)
    }
}
