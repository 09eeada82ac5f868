//! Decorations that change no value here, but do on a GPU. An operation must not come to lack or have one where the
//! first module always ran it, on the same operands, the other way.

use std::collections::BTreeMap;
use std::ops::Range;

use glissa_spirv::{Decoration, Id, Instruction, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inputs::{hash, mix};
use crate::machine::Machine;
use crate::pointers::Pointer;
use crate::scalar::Format;

pub struct Mark {
    pub decoration: u32,
    harm: Harm,
    message: &'static str,
}

/// Which change of a decoration does harm.
#[derive(Clone, Copy)]
enum Harm {
    Losing,
    Gaining,
}

pub const MARKS: [Mark; 4] = [
    Mark { decoration: Decoration::NonUniform, harm: Harm::Losing, message: "has lost NonUniform" },
    Mark { decoration: Decoration::NoContraction, harm: Harm::Losing, message: "has lost NoContraction" },
    Mark { decoration: Decoration::FPFastMathMode, harm: Harm::Losing, message: "has lost FPFastMathMode" },
    Mark { decoration: Decoration::RelaxedPrecision, harm: Harm::Gaining, message: "has gained RelaxedPrecision" },
];
/// The rows of [`MARKS`] that are about the use of a descriptor, and those that are about arithmetic.
const OF_RESOURCES: Range<usize> = 0..1;
const OF_ARITHMETIC: Range<usize> = 1..MARKS.len();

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
            let was_always_harmless = before.operations.get(&(row, key)) == Some(&false);
            *self.0.entry((row, id)).or_default() += if was_always_harmless { 1 } else { -1 };
        }
    }

    pub fn difference(&self) -> Option<String> {
        let (&(row, id), _) = self.0.iter().find(|(_, lead)| **lead > 1)?;
        Some(format!("%{id} of the second module {}", MARKS[row].message))
    }
}

impl Machine<'_> {
    pub fn note_marks(&mut self, instruction: &Instruction) {
        let Some((rows, id, key)) = self.marked_operation(instruction) else { return };
        // `x - -y` may become `x + y`.
        let op = if instruction.op == Op::FSub { Op::FAdd } else { instruction.op };
        let key = mix(key, op.0.into());
        for row in rows {
            let is_marked = self.program.has(id, MARKS[row].decoration);
            let is_harmful = match MARKS[row].harm {
                Harm::Losing => !is_marked,
                Harm::Gaining => is_marked,
            };
            *self.trace.marks.operations.entry((row, key)).or_default() |= is_harmful;
            if is_harmful {
                self.trace.marks.harmful.insert((row, key, id));
            }
        }
    }

    /// The rows that matter to an instruction, the id that would have their decorations, and a hash of the operands.
    fn marked_operation(&self, instruction: &Instruction) -> Option<(Range<usize>, Id, u64)> {
        let is_access = |name: &str| name.starts_with("Image") || name.starts_with("Atomic");
        match (instruction.op, instruction.operands) {
            (
                Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Dot | Op::VectorTimesScalar | Op::MatrixTimesVector,
                &[left, right],
            ) => Some((OF_ARITHMETIC, instruction.id, self.hashed(left)?.wrapping_add(self.hashed(right)?))),
            // What counts is the use of a descriptor, and not its load.
            (Op::Load, _) if self.types[instruction.ty].format == Format::Handle => None,
            (Op::Image | Op::ImageTexelPointer | Op::ImageSparseTexelsResident, _) => None,
            (op, &[resource, ..]) if matches!(op, Op::Load | Op::Store) || op.name().is_some_and(is_access) => {
                Some((OF_RESOURCES, resource, self.resource_key(resource)?))
            }
            _ => None,
        }
    }

    /// A hash of a handle, or of a pointer into an array of descriptors.
    fn resource_key(&self, resource: Id) -> Option<u64> {
        if self.format_of(resource) != Format::Address {
            return self.hashed(resource);
        }
        let pointer = Pointer::of(self.scalar(resource).ok()?)?;
        if pointer.is_in_descriptor_array { Some(self.key(pointer)) } else { None }
    }

    /// A hash of a value without its signs, since a negation may move from one operation to another.
    fn hashed(&self, id: Id) -> Option<u64> {
        // The sign is shifted out at the top.
        let unsigned = |bits: u64| bits << (65 - self.format_of(id).width().max(2));
        let bits: Option<Vec<u64>> = self.value(id).ok()?.iter().map(|scalar| scalar.bits().map(unsigned)).collect();
        bits.map(hash)
    }
}
