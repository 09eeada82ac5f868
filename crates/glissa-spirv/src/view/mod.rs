//! A module, indexed once: the definition and the annotations of each id, the functions and their blocks.
//!
//! The view borrows the words and changes nothing. It takes any module whose instructions can be told apart. What else
//! is wrong with a module's form is listed in [`View::flaws`], and each user decides what to do about it.

mod annotations;
mod index;

use std::ops::Range;

pub use self::annotations::{Annotation, Says};
use crate::{Header, Id, Instruction, Instructions, Op, ReadError};

pub struct View<'a> {
    words: &'a [u32],
    header: Header,
    /// By id.
    ids: Vec<IdEntry>,
    /// The nodes of the lists that [`IdEntry::last_annotation`] starts.
    annotations: Vec<AnnotationLink>,
    functions: Vec<Function>,
    /// Those of all functions, in the module's order.
    blocks: Vec<Block>,
    flaws: Vec<Flaw>,
}

/// No instruction starts at offset zero, and the first link is unused. So zero means none, and a fresh table is empty.
#[derive(Clone, Copy, Default)]
struct IdEntry {
    /// The offset of the instruction that defines it.
    definition: u32,
    last_annotation: u32,
}

#[derive(Clone, Copy, Default)]
struct AnnotationLink {
    offset: u32,
    previous: u32,
}

/// All offsets count words from the start of the module.
#[derive(Clone, Debug)]
pub struct Function {
    /// From its `OpFunction` to the end of its `OpFunctionEnd`.
    pub words: Range<usize>,
    /// What lies between its `OpFunction` and its first block: parameters, and perhaps lines.
    pub parameters: Range<usize>,
    /// How many instructions it has, to reserve room by.
    pub instructions: usize,
    blocks: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// The offset of its `OpLabel`.
    pub label: usize,
    /// The offset of its `OpSelectionMerge` or `OpLoopMerge`.
    pub merge: Option<usize>,
    /// The offset of its last instruction.
    pub terminator: usize,
    pub phis: u32,
}

/// Something that is wrong with a module's form, or that cannot be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub offset: usize,
    pub kind: FlawKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    BoundOutOfRange,
    /// It may be of a later grammar. It may define an id or end a block, so the flaws that follow it may be none.
    UnknownOpcode,
    MissingOperand,
    IdOutOfRange,
    DefinedTwice,
    NoTerminator,
    OutsideBlock,
    OutsideFunction,
    MisplacedParameter,
    NoFunctionEnd,
}

impl From<Flaw> for ReadError {
    fn from(flaw: Flaw) -> ReadError {
        let problem = match flaw.kind {
            FlawKind::BoundOutOfRange => "the bound on ids is not between 1 and 4,194,303",
            FlawKind::UnknownOpcode => "an opcode is not in the grammar",
            FlawKind::MissingOperand => "an instruction lacks an operand",
            FlawKind::IdOutOfRange => "an id is zero or past the header's bound",
            FlawKind::DefinedTwice => "an id is defined twice",
            FlawKind::NoTerminator => "a block has no terminator",
            FlawKind::OutsideBlock => "an instruction is outside any block",
            FlawKind::OutsideFunction => "an instruction is outside any function",
            FlawKind::MisplacedParameter => "a parameter comes after the first block",
            FlawKind::NoFunctionEnd => "a function has no end",
        };
        ReadError { offset: flaw.offset, problem }
    }
}

impl<'a> View<'a> {
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    pub fn header(&self) -> Header {
        self.header
    }

    /// In the module's order.
    pub fn flaws(&self) -> &[Flaw] {
        &self.flaws
    }

    /// One more than the greatest id that has a place in the index.
    pub fn id_count(&self) -> usize {
        self.ids.len()
    }

    /// All of them, in order.
    pub fn instructions(&self) -> Instructions<'a> {
        self.instructions_in(Header::WORDS..self.words.len())
    }

    /// Both ends of the range are offsets at which instructions start.
    pub fn instructions_in(&self, range: Range<usize>) -> Instructions<'a> {
        Instructions::starting_at(&self.words[..range.end], range.start)
    }

    /// The instruction that starts at an offset.
    #[inline]
    pub fn at(&self, offset: usize) -> Instruction<'a> {
        let length = (self.words[offset] >> 16) as usize;
        Instruction::of(&self.words[offset..offset + length], offset)
    }

    /// The instructions outside the functions, and the `OpFunction` of each, in order.
    pub fn declarations(&self) -> impl Iterator<Item = Instruction<'a>> {
        let mut functions = self.functions.iter();
        let mut offset = Header::WORDS;
        std::iter::from_fn(move || {
            if offset >= self.words.len() {
                return None;
            }
            let instruction = self.at(offset);
            offset = match instruction.op {
                Op::Function => functions.next()?.words.end,
                _ => instruction.end(),
            };
            Some(instruction)
        })
    }

    pub fn definition(&self, id: Id) -> Option<Instruction<'a>> {
        self.definition_offset(id).map(|offset| self.at(offset))
    }

    fn definition_offset(&self, id: Id) -> Option<usize> {
        match self.ids.get(id as usize)?.definition {
            0 => None,
            offset => Some(offset as usize),
        }
    }

    /// The definition of the type of an id.
    pub fn type_of(&self, id: Id) -> Option<Instruction<'a>> {
        self.definition(self.definition(id)?.ty)
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The function that an offset lies in.
    pub fn function_at(&self, offset: usize) -> Option<&Function> {
        let function = self.functions.get(self.functions.partition_point(|function| function.words.end <= offset))?;
        function.words.contains(&offset).then_some(function)
    }

    /// Those that end in a terminator. The first is the entry block. An imported function has none.
    pub fn blocks(&self, function: &Function) -> &[Block] {
        &self.blocks[function.blocks.clone()]
    }

    /// The index, among a function's blocks, of the one that a label names.
    pub fn block_index(&self, function: &Function, label: Id) -> Option<usize> {
        let offset = self.definition_offset(label)?;
        self.blocks(function).binary_search_by_key(&offset, |block| block.label).ok()
    }

    /// What lies between a block's label and its terminator.
    pub fn contents(&self, block: &Block) -> Instructions<'a> {
        self.instructions_in(self.at(block.label).end()..block.terminator)
    }

    /// How many words each literal of an `OpSwitch` has: as many as its selector.
    pub fn case_width(&self, switch: &Instruction) -> usize {
        let selector_type = switch.operands.first().and_then(|&selector| self.type_of(selector));
        match selector_type {
            Some(Instruction { op: Op::TypeInt, operands: [64, ..], .. }) => 2,
            _ => 1,
        }
    }

    /// The labels that a terminator branches to. That of a switch's default comes first.
    pub fn successors(&self, terminator: &Instruction<'a>) -> impl Iterator<Item = Id> + use<'a> {
        let (labels, step) = match (terminator.op, terminator.operands) {
            (Op::Branch, [_, ..]) => (&terminator.operands[..1], 1),
            (Op::BranchConditional, [_condition, _, _, ..]) => (&terminator.operands[1..3], 1),
            (Op::Switch, [_selector, labels_and_literals @ ..]) => {
                (labels_and_literals, 1 + self.case_width(terminator))
            }
            _ => (&[][..], 1),
        };
        labels.iter().step_by(step).copied()
    }
}
