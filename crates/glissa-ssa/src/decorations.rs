//! The decorations of a result. They are part of its identity: two instructions that differ in them are not merged.

use std::ops::Range;

use glissa_spirv::enumerants::Decoration;
use smallvec::SmallVec;

use crate::{Module, Text, Value};

/// A set of decorations. Those that passes know how to keep are flags. The *others* are a list in the module, and an
/// instruction that has any is not rewritten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decorations(u32);

/// The bits above these are the index of the list of others.
const FLAG_BITS: u32 = 6;

impl Decorations {
    pub const NONE: Decorations = Decorations(0);
    pub const RELAXED: Decorations = Decorations(1);
    pub const NON_UNIFORM: Decorations = Decorations(2);
    pub const NO_CONTRACTION: Decorations = Decorations(4);
    const NO_SIGNED_WRAP: Decorations = Decorations(8);
    const NO_UNSIGNED_WRAP: Decorations = Decorations(16);
    /// The promises that the result does not overflow. They hold only for these operands, in this place.
    pub const NO_WRAP: Decorations = Decorations::NO_SIGNED_WRAP.with(Decorations::NO_UNSIGNED_WRAP);
    /// A read of memory that others may write at any time. It stays even if its result is unused. This is a finding
    /// about the instruction, and is not written to the module.
    pub const VOLATILE: Decorations = Decorations(32);

    /// The flags that are written, in that order.
    pub(crate) const FLAGS: [(Decorations, Decoration); 5] = [
        (Decorations::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
        (Decorations::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
        (Decorations::RELAXED, Decoration::RelaxedPrecision),
        (Decorations::NON_UNIFORM, Decoration::NonUniform),
        (Decorations::NO_CONTRACTION, Decoration::NoContraction),
    ];

    /// Whether it has any of the flags.
    #[inline]
    pub fn has(self, flags: Decorations) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline]
    pub const fn with(self, flags: Decorations) -> Decorations {
        Decorations(self.0 | flags.0)
    }

    #[inline]
    pub fn without(self, flags: Decorations) -> Decorations {
        Decorations(self.0 & !flags.0)
    }

    /// Those of the flags that it has, and nothing else.
    #[inline]
    pub fn only(self, flags: Decorations) -> Decorations {
        Decorations(self.0 & flags.0)
    }

    /// Those that also hold for a copy of the value.
    #[inline]
    pub fn of_copy(self) -> Decorations {
        self.only(Decorations::RELAXED.with(Decorations::NON_UNIFORM))
    }

    /// Whether a rewrite may look through the instruction, and use its operands in its place.
    #[inline]
    pub fn are_plain(self) -> bool {
        self.without(Decorations::RELAXED) == Decorations::NONE
    }

    /// Whether the instruction is harmless on operands that the program did not give it.
    #[inline]
    pub fn allow_any_operands(self) -> bool {
        !self.has(Decorations::NO_WRAP) && !self.has_others()
    }

    #[inline]
    pub fn has_others(self) -> bool {
        self.list() != 0
    }

    /// Its own flags, with the decorations of `other` that are not flags.
    pub fn with_others_of(self, other: Decorations) -> Decorations {
        self.with_list(other.list())
    }

    fn list(self) -> usize {
        (self.0 >> FLAG_BITS) as usize
    }

    fn with_list(self, list: usize) -> Decorations {
        Decorations(self.0 & ((1 << FLAG_BITS) - 1) | (list as u32) << FLAG_BITS)
    }
}

/// One decoration that is not a flag.
#[derive(Clone, Debug)]
pub struct Decorated {
    pub decoration: Decoration,
    /// The member of a structure that it is for.
    pub member: Option<u32>,
    pub operands: DecorationOperands,
}

#[derive(Clone, Debug)]
pub enum DecorationOperands {
    Literals(SmallVec<[u32; 4]>),
    /// Those of `OpDecorateString`.
    Text(Text),
    /// Those of `OpDecorateId`.
    Values(Vec<Value>),
}

impl Decorated {
    /// Its first operand, if that is a literal.
    pub fn literal(&self) -> Option<u32> {
        match &self.operands {
            DecorationOperands::Literals(literals) => literals.first().copied(),
            _ => None,
        }
    }
}

/// The lists of a module.
#[derive(Default)]
pub(crate) struct DecorationLists {
    pub entries: Vec<Decorated>,
    /// Ranges of `entries`. List number 1 is the first, as 0 is the empty list.
    lists: Vec<Range<u32>>,
}

impl DecorationLists {
    /// Adds to some flags the entries from `first` on.
    pub fn finish_list(&mut self, flags: Decorations, first: usize) -> Decorations {
        if first == self.entries.len() {
            return flags;
        }
        self.lists.push(first as u32..self.entries.len() as u32);
        flags.with_list(self.lists.len())
    }
}

/// These only promise something, or are there for tools. Any other decoration, known or not, keeps its target in place.
const DROPPABLE: [Decoration; 15] = [
    Decoration::Aliased,
    Decoration::AliasedPointer,
    Decoration::Alignment,
    Decoration::AlignmentId,
    Decoration::LinkageAttributes,
    Decoration::MaxByteOffset,
    Decoration::MaxByteOffsetId,
    Decoration::NonReadable,
    Decoration::NonWritable,
    Decoration::Restrict,
    Decoration::RestrictPointer,
    Decoration::Uniform,
    Decoration::UniformId,
    Decoration::UserSemantic,
    Decoration::UserTypeGOOGLE,
];

impl Module {
    /// The decorations of a set that are not flags, in the input's order.
    pub fn others(&self, decorations: Decorations) -> &[Decorated] {
        let Some(index) = decorations.list().checked_sub(1) else { return &[] };
        let range = &self.decoration_lists.lists[index];
        &self.decoration_lists.entries[range.start as usize..range.end as usize]
    }

    /// The decorations of a global and of its members, apart from the flags.
    pub fn decorations_of(&self, global: impl Into<Value>) -> &[Decorated] {
        self.others(self.declared(global).decorations)
    }

    /// Whether a global or one of its members has a decoration that is not a flag.
    pub fn is_decorated(&self, global: impl Into<Value>, decoration: Decoration) -> bool {
        self.decorations_of(global).iter().any(|it| it.decoration == decoration)
    }

    /// Whether a variable, a parameter, a function or a call may go away with all of these.
    #[inline]
    pub fn are_droppable(&self, decorations: Decorations) -> bool {
        !decorations.has_others() || self.others(decorations).iter().all(|it| DROPPABLE.contains(&it.decoration))
    }
}
