//! Looks up the name and the operands of an opcode or an enumerant.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    ValueEnum,
    BitEnum,
    Id,
    Literal,
    Composite,
}

/// How often an operand occurs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    /// Any number, to the end of the instruction.
    Many,
}

macro_rules! kinds {
    ($($name:ident,)*) => {
        /// An operand kind or an instruction set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($name,)* }
        const ALL_KINDS: &[Kind] = &[$(Kind::$name,)*];
    };
}

// KINDS: a category and a range of ENTRIES. ENTRIES: a number, and where its name and operands start; they end
// where the next entry's start. OPERANDS: a kind, and its count in the high byte. ALIASED: the entry for each name in
// ALIASES.
include!("generated/tables.rs");

/// An instruction or an enumerant.
#[derive(Clone, Copy)]
pub struct Entry(pub(crate) usize);

impl Kind {
    pub const fn category(self) -> Category {
        KINDS[self as usize].0
    }

    pub fn entry(self, number: u32) -> Option<Entry> {
        let (_, first, count) = KINDS[self as usize];
        let entries = &ENTRIES[first.into()..][..count.into()];
        // Most kinds start by counting from zero.
        let index = match entries.get(number as usize) {
            Some(entry) if entry.0 == number => number as usize,
            _ => entries.binary_search_by_key(&number, |entry| entry.0).ok()?,
        };
        Some(Entry(usize::from(first) + index))
    }

    /// The name of an enumerant, or those of a mask's bits with `|` between them. One that is not known is a number.
    pub(crate) fn spell(self, word: u32) -> String {
        let name = |word: u32| self.entry(word).map_or_else(|| word.to_string(), |entry| entry.name().into());
        if self.category() == Category::BitEnum && word != 0 {
            crate::bits(word).map(name).collect::<Vec<_>>().join("|")
        } else {
            name(word)
        }
    }

    /// The entry that has this name, or had it in an extension.
    pub fn named(self, name: &str) -> Option<Entry> {
        let (_, first, count) = KINDS[self as usize];
        let range = first..first + count;
        if let Some(entry) = range.clone().map(|index| Entry(index.into())).find(|entry| entry.name() == name) {
            return Some(entry);
        }
        let mut aliases = ALIASES.split(',').zip(ALIASED);
        let (_, index) = aliases.find(|(alias, index)| range.contains(index) && *alias == name)?;
        Some(Entry(index.into()))
    }

    /// The instruction set that `OpExtInstImport` names.
    pub fn of_import(name: &str) -> Option<Kind> {
        Some(match name {
            "GLSL.std.450" => Kind::Glsl,
            "NonSemantic.DebugPrintf" => Kind::DebugPrintf,
            "NonSemantic.DebugBreak" => Kind::DebugBreak,
            "SPV_AMD_gcn_shader" => Kind::AmdGcn,
            "SPV_AMD_shader_ballot" => Kind::AmdBallot,
            "SPV_AMD_shader_explicit_vertex_parameter" => Kind::AmdVertexParameter,
            "SPV_AMD_shader_trinary_minmax" => Kind::AmdTrinary,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Kind::DebugInfo,
            _ => return None,
        })
    }
}

impl crate::Op {
    /// Its name without the `Op`, if the grammar has it.
    pub fn name(self) -> Option<&'static str> {
        Kind::Op.entry(self.0.into()).map(Entry::name)
    }
}

impl Entry {
    pub fn name(self) -> &'static str {
        let (_, start, _) = ENTRIES[self.0];
        let (_, end, _) = ENTRIES[self.0 + 1];
        &NAMES[start.into()..end.into()]
    }

    pub const fn number(self) -> u32 {
        ENTRIES[self.0].0
    }

    /// Where its operands lie in `OPERANDS`.
    const fn operand_range(self) -> Range<usize> {
        let (_, _, start) = ENTRIES[self.0];
        let (_, _, end) = ENTRIES[self.0 + 1];
        start as usize..end as usize
    }

    /// Those of an instruction start with its result type and its result, if it has them.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = (Kind, Count)> {
        OPERANDS[self.operand_range()].iter().map(|&operand| unpacked(operand))
    }

    /// The operands without the result type and the result.
    pub fn operands_after_result(self) -> impl DoubleEndedIterator<Item = (Kind, Count)> {
        self.operands().filter(|(kind, _)| !matches!(kind, Kind::IdResult | Kind::IdResultType))
    }

    /// As `operands().nth(index)`, for tables that are built at compile time.
    pub const fn operand(self, index: usize) -> Option<(Kind, Count)> {
        let Range { start, end } = self.operand_range();
        if start + index < end { Some(unpacked(OPERANDS[start + index])) } else { None }
    }

    /// The instruction at an index, in the order of the opcodes.
    pub const fn opcode(index: usize) -> Entry {
        Entry(KINDS[Kind::Op as usize].1 as usize + index)
    }
}

const fn unpacked(operand: u16) -> (Kind, Count) {
    const COUNTS: [Count; 3] = [Count::One, Count::Optional, Count::Many];
    let [kind, count] = operand.to_le_bytes();
    (ALL_KINDS[kind as usize], COUNTS[count as usize])
}
