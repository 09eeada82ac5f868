//! Interned identifiers and strings.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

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
    table: HashTable<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    key: Key,
    name: Name,
}

/// What tells most names apart without a look at their text.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
struct Key {
    /// The first [`SHORT`] bytes, and above them the length.
    head: u64,
    hash: u32,
}

const SHORT: usize = 7;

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
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Name {
        self.intern_prefix(bytes, bytes.len())
    }

    /// Interns the first `length` bytes. With the bytes after them at hand, a short name is read in one go.
    #[inline(always)]
    pub fn intern_prefix(&mut self, text: &[u8], length: usize) -> Name {
        let key = Key::new(text, length);
        let bytes = &text[..length];
        self.find(bytes, key).unwrap_or_else(|| self.insert(bytes, key))
    }

    #[inline(never)]
    fn insert(&mut self, bytes: &[u8], key: Key) -> Name {
        let Ok(text) = str::from_utf8(bytes) else { return self.intern(&String::from_utf8_lossy(bytes)) };
        let name = Name::from_index(self.count());
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(key.wide_hash(), Entry { key, name }, |entry| entry.key.wide_hash());
        name
    }

    /// The name for `text`, if it was ever interned.
    pub fn get(&self, text: &str) -> Option<Name> {
        self.find(text.as_bytes(), Key::new(text.as_bytes(), text.len()))
    }

    #[inline(always)]
    fn find(&self, bytes: &[u8], key: Key) -> Option<Name> {
        let same =
            |entry: &Entry| entry.key.head == key.head && (bytes.len() <= SHORT || self.bytes(entry.name) == bytes);
        self.table.find(key.wide_hash(), same).map(|entry| entry.name)
    }

    /// The text, for a test that has no use for characters.
    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.text.as_bytes()[self.range(name)]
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

impl Key {
    #[inline(always)]
    fn new(text: &[u8], length: usize) -> Key {
        let word = match text.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => text.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let head = word & !(u64::MAX << (8 * length.min(SHORT))) | (length.min(0xff) as u64) << (8 * SHORT);
        let hash = if length <= SHORT {
            (head ^ head >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
        } else {
            FxBuildHasher.hash_one(&text[..length])
        };
        Key { head, hash: hash as u32 }
    }

    /// The table takes its bucket from the low bits and its tag from the high ones.
    fn wide_hash(self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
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

    #[test]
    fn a_prefix_is_the_name_that_it_is_alone() {
        let mut names = Names::new();
        let text = "a\0\0\0\0\0\0\0\0bcdefghijklmnop";
        for length in 0..=text.len() {
            let name = names.intern_prefix(text.as_bytes(), length);
            assert_eq!((names.text(name), names.get(&text[..length])), (&text[..length], Some(name)));
        }
    }
}
