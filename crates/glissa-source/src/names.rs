//! Interned identifiers and strings.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// An interned string. Names are numbered densely from zero, so a vector can stand in for a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

impl Name {
    /// The empty string, which is also the default.
    pub const EMPTY: Name = Name(0);

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn from_index(index: usize) -> Name {
        Name(index as u32)
    }
}

#[derive(Clone, Debug)]
pub struct Names {
    text: String,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<(Name, u32)>,
}

impl Default for Names {
    fn default() -> Names {
        let mut names = Names {
            text: String::with_capacity(2048),
            bounds: Vec::with_capacity(200),
            table: HashTable::with_capacity(200),
        };
        names.bounds.push(0);
        names.intern("");
        names
    }
}

impl Names {
    pub fn new() -> Names {
        Names::default()
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_bytes(text.as_bytes())
    }

    /// Interns source bytes. Whatever is not UTF-8 becomes the replacement character.
    #[inline]
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Name {
        let hash = hash(bytes);
        self.find(bytes, hash).unwrap_or_else(|| self.insert(bytes, hash))
    }

    fn insert(&mut self, bytes: &[u8], hash: u32) -> Name {
        let Ok(text) = str::from_utf8(bytes) else { return self.intern(&String::from_utf8_lossy(bytes)) };
        let name = Name::from_index(self.count());
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(widen(hash), (name, hash), |entry| widen(entry.1));
        name
    }

    /// The name for `text`, if it was ever interned.
    pub fn get(&self, text: &str) -> Option<Name> {
        self.find(text.as_bytes(), hash(text.as_bytes()))
    }

    #[inline]
    fn find(&self, bytes: &[u8], hash: u32) -> Option<Name> {
        let same = |&(name, _): &(Name, u32)| &self.text.as_bytes()[self.range(name)] == bytes;
        self.table.find(widen(hash), same).map(|entry| entry.0)
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        &self.text[self.range(name)]
    }

    /// One more than the highest [`Name::index`].
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    fn range(&self, name: Name) -> std::ops::Range<usize> {
        self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize
    }
}

#[inline]
fn hash(bytes: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish() as u32
}

/// The table takes its bucket from the low bits and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_text_gives_one_name() {
        let mut names = Names::new();
        let color = names.intern("color");
        assert_ne!(color, names.intern("colour"));
        assert_eq!(color, names.intern("color"));
        assert_eq!(names.text(color), "color");
        assert_eq!(names.intern(""), Name::EMPTY);
        assert_eq!(names.get("unseen"), None);
        assert_eq!(names.intern_bytes(b"a\xff"), names.intern("a\u{fffd}"));
    }
}
