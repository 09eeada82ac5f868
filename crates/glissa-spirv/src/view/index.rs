//! Builds the view, in one pass over the words.

use super::{AnnotationLink, Block, Flaw, FlawKind, Function, IdEntry, View};
use crate::{Header, Id, Op, ReadError};

/// Offsets are kept in 32 bits, and users of the view keep flags beside them.
const MOST_WORDS: usize = 1 << 27;

impl<'a> View<'a> {
    /// Fails only if the header is missing, or the instructions' lengths do not add up.
    pub fn new(words: &'a [u32]) -> Result<View<'a>, ReadError> {
        let header = Header::of(words)?;
        if words.len() >= MOST_WORDS {
            return Err(ReadError { offset: MOST_WORDS, problem: "the module passes 512 MiB" });
        }
        let view = View {
            words,
            header,
            ids: vec![IdEntry::default(); header.bound.min(Header::GREATEST_BOUND) as usize],
            annotations: vec![AnnotationLink::default()],
            functions: Vec::new(),
            blocks: Vec::new(),
            flaws: Vec::new(),
        };
        let mut indexer = Indexer { view, offset: Header::WORDS, function: None, block: None };
        if !(1..=Header::GREATEST_BOUND).contains(&header.bound) {
            indexer.view.flaws.push(Flaw { offset: Header::BOUND_OFFSET, kind: FlawKind::BoundOutOfRange });
        }
        let mut count = 0;
        while let Some(&first) = words.get(indexer.offset) {
            let end = indexer.offset + (first >> 16) as usize;
            let Some(rest) = words.get(indexer.offset + 1..end) else {
                return Err(ReadError { offset: indexer.offset, problem: "an instruction has the wrong length" });
            };
            indexer.add(Op(first as u16), rest, count);
            indexer.offset = end;
            count += 1;
        }
        if let Some(function) = &indexer.function {
            indexer.view.flaws.push(Flaw { offset: function.words.start, kind: FlawKind::NoFunctionEnd });
            indexer.end_function(words.len(), count);
        }
        Ok(indexer.view)
    }
}

struct Indexer<'a> {
    view: View<'a>,
    /// Of the current instruction.
    offset: usize,
    /// The open function. Until it ends, its `instructions` counts those before it.
    function: Option<Function>,
    block: Option<Block>,
}

impl Indexer<'_> {
    #[cold]
    fn flaw(&mut self, kind: FlawKind) {
        self.view.flaws.push(Flaw { offset: self.offset, kind });
    }

    /// `rest` is the instruction without its first word, and `count` is how many came before it.
    #[inline]
    fn add(&mut self, op: Op, rest: &[u32], count: usize) {
        let Some(shape) = op.shape() else { return self.flaw(FlawKind::UnknownOpcode) };
        if shape.has_result {
            match rest.get(usize::from(shape.has_type)) {
                Some(&id) => self.define(id),
                None => self.flaw(FlawKind::MissingOperand),
            }
        }
        let end = self.offset + 1 + rest.len();
        match (op, &mut self.block) {
            (Op::Function, _) => self.begin_function(end, count),
            (Op::FunctionEnd, _) if self.function.is_some() => self.end_function(end, count),
            (Op::Label, _) => self.begin_block(),
            (Op::FunctionParameter, Some(_)) => self.flaw(FlawKind::MisplacedParameter),
            (Op::Phi, Some(block)) => block.phis += 1,
            (Op::SelectionMerge | Op::LoopMerge, Some(block)) => block.merge = Some(self.offset),
            (_, Some(block)) if op.ends_block() => {
                block.terminator = self.offset;
                self.view.blocks.extend(self.block.take());
            }
            (_, Some(_)) => {}
            (_, None) => self.add_outside_block(op, rest),
        }
    }

    fn add_outside_block(&mut self, op: Op, rest: &[u32]) {
        match (op, &self.function) {
            (Op::FunctionParameter, Some(function)) if function.blocks.start < self.view.blocks.len() => {
                self.flaw(FlawKind::MisplacedParameter);
            }
            // Debug information may stand between blocks.
            (Op::FunctionParameter | Op::Line | Op::NoLine | Op::ExtInst, Some(_)) => {}
            (_, Some(_)) => self.flaw(FlawKind::OutsideBlock),
            (Op::FunctionParameter | Op::FunctionEnd, None) => self.flaw(FlawKind::OutsideFunction),
            (_, None) if op.is_annotation() => self.annotate(op, rest),
            (_, None) => {}
        }
    }

    #[inline]
    fn define(&mut self, id: Id) {
        match self.view.ids.get_mut(id as usize) {
            Some(entry) if id != 0 && entry.definition == 0 => entry.definition = self.offset as u32,
            Some(_) if id != 0 => self.flaw(FlawKind::DefinedTwice),
            _ => self.flaw(FlawKind::IdOutOfRange),
        }
    }

    fn annotate(&mut self, op: Op, operands: &[u32]) {
        // The target, perhaps a member, and a name or a decoration.
        if operands.len() < 2 + usize::from(op.annotates_member()) {
            return self.flaw(FlawKind::MissingOperand);
        }
        match self.view.ids.get_mut(operands[0] as usize) {
            Some(entry) if operands[0] != 0 => {
                let previous = std::mem::replace(&mut entry.last_annotation, self.view.annotations.len() as u32);
                self.view.annotations.push(AnnotationLink { offset: self.offset as u32, previous });
            }
            _ => self.flaw(FlawKind::IdOutOfRange),
        }
    }

    /// `end` is that of the `OpFunction`.
    fn begin_function(&mut self, end: usize, count: usize) {
        if let Some(function) = &self.function {
            self.view.flaws.push(Flaw { offset: function.words.start, kind: FlawKind::NoFunctionEnd });
            self.end_function(self.offset, count);
        }
        let first_block = self.view.blocks.len();
        self.function = Some(Function {
            words: self.offset..end,
            parameters: end..usize::MAX,
            instructions: count,
            blocks: first_block..first_block,
        });
    }

    fn end_function(&mut self, end: usize, count: usize) {
        if self.block.take().is_some() {
            self.flaw(FlawKind::NoTerminator);
        }
        let Some(mut function) = self.function.take() else { return };
        function.words.end = end;
        function.parameters.end = function.parameters.end.min(self.offset);
        function.instructions = count - function.instructions;
        function.blocks.end = self.view.blocks.len();
        self.view.functions.push(function);
    }

    fn begin_block(&mut self) {
        let Some(function) = &mut self.function else { return self.flaw(FlawKind::OutsideFunction) };
        function.parameters.end = function.parameters.end.min(self.offset);
        let block = Block { label: self.offset, merge: None, terminator: self.offset, phis: 0 };
        if self.block.replace(block).is_some() {
            self.flaw(FlawKind::NoTerminator);
        }
    }
}
