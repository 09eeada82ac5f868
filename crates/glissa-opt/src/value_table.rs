//! The table of value numbering: the instructions that dominate the one being made, by their hashes.
//!
//! When a region ends, its instructions dominate no more. They are the latest entries, so they are dropped by
//! truncation. Each bucket is a list that starts at its latest entry, which makes that one step for each entry.

use glissa_ssa::InstId;

/// A state of some memory, or a stretch of code, for which a result holds. Two instructions that are equal are merged
/// only if their versions are too. A later version compares as greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32);

impl Version {
    /// That of a result which follows from its operands alone.
    pub const ALWAYS: Version = Version(0);

    pub fn next(self) -> Version {
        Version(self.0 + 1)
    }
}

#[derive(Default)]
pub struct ValueTable {
    /// The latest entry of each list. Their number is a power of two.
    buckets: Vec<Link>,
    entries: Vec<Entry>,
}

/// One more than the index of an entry, or zero at the end of a list.
type Link = u32;

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    version: Version,
    at: InstId,
    earlier: Link,
}

impl ValueTable {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The latest instruction with this hash and version that `is_same` accepts.
    #[inline]
    pub fn find(&self, hash: u64, version: Version, is_same: impl Fn(InstId) -> bool) -> Option<InstId> {
        let hash = with_version(hash, version);
        let mut link = *self.buckets.get(self.bucket_of(hash))?;
        // The link that ends a list wraps around, to an index that no entry has.
        while let Some(entry) = self.entries.get((link as usize).wrapping_sub(1)) {
            if entry.hash == hash && entry.version == version && is_same(entry.at) {
                return Some(entry.at);
            }
            link = entry.earlier;
        }
        None
    }

    #[inline]
    pub fn insert(&mut self, hash: u64, version: Version, at: InstId) {
        if self.entries.len() * 2 >= self.buckets.len() {
            self.grow();
        }
        self.entries.push(Entry { hash: with_version(hash, version), version, at, earlier: 0 });
        self.link(self.entries.len() - 1);
    }

    /// Forgets all but the first entries.
    pub fn truncate(&mut self, length: usize) {
        while self.entries.len() > length
            && let Some(entry) = self.entries.pop()
        {
            let bucket = self.bucket_of(entry.hash);
            self.buckets[bucket] = entry.earlier;
        }
    }

    #[inline]
    fn bucket_of(&self, hash: u32) -> usize {
        hash as usize & self.buckets.len().wrapping_sub(1)
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![0; (self.buckets.len() * 4).max(256)];
        for index in 0..self.entries.len() {
            self.link(index);
        }
    }

    #[inline]
    fn link(&mut self, index: usize) {
        let bucket = self.bucket_of(self.entries[index].hash);
        self.entries[index].earlier = std::mem::replace(&mut self.buckets[bucket], index as Link + 1);
    }
}

/// Many versions of one load must not share a bucket.
#[inline]
fn with_version(hash: u64, version: Version) -> u32 {
    hash as u32 ^ version.0
}
