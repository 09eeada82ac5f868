//! What is said about an instruction: its decorations, its name and its place in the source.

use glissa_spirv::{Decoration, Op};

use super::{Module, Value};

/// A list of instructions of the input that annotate one id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Annotations(pub u32);

impl Annotations {
    pub const NONE: Annotations = Annotations(0);
}

/// A value's decorations, which are part of its identity: the common ones as bits, and the rest as a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(pub u32);

impl Marks {
    pub const NONE: Marks = Marks(0);
    pub const RELAXED: Marks = Marks(1);
    pub const NON_UNIFORM: Marks = Marks(2);
    pub const NO_CONTRACTION: Marks = Marks(4);
    /// Not a decoration. An instruction is volatile; a variable stands for a phi of the input.
    pub const PINNED: Marks = Marks(8);
    const NO_SIGNED_WRAP: Marks = Marks(16);
    const NO_UNSIGNED_WRAP: Marks = Marks(32);
    /// The promises that the result does not overflow. They hold for these operands, in this place, only.
    pub const NO_WRAP: Marks = Marks(16 | 32);
    const BITS: u32 = 6;

    pub const DECORATIONS: [(Marks, u32); 5] = [
        (Marks::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
        (Marks::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
        (Marks::RELAXED, Decoration::RelaxedPrecision),
        (Marks::NON_UNIFORM, Decoration::NonUniform),
        (Marks::NO_CONTRACTION, Decoration::NoContraction),
    ];

    pub fn has(self, mark: Marks) -> bool {
        self.0 & mark.0 != 0
    }

    pub fn with(self, mark: Marks) -> Marks {
        Marks(self.0 | mark.0)
    }

    pub fn without(self, mark: Marks) -> Marks {
        Marks(self.0 & !mark.0)
    }

    /// Whether the instruction is harmless on operands that the program did not give it.
    pub fn allows_any_operands(self) -> bool {
        !self.has(Marks::NO_WRAP) && !self.has_others()
    }

    /// Those that also hold for a copy of the value.
    pub fn of_copy(self) -> Marks {
        Marks(self.0 & (Marks::RELAXED.0 | Marks::NON_UNIFORM.0))
    }

    /// Whether a rule may take the instruction apart, and use its operands in its place.
    pub fn is_plain(self) -> bool {
        self.0 & !Marks::RELAXED.0 == 0
    }

    pub fn others(self) -> Annotations {
        Annotations(self.0 >> Marks::BITS)
    }

    pub fn has_others(self) -> bool {
        self.others() != Annotations::NONE
    }

    pub fn with_others(self, others: Annotations) -> Marks {
        Marks(self.0 & ((1 << Marks::BITS) - 1) | others.0 << Marks::BITS)
    }
}

/// These only promise something, or are there for tools. Any other decoration, known or not, keeps its target in place.
const DROPPABLE: [u32; 15] = [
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

/// Debug information. The line and the scope are globals that hold the `OpLine`, `DebugLine` or `DebugScope` to write.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Note {
    pub line: Value,
    pub scope: Value,
    pub names: Annotations,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoteId(u32);

impl NoteId {
    pub const NONE: NoteId = NoteId(0);
}

/// The lists and the notes of a module. The first of each is empty.
pub struct Store {
    /// Where an instruction starts in the input, and the rest of the list.
    links: Vec<(u32, Annotations)>,
    notes: Vec<Note>,
}

impl Default for Store {
    fn default() -> Store {
        Store { links: vec![(0, Annotations::NONE)], notes: vec![Note::default()] }
    }
}

impl<'a> Module<'a> {
    pub fn annotate(&mut self, list: Annotations, offset: usize) -> Annotations {
        self.store.links.push((offset as u32, list));
        Annotations(self.store.links.len() as u32 - 1)
    }

    /// Each one's opcode and its operands after the target, last first.
    pub fn annotations(&self, mut list: Annotations) -> impl Iterator<Item = (Op, &'a [u32])> {
        std::iter::from_fn(move || {
            let (offset, rest) = self.store.links[list.0 as usize];
            list = rest;
            (offset != 0).then(|| self.input_at(offset as usize)).map(|(op, operands)| (op, &operands[1..]))
        })
    }

    /// The decorations of a global and of its members, each with its parameters.
    pub fn decorations(&self, global: Value) -> impl Iterator<Item = &'a [u32]> {
        self.annotations(self.global(global).0.marks.others()).map(|(op, operands)| match op {
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => &operands[1..],
            _ => operands,
        })
    }

    /// Whether a variable, a parameter, a function or a call may go away with all its decorations.
    #[inline]
    pub fn may_vanish(&self, marks: Marks) -> bool {
        !marks.has_others() || self.annotations(marks.others()).all(|(_, words)| DROPPABLE.contains(&words[0]))
    }

    pub fn is_decorated(&self, global: Value, decoration: u32) -> bool {
        self.decorations(global).any(|words| words.first() == Some(&decoration))
    }

    pub fn note(&self, id: NoteId) -> Note {
        self.store.notes[id.0 as usize]
    }

    pub fn add_note(&mut self, note: Note) -> NoteId {
        if note == Note::default() {
            return NoteId::NONE;
        }
        self.store.notes.push(note);
        NoteId(self.store.notes.len() as u32 - 1)
    }
}
