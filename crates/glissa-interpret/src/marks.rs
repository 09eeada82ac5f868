//! Decorations that change no value here, but do on a GPU. An operation must not come to lack or have one where the
//! first module always ran it, on the same operands, the other way.

use std::collections::BTreeMap;

use glissa_spirv::{Decoration, Id, Instruction, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inputs::{hash, mix};
use crate::machine::Machine;
use crate::pointers::Pointer;
use crate::scalar::Format;

/// Each with whether it is having it that does harm, and what to say.
pub const MARKS: [(u32, bool, &str); 4] = [
    (Decoration::NonUniform, false, "has lost NonUniform"),
    (Decoration::NoContraction, false, "has lost NoContraction"),
    (Decoration::FPFastMathMode, false, "has lost FPFastMathMode"),
    (Decoration::RelaxedPrecision, true, "has gained RelaxedPrecision"),
];

/// What one run did, by a row of [`MARKS`] and a hash of an operation and its operands.
#[derive(Default)]
pub struct Marks {
    /// Whether it was ever run the harmful way.
    operations: FxHashMap<(usize, u64), bool>,
    /// Those that were, each with its id.
    harmful: FxHashSet<(usize, u64, Id)>,
}

/// By a row and an id of the second module: how much more often than not it seemed harmed. An operation that was
/// taken out of a branch may meet the operands of another by chance, but not most of the time.
#[derive(Default)]
pub struct Suspicions(BTreeMap<(usize, Id), i64>);

impl Suspicions {
    pub fn add(&mut self, before: &Marks, after: &Marks) {
        for &(row, key, id) in &after.harmful {
            *self.0.entry((row, id)).or_default() +=
                if before.operations.get(&(row, key)) == Some(&false) { 1 } else { -1 };
        }
    }

    pub fn difference(&self) -> Option<String> {
        let (&(row, id), _) = self.0.iter().find(|(_, lead)| **lead > 1)?;
        Some(format!("%{id} of the second module {}", MARKS[row].2))
    }
}

impl Machine<'_> {
    pub fn note_marks(&mut self, instruction: &Instruction) {
        let is_access = |name: &str| name.starts_with("Image") || name.starts_with("Atomic");
        let (rows, id, key) = match (instruction.op, instruction.operands) {
            (
                Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Dot | Op::VectorTimesScalar | Op::MatrixTimesVector,
                &[left, right],
            ) => (
                1..MARKS.len(),
                instruction.id,
                self.hashed(left).zip(self.hashed(right)).map(|pair| pair.0.wrapping_add(pair.1)),
            ),
            // What counts is the use of a descriptor, and not its load.
            (Op::Load, _) if self.types[instruction.ty].format == Format::Handle => return,
            (Op::Image | Op::ImageTexelPointer | Op::ImageSparseTexelsResident, _) => return,
            (op, &[resource, ..]) if matches!(op, Op::Load | Op::Store) || op.name().is_some_and(is_access) => {
                let key = match self.format_of(resource) {
                    Format::Address => {
                        let pointer = self.scalar(resource).ok().and_then(Pointer::of);
                        pointer.filter(|pointer| pointer.is_in_descriptor_array).map(|pointer| self.key(pointer))
                    }
                    _ => self.hashed(resource),
                };
                (0..1, resource, key)
            }
            _ => return,
        };
        let Some(key) = key else { return };
        let op = if instruction.op == Op::FSub { Op::FAdd } else { instruction.op };
        for row in rows {
            let is_harmful = self.program.has(id, MARKS[row].0) == MARKS[row].1;
            let key = mix(key, op.0.into());
            *self.trace.marks.operations.entry((row, key)).or_default() |= is_harmful;
            self.trace.marks.harmful.extend(is_harmful.then_some((row, key, id)));
        }
    }

    /// Without signs, as `x - -y` may become `x + y`.
    fn hashed(&self, id: Id) -> Option<u64> {
        let unsigned = |bits: u64| bits << (65 - self.format_of(id).width().max(2));
        let bits: Option<Vec<u64>> = self.value(id).ok()?.iter().map(|scalar| scalar.bits().map(unsigned)).collect();
        bits.map(hash)
    }
}
