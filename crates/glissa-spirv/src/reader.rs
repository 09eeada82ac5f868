//! Splits a binary module into instructions, and an instruction into typed operands.

use std::fmt;

use crate::grammar::{Category, Count, Entry, Kind};
use crate::{Header, Id, LiteralPlaces, MAGIC, Op};

/// Why a binary is not a SPIR-V module, or cannot be printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// Where the damage is, in words from the start.
    pub offset: usize,
    pub problem: &'static str,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at word {}", self.problem, self.offset)
    }
}

impl std::error::Error for ReadError {}

/// The most bytes of a listing or of assembly. Indentation and names can make them far larger than their module.
const LONGEST_TEXT: usize = 256 << 20;

/// Ends the printing of a module whose text has grown too long by `instruction`.
pub(crate) fn check_text_length(text: &str, instruction: &Instruction) -> Result<(), ReadError> {
    if text.len() > LONGEST_TEXT {
        return Err(ReadError { offset: instruction.offset, problem: "the module's text passes the limit of 256 MiB" });
    }
    Ok(())
}

/// The words of a module file of either byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, ReadError> {
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() {
        return Err(ReadError { offset: words.len(), problem: "the file ends inside a word" });
    }
    let big_endian = bytes.starts_with(&MAGIC.to_be_bytes());
    Ok(words.iter().map(|&word| if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) }).collect())
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub op: Op,
    /// The result type, or zero.
    pub ty: Id,
    /// The result, or zero.
    pub id: Id,
    /// What follows the result.
    pub operands: &'a [u32],
    /// Where the instruction starts in the words that were split.
    pub offset: usize,
    /// In words, with the first.
    pub length: usize,
}

impl<'a> Instruction<'a> {
    /// `words` are all those of one instruction. A result or a result type that it lacks is zero.
    #[inline]
    pub(crate) fn of(words: &'a [u32], offset: usize) -> Instruction<'a> {
        let op = Op(words[0] as u16);
        let mut instruction = Instruction { op, ty: 0, id: 0, operands: &words[1..], offset, length: words.len() };
        if let Some(shape) = op.shape() {
            if shape.has_type {
                instruction.ty = instruction.operands.split_off_first().copied().unwrap_or(0);
            }
            if shape.has_result {
                instruction.id = instruction.operands.split_off_first().copied().unwrap_or(0);
            }
        }
        instruction
    }

    /// The offset of the next instruction.
    pub fn end(&self) -> usize {
        self.offset + self.length
    }
}

/// The instructions of a run of words. It ends at the first whose length is zero or passes the end.
#[derive(Clone)]
pub struct Instructions<'a> {
    words: &'a [u32],
    offset: usize,
}

impl<'a> Instructions<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        Instructions::starting_at(words, 0)
    }

    /// Those of a whole module, after its header.
    pub fn of_module(words: &'a [u32]) -> Self {
        Instructions::starting_at(words, Header::WORDS)
    }

    pub(crate) fn starting_at(words: &'a [u32], offset: usize) -> Self {
        Instructions { words, offset }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Instruction<'a>> {
        let length = (*self.words.get(self.offset)? >> 16) as usize;
        let words = self.words.get(self.offset..self.offset + length)?;
        if words.is_empty() {
            return None;
        }
        let instruction = Instruction::of(words, self.offset);
        self.offset += length;
        Some(instruction)
    }
}

/// Checks a module's header and the framing of its instructions.
pub(crate) fn read(words: &[u32]) -> Result<(Header, Vec<Instruction<'_>>), ReadError> {
    let header = Header::of(words)?;
    let mut reader = Instructions::of_module(words);
    let instructions: Vec<_> = reader.by_ref().collect();
    let lacks_result = |instruction: &&Instruction| match instruction.op.shape() {
        Some(shape) => instruction.length <= usize::from(shape.has_type) + usize::from(shape.has_result),
        None => false,
    };
    // The reader has stopped early if a length is zero, or passes the end.
    let end = instructions.iter().find(lacks_result).map_or(reader.offset, |instruction| instruction.offset);
    if end < words.len() {
        return Err(ReadError { offset: end, problem: "an instruction has the wrong length" });
    }
    // Zero stands for no id, and is allowed under any bound.
    let bound = header.bound.max(1);
    match instructions.iter().find(|instruction| instruction.id >= bound || instruction.ty >= bound) {
        Some(stray) => Err(ReadError { offset: stray.offset, problem: "an id is past the header's bound" }),
        None => Ok((header, instructions)),
    }
}

pub(crate) enum Operand<'a> {
    Id(Id),
    Number(u32),
    /// The value of a constant or a `case`, as wide as its type.
    Typed(&'a [u32]),
    Text(String),
    Enumerant(Kind, u32),
    Mask(Kind, u32),
    /// The number of an extended instruction.
    Extended(u32),
}

