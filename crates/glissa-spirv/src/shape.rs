//! Which words of an instruction are ids, quickly enough to ask for every instruction of a module.

use crate::Op;
use crate::grammar::{Category, Count, Entry, Kind};
use crate::reader::bits;

/// What the grammar says of an opcode's operands. They are counted from after the result.
#[derive(Clone, Copy)]
pub struct Shape {
    pub has_type: bool,
    pub has_result: bool,
    /// How many operands it must have.
    fewest: u8,
    /// How many leading operands are one word each, whatever their values. `ALL` if the last of them repeats.
    plain: u8,
    /// Among the plain operands.
    literals: LiteralPlaces,
    /// Whether an enumerant is among the plain operands.
    has_enumerant: bool,
}

/// The places of the operands that are not ids, as a bit for each. The last bit stands for all later operands too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiteralPlaces(u16);

const LAST_BIT: usize = u16::BITS as usize - 1;

impl LiteralPlaces {
    pub const NONE: LiteralPlaces = LiteralPlaces(0);

    /// The place must have a bit of its own, or be that of the last bit.
    pub const fn with(self, place: usize) -> LiteralPlaces {
        LiteralPlaces(self.0 | 1 << place)
    }

    const fn with_all_from(self, place: usize) -> LiteralPlaces {
        LiteralPlaces(self.0 | u16::MAX << place)
    }

    #[inline]
    pub fn contains(self, place: usize) -> bool {
        self.0 >> place.min(LAST_BIT) & 1 != 0
    }
}

/// Why operands do not fit the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    TooFew,
    /// They may follow a later grammar.
    Unknown,
}

const ALL: u8 = u8::MAX;

/// Nearly every instruction of a module has an opcode below this table's length.
static COMMON: [Option<Shape>; 404] = {
    let mut table = [None; _];
    let mut index = 0;
    while (Entry::opcode(index).number() as usize) < table.len() {
        table[Entry::opcode(index).number() as usize] = Some(Shape::of(Entry::opcode(index)));
        index += 1;
    }
    table
};

impl Op {
    /// `None` for an opcode that the grammar lacks.
    #[inline]
    pub fn shape(self) -> Option<Shape> {
        match COMMON.get(usize::from(self.0)) {
            Some(&shape) => shape,
            None => Kind::Op.entry(self.0.into()).map(Shape::of),
        }
    }
}

impl Shape {
    const fn of(entry: Entry) -> Shape {
        let literals = LiteralPlaces::NONE;
        let mut shape =
            Shape { has_type: false, has_result: false, fewest: 0, plain: 0, literals, has_enumerant: false };
        let mut index = 0;
        // Whether all operands so far have been plain.
        let mut is_plain = true;
        while let Some((kind, count)) = entry.operand(index) {
            index += 1;
            match kind {
                Kind::IdResultType => shape.has_type = true,
                Kind::IdResult => shape.has_result = true,
                _ => {
                    shape.fewest += matches!(count, Count::One) as u8;
                    // No enumerant of these two kinds has parameters.
                    let is_enumerant = matches!(kind, Kind::StorageClass | Kind::GroupOperation);
                    let is_literal = is_enumerant || matches!(kind, Kind::LiteralInteger | Kind::LiteralExtInstInteger);
                    shape.has_enumerant |= is_enumerant;
                    is_plain &= is_literal || matches!(kind.category(), Category::Id);
                    let place = shape.plain as usize;
                    is_plain &= place < LAST_BIT;
                    if !is_plain {
                        continue;
                    }
                    let repeats = matches!(count, Count::Many);
                    if is_literal {
                        shape.literals =
                            if repeats { shape.literals.with_all_from(place) } else { shape.literals.with(place) };
                    }
                    shape.plain = if repeats { ALL } else { shape.plain + 1 };
                }
            }
        }
        shape
    }

    /// Which operands are literals, if `count` of them fit the grammar and each is an id or a number.
    #[inline]
    pub fn ids_and_numbers(self, count: usize) -> Option<LiteralPlaces> {
        let fits = count >= self.fewest.into() && (count <= self.plain.into() || self.plain == ALL);
        (fits && !self.has_enumerant).then_some(self.literals)
    }

    /// Tells the literals among the operands of `op` from the ids. Not for `OpSwitch`, whose literals vary in width.
    #[inline]
    pub fn literals(self, op: Op, operands: &[u32]) -> Result<LiteralPlaces, Misfit> {
        if operands.len() < self.fewest.into() {
            Err(Misfit::TooFew)
        } else if operands.len() <= self.plain.into() || self.plain == ALL {
            Ok(self.literals)
        } else {
            let mut classifier = Classifier { operands, at: 0, literals: LiteralPlaces::NONE };
            classifier.entry(Kind::Op.entry(op.0.into()).ok_or(Misfit::Unknown)?)?;
            if classifier.at < operands.len() { Err(Misfit::Unknown) } else { Ok(classifier.literals) }
        }
    }
}

/// Goes through the operands of one instruction by the grammar.
struct Classifier<'a> {
    operands: &'a [u32],
    at: usize,
    literals: LiteralPlaces,
}

impl Classifier<'_> {
    fn entry(&mut self, entry: Entry) -> Result<(), Misfit> {
        for (kind, count) in entry.operands_after_result() {
            if count == Count::One || self.at < self.operands.len() {
                self.operand(kind)?;
            }
            while count == Count::Many && self.at < self.operands.len() {
                self.operand(kind)?;
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: Kind) -> Result<(), Misfit> {
        let word = self.word(kind)?;
        match (kind, kind.category()) {
            (Kind::LiteralString, _) => {
                // A string is padded with zeros, so its last word ends in one.
                let mut last = word;
                while last >> 24 != 0 {
                    last = self.word(kind)?;
                }
            }
            (Kind::LiteralContextDependentNumber, _) => {
                while self.at < self.operands.len() {
                    self.word(kind)?;
                }
            }
            (Kind::LiteralSpecConstantOpInteger, _) if word != Op::SpecConstantOp.0.into() => {
                self.entry(Kind::Op.entry(word).ok_or(Misfit::Unknown)?)?;
            }
            (_, Category::ValueEnum) => {
                // If an enumerant that is not known has parameters, they are left over at the end.
                if let Some(entry) = kind.entry(word) {
                    self.entry(entry)?;
                }
            }
            (_, Category::BitEnum) => {
                for bit in bits(word) {
                    self.entry(kind.entry(bit).ok_or(Misfit::Unknown)?)?;
                }
            }
            (_, Category::Composite) => return Err(Misfit::Unknown),
            _ => {}
        }
        Ok(())
    }

    /// Takes one word of an operand.
    fn word(&mut self, kind: Kind) -> Result<u32, Misfit> {
        let word = *self.operands.get(self.at).ok_or(Misfit::TooFew)?;
        let is_literal = kind.category() != Category::Id;
        if is_literal && self.at <= LAST_BIT {
            self.literals = self.literals.with(self.at);
        }
        // The last bit cannot stand for both ids and literals.
        if is_literal != self.literals.contains(self.at) {
            return Err(Misfit::Unknown);
        }
        self.at += 1;
        Ok(word)
    }
}
