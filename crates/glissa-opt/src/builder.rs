//! Makes the instructions of a new body. Each is simplified, and looked for among those that dominate it.

use glissa_spirv::Op;

use crate::ir::{Code, Inst, Marks, Module, Value, hash};
use crate::rules;

/// Rules make instructions, which go through the rules again, but not without end.
const DEEPEST_RULE: u8 = 8;

pub struct Builder<'m, 'a> {
    pub module: &'m mut Module<'a>,
    pub code: Code,
    pub known: &'m mut Known,
    depth: u8,
}

impl<'m, 'a> Builder<'m, 'a> {
    pub fn new(module: &'m mut Module<'a>, code: Code, known: &'m mut Known) -> Self {
        Builder { module, code, known, depth: 0 }
    }

    #[inline]
    pub fn definition(&self, value: Value) -> (Inst, &[Value]) {
        self.module.definition(&self.code, value)
    }

    /// The instruction that computes a value, if a rule may take it apart.
    #[inline]
    pub fn view(&self, value: Value) -> (Op, &[Value]) {
        match self.definition(value) {
            (inst, operands) if inst.marks.is_plain() => (inst.op, operands),
            _ => (Op::Nop, &[]),
        }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Value {
        self.module.type_of(&self.code, value)
    }

    /// The result of a pure instruction.
    #[inline]
    pub fn make(&mut self, inst: Inst, operands: &[Value]) -> Value {
        if self.depth < DEEPEST_RULE {
            self.depth += 1;
            let simpler = rules::simplify(self, inst, operands);
            self.depth -= 1;
            if let Some(value) = simpler {
                return self.keep_non_uniform(inst, value);
            }
        }
        self.emit(inst, operands, 0)
    }

    /// Adds an instruction as it is, unless the same one is known for the same `moment`.
    pub fn emit(&mut self, inst: Inst, operands: &[Value], moment: u32) -> Value {
        let swapped = match *operands {
            [a, b] if rules::commutes(inst.op) => Some([b, a]),
            _ => None,
        };
        let key = swapped.as_ref().filter(|[b, a]| b.0 < a.0).map_or(operands, |swapped| swapped);
        let hash = hash(inst.op, inst.ty, key) as u32 ^ moment;
        let is_same = |at: Value| {
            let (other, theirs) = self.code.get(at.index());
            (other.op, other.ty, other.marks) == (inst.op, inst.ty, inst.marks)
                && (theirs == operands || swapped.is_some_and(|swapped| theirs == swapped))
        };
        self.known.find(hash, moment, is_same).unwrap_or_else(|| {
            let value = self.code.push(inst, operands);
            self.known.insert(hash, moment, value);
            value
        })
    }

    /// `value`, as the result of `inst`.
    #[inline]
    pub fn keep_non_uniform(&mut self, inst: Inst, value: Value) -> Value {
        if !inst.marks.has(Marks::NON_UNIFORM)
            || self.module.is_constant(value)
            || value.is_local() && self.definition(value).0.marks.has(Marks::NON_UNIFORM)
        {
            return value;
        }
        self.emit(inst.becomes(Op::CopyObject).with_marks(inst.marks.of_copy()), &[value], 0)
    }
}

/// A hash table of instructions, from which the latest can be dropped again.
#[derive(Default)]
pub struct Known {
    /// One more than the index of each chain's latest entry.
    buckets: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    moment: u32,
    at: Value,
    earlier: u32,
}

impl Known {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn find(&self, hash: u32, moment: u32, is_same: impl Fn(Value) -> bool) -> Option<Value> {
        let mut next = *self.buckets.get(hash as usize & self.buckets.len().wrapping_sub(1))?;
        while let Some(entry) = self.entries.get((next as usize).wrapping_sub(1)) {
            if entry.hash == hash && entry.moment == moment && is_same(entry.at) {
                return Some(entry.at);
            }
            next = entry.earlier;
        }
        None
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, moment: u32, at: Value) {
        if self.entries.len() * 2 >= self.buckets.len() {
            self.grow();
        }
        self.entries.push(Entry { hash, moment, at, earlier: 0 });
        self.link(self.entries.len() - 1);
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![0; (self.buckets.len() * 4).max(256)];
        (0..self.entries.len()).for_each(|index| self.link(index));
    }

    #[inline]
    fn link(&mut self, index: usize) {
        let bucket = self.entries[index].hash as usize & (self.buckets.len() - 1);
        self.entries[index].earlier = std::mem::replace(&mut self.buckets[bucket], index as u32 + 1);
    }

    pub fn truncate(&mut self, length: usize) {
        let mask = self.buckets.len().wrapping_sub(1);
        for entry in self.entries.drain(length..).rev() {
            self.buckets[entry.hash as usize & mask] = entry.earlier;
        }
    }
}