impl<'a> Instruction<'a> {
    /// The operands by the grammar. The cases of an `OpSwitch` are taken to have 32 bits.
    pub(crate) fn decode(&self) -> Vec<Operand<'a>> {
        self.decode_with(1)
    }

    /// `case_width` is the number of words in each `case` value of an `OpSwitch`.
    pub(crate) fn decode_with(&self, case_width: usize) -> Vec<Operand<'a>> {
        let mut decoder = Decoder { words: self.operands, case_width, out: Vec::new() };
        if let Some(entry) = Kind::Op.entry(self.op.0.into()) {
            decoder.operands(entry);
        }
        // The parameters of an enumerant that the grammar does not list are kept, as numbers.
        decoder.out.extend(decoder.words.iter().map(|&word| Operand::Number(word)));
        decoder.out
    }

    /// The operands that are ids, up to the first that is not.
    pub fn leading_ids(&self) -> &'a [Id] {
        if self.op.shape().and_then(|shape| shape.ids_and_numbers(self.operands.len())) == Some(LiteralPlaces::NONE) {
            return self.operands;
        }
        let Some(entry) = Kind::Op.entry(self.op.0.into()) else { return &[] };
        let mut count = 0;
        for (kind, often) in entry.operands_after_result() {
            match kind.category() {
                Category::Id if often == Count::Many => return self.operands,
                Category::Id => count += 1,
                _ => break,
            }
        }
        &self.operands[..count.min(self.operands.len())]
    }

    /// The places in `operands` that hold ids. The cases of an `OpSwitch` are taken to have 32 bits.
    pub fn id_places(&self) -> Vec<usize> {
        let mut places = Vec::new();
        let mut place = 0;
        for operand in self.decode() {
            if matches!(operand, Operand::Id(_)) {
                places.push(place);
            }
            place += match operand {
                Operand::Typed(words) => words.len(),
                Operand::Text(_) => string_length(&self.operands[place..]),
                _ => 1,
            };
        }
        places
    }

    /// The string that starts at an operand.
    pub fn text(&self, operand: usize) -> String {
        text(self.operands.get(operand..).unwrap_or_default())
    }
}

/// The bytes of the string operand at the start of some words.
pub fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

/// How many of the words belong to the string operand at their start.
pub fn string_length(words: &[u32]) -> usize {
    (string_bytes(words).count() / 4 + 1).min(words.len())
}

/// Whether the string operand at the start of some words begins with a text.
pub fn string_starts_with(words: &[u32], prefix: &str) -> bool {
    string_bytes(words).take(prefix.len()).eq(prefix.bytes())
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> = string_bytes(words).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

struct Decoder<'a> {
    words: &'a [u32],
    case_width: usize,
    out: Vec<Operand<'a>>,
}

impl<'a> Decoder<'a> {
    fn operands(&mut self, entry: Entry) {
        for (kind, count) in entry.operands_after_result() {
            self.operand(kind);
            while count == Count::Many && !self.words.is_empty() {
                self.operand(kind);
            }
        }
    }

    fn take(&mut self, count: usize) -> &'a [u32] {
        let (taken, rest) = self.words.split_at(count.min(self.words.len()));
        self.words = rest;
        taken
    }

    fn operand(&mut self, kind: Kind) {
        let Some(&word) = self.words.first() else { return };
        let (operand, length) = match (kind, kind.category()) {
            (Kind::PairIdRefIdRef, _) => {
                self.operand(Kind::IdRef);
                return self.operand(Kind::IdRef);
            }
            (Kind::PairIdRefLiteralInteger, _) => {
                self.operand(Kind::IdRef);
                return self.operand(Kind::LiteralInteger);
            }
            (Kind::PairLiteralIntegerIdRef, _) => {
                let value = self.take(self.case_width);
                self.out.push(Operand::Typed(value));
                return self.operand(Kind::IdRef);
            }
            (Kind::LiteralString, _) => (Operand::Text(text(self.words)), string_length(self.words)),
            (Kind::LiteralContextDependentNumber, _) => (Operand::Typed(self.words), self.words.len()),
            (Kind::LiteralExtInstInteger, _) => (Operand::Extended(word), 1),
            // An `OpSpecConstantOp` that names itself could nest as deep as it is long.
            (Kind::LiteralSpecConstantOpInteger, _) if word != Op::SpecConstantOp.0.into() => {
                (Operand::Enumerant(Kind::Op, word), 1)
            }
            (_, Category::Id) => (Operand::Id(word), 1),
            (_, Category::ValueEnum) => (Operand::Enumerant(kind, word), 1),
            (_, Category::BitEnum) => (Operand::Mask(kind, word), 1),
            (_, Category::Literal | Category::Composite) => (Operand::Number(word), 1),
        };
        self.take(length);
        let parameters: Vec<Entry> = match operand {
            Operand::Enumerant(kind, value) => kind.entry(value).into_iter().collect(),
            Operand::Mask(kind, mask) => bits(mask).filter_map(|bit| kind.entry(bit)).collect(),
            _ => Vec::new(),
        };
        self.out.push(operand);
        for entry in parameters {
            self.operands(entry);
        }
    }
}

/// The set bits of a mask, lowest first.
pub fn bits(mask: u32) -> impl Iterator<Item = u32> {
    (0..32).map(|shift| 1 << shift).filter(move |bit| mask & bit != 0)
}
