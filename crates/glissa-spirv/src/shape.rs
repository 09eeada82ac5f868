//! Which words of an instruction are ids, quickly enough to ask for every instruction of a module.

use crate::Op;
use crate::grammar::{Category, Count, Entry, Kind};
use crate::reader::bits;

/// What the grammar says of an opcode's operands. They are counted from after the result.
#[derive(Clone, Copy)]
pub struct Shape {
    pub has_type: bool,
    pub has_result: bool,
    fewest: u8,
    /// How many leading operands are one word each, whatever their values. `ALL` if the last of them repeats.
    plain: u8,
    literals: Literals,
    /// Whether an enumerant is among the plain operands.
    has_enumerant: bool,
}

/// A bit for each operand that is not an id. The last bit stands for all later operands too.
pub type Literals = u16;

/// Why operands do not fit the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    TooFew,
    /// They may follow a later grammar.
    Unknown,
}

const ALL: u8 = u8::MAX;
const LAST_BIT: usize = Literals::BITS as usize - 1;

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
        let mut shape =
            Shape { has_type: false, has_result: false, fewest: 0, plain: 0, literals: 0, has_enumerant: false };
        let mut index = 0;
        let mut is_plain = true;
        while let Some((kind, count)) = entry.operand(index) {
            index += 1;
            match kind {
                Kind::IdResultType => shape.has_type = true,
                Kind::IdResult => shape.has_result = true,
                _ => {
                    shape.fewest += matches!(count, Count::One) as u8;
                    let is_enumerant = matches!(kind, Kind::StorageClass | Kind::GroupOperation);
                    let is_literal = is_enumerant || matches!(kind, Kind::LiteralInteger | Kind::LiteralExtInstInteger);
                    shape.has_enumerant |= is_enumerant;
                    is_plain &= is_literal || matches!(kind.category(), Category::Id);
                    is_plain &= (shape.plain as usize) < LAST_BIT;
                    if is_plain {
                        let repeats = matches!(count, Count::Many);
                        shape.literals |= (is_literal as Literals * if repeats { !0 } else { 1 }) << shape.plain;
                        shape.plain = if repeats { ALL } else { shape.plain + 1 };
                    }
                }
            }
        }
        shape
    }

    /// Which operands are literals, if `count` of them fit the grammar and each is an id or a number.
    #[inline]
    pub fn ids_and_numbers(self, count: usize) -> Option<Literals> {
        let fits = count >= self.fewest.into() && (count <= self.plain.into() || self.plain == ALL);
        (fits && !self.has_enumerant).then_some(self.literals)
    }

    /// Tells the literals among the operands of `op` from the ids. Not for `OpSwitch`, whose literals vary in width.
    #[inline]
    pub fn literals(self, op: Op, operands: &[u32]) -> Result<Literals, Misfit> {
        if operands.len() < self.fewest.into() {
            Err(Misfit::TooFew)
        } else if operands.len() <= self.plain.into() || self.plain == ALL {
            Ok(self.literals)
        } else {
            let mut classifier = Classifier { operands, at: 0, literals: 0 };
            classifier.entry(Kind::Op.entry(op.0.into()).ok_or(Misfit::Unknown)?)?;
            if classifier.at < operands.len() { Err(Misfit::Unknown) } else { Ok(classifier.literals) }
        }
    }
}

/// Goes through the operands of one instruction by the grammar.
struct Classifier<'a> {
    operands: &'a [u32],
    at: usize,
    literals: Literals,
}

impl Classifier<'_> {
    fn entry(&mut self, entry: Entry) -> Result<(), Misfit> {
        for (kind, count) in entry.operands().filter(|row| !matches!(row.0, Kind::IdResult | Kind::IdResultType)) {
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
        let word = self.word(kind.category() != Category::Id)?;
        match (kind, kind.category()) {
            (Kind::LiteralString, _) => {
                let mut last = word;
                while last >> 24 != 0 {
                    last = self.word(true)?;
                }
            }
            (Kind::LiteralContextDependentNumber, _) => {
                while self.at < self.operands.len() {
                    self.word(true)?;
                }
            }
            (Kind::LiteralSpecConstantOpInteger, _) if word != Op::SpecConstantOp.0.into() => {
                self.entry(Kind::Op.entry(word).ok_or(Misfit::Unknown)?)?;
            }
            (_, Category::ValueEnum) => kind.entry(word).map_or(Ok(()), |entry| self.entry(entry))?,
            (_, Category::BitEnum) => {
                bits(word).try_for_each(|bit| self.entry(kind.entry(bit).ok_or(Misfit::Unknown)?))?;
            }
            (_, Category::Composite) => return Err(Misfit::Unknown),
            _ => {}
        }
        Ok(())
    }

    fn word(&mut self, is_literal: bool) -> Result<u32, Misfit> {
        let word = *self.operands.get(self.at).ok_or(Misfit::TooFew)?;
        if self.at <= LAST_BIT {
            self.literals |= Literals::from(is_literal) << self.at;
        } else if is_literal != (self.literals >> LAST_BIT != 0) {
            return Err(Misfit::Unknown);
        }
        self.at += 1;
        Ok(word)
    }
}
