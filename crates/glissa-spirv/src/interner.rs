//! Finds the id of a type or constant from its instruction, without a copy of it to search with.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Id, Op};

/// An instruction without its result: the opcode, the result type and the operands.
pub type Key<'a> = (Op, Id, &'a [u32]);

struct Entry {
    op: Op,
    ty: Id,
    /// The operands' place in `Interner::operands`.
    start: u32,
    end: u32,
    id: Id,
}

pub struct Interner {
    entries: HashTable<Entry>,
    operands: Vec<u32>,
}

impl Default for Interner {
    fn default() -> Self {
        Interner { entries: HashTable::with_capacity(112), operands: Vec::with_capacity(256) }
    }
}

impl Entry {
    fn key<'a>(&self, operands: &'a [u32]) -> Key<'a> {
        (self.op, self.ty, &operands[self.start as usize..self.end as usize])
    }
}

fn hash((op, ty, operands): Key) -> u64 {
    FxBuildHasher.hash_one((op.0, ty, operands))
}

impl Interner {
    #[inline]
    pub fn find(&self, key: Key) -> Option<Id> {
        let is_same = |entry: &Entry| {
            let (op, ty, operands) = entry.key(&self.operands);
            (op, ty) == (key.0, key.1) && operands.iter().eq(key.2)
        };
        self.entries.find(hash(key), is_same).map(|entry| entry.id)
    }

    /// For a key that `find` has no answer for.
    pub fn insert(&mut self, key @ (op, ty, operands): Key, id: Id) {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        let entry = Entry { op, ty, start, end: self.operands.len() as u32, id };
        self.entries.insert_unique(hash(key), entry, |entry| hash(entry.key(&self.operands)));
    }
}
