//! Finds the id of a type or constant from its instruction, without a copy of it to search with.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Id, Op};

/// An instruction without its result: the opcode, the result type and the operands.
pub type Key<'a> = (Op, Id, &'a [u32]);

/// The opcode, the number of operands, the type and the first two operands. For most keys that is all.
type Head = (u64, u64);

const OPERANDS_IN_HEAD: usize = 2;

struct Entry {
    head: Head,
    /// Where its other operands start in `Interner::tails`.
    tail: u32,
    id: Id,
}

pub struct Interner {
    entries: HashTable<Entry>,
    tails: Vec<u32>,
}

impl Default for Interner {
    fn default() -> Self {
        Interner { entries: HashTable::with_capacity(112), tails: Vec::new() }
    }
}

#[inline]
fn split((op, ty, operands): Key<'_>) -> (Head, &[u32]) {
    let (first, second, tail) = match *operands {
        [] => (0, 0, operands),
        [first] => (first, 0, &[][..]),
        [first, second, ref tail @ ..] => (first, second, tail),
    };
    // An instruction with more operands than fit here cannot be written anyway.
    let count = operands.len().min(0xffff);
    let shape = u64::from(op.0) << 48 | (count as u64) << 32 | u64::from(ty);
    ((shape, u64::from(first) << 32 | u64::from(second)), &tail[..count.saturating_sub(OPERANDS_IN_HEAD)])
}

#[inline]
fn hash(head: Head, tail: &[u32]) -> u64 {
    let tail = if tail.is_empty() { 0 } else { FxBuildHasher.hash_one(tail) };
    // Floats differ in their high bits, which only the upper half of the product brings down to the bucket.
    let product = u128::from(head.0 ^ 0x9e37_79b9_7f4a_7c15) * u128::from(head.1 ^ tail ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

impl Entry {
    fn tail<'a>(&self, tails: &'a [u32]) -> &'a [u32] {
        let count = usize::from((self.head.0 >> 32) as u16);
        &tails[self.tail as usize..][..count.saturating_sub(OPERANDS_IN_HEAD)]
    }
}

impl Interner {
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Id> {
        let (head, tail) = split(key);
        let is_same = |entry: &Entry| entry.head == head && (tail.is_empty() || entry.tail(&self.tails) == tail);
        self.entries.find(hash(head, tail), is_same).map(|entry| entry.id)
    }

    /// For a key that `find` has no answer for.
    #[inline]
    pub fn insert(&mut self, key: Key, id: Id) {
        let (head, tail) = split(key);
        let entry = Entry { head, tail: self.tails.len() as u32, id };
        self.tails.extend(tail.iter().copied());
        self.entries.insert_unique(hash(head, tail), entry, |entry| hash(entry.head, entry.tail(&self.tails)));
    }
}
