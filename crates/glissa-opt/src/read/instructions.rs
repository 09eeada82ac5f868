//! Reads the instructions within a block.

use std::ops::Range;

use glissa_spirv::{DebugInfo, Op, StorageClass};

use super::blocks::Blocks;
use super::globals::{DEBUG_SET, GLSL_SET};
use super::{Parts, Reader};
use crate::error::{Result, Stop};
use crate::ir::annotations::Annotations;
use crate::ir::{Code, Inst, Note, NoteId, Operands, Value, flow};

pub(super) struct BodyReader<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub blocks: &'r mut Blocks,
    pub code: Code,
    /// The line and the scope that are in force.
    place: Note,
    pub note: NoteId,
}

impl<'r, 'a> BodyReader<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, blocks: &'r mut Blocks, code: Code) -> Self {
        BodyReader { reader, blocks, code, place: Note::default(), note: NoteId::NONE }
    }

    /// Reads a block up to its terminator, and stores what the next blocks' phis take from it.
    pub fn block(&mut self, index: usize, declared: &[Value]) -> Result<()> {
        let block = &self.blocks.list[index];
        (self.place, self.note) = (Note::default(), NoteId::NONE);
        self.instructions(block.words.clone(), block.phis.start)?;
        self.declare(declared);
        self.reader.at = self.blocks.list[index].words.end;
        if !self.blocks.phis.is_empty() {
            for feed in self.blocks.feeds(index) {
                let feed = self.blocks.feed(feed);
                self.store(feed.variable, self.reader.value(feed.value)?);
            }
        }
        Ok(())
    }

    pub fn declare(&mut self, variables: &[Value]) {
        if !variables.is_empty() {
            self.code.push(Inst::new(flow::DECLARE, Value::NONE), variables);
        }
    }

    fn store(&mut self, variable: Value, value: Value) {
        self.code.push(Inst::new(Op::Store, Value::NONE).with_note(self.note), &[variable, value]);
    }

    pub fn instructions(&mut self, range: Range<usize>, mut next_phi: usize) -> Result<()> {
        let mut next = range.start;
        while next < range.end {
            self.reader.at = next;
            let (op, words) = self.reader.module.input_at(next);
            next += 1 + words.len();
            match op {
                Op::Nop | Op::LoopMerge | Op::SelectionMerge => {}
                Op::Line | Op::NoLine if self.reader.strips_debug => {}
                Op::Line => {
                    let line = self.reader.line(words)?;
                    self.move_to(Note { line, ..self.place });
                }
                Op::NoLine => self.move_to(Note { line: Value::NONE, ..self.place }),
                Op::Phi => {
                    let Parts { inst, result, names, .. } = self.reader.parts(Op::Undef, &words[..2])?;
                    let inst = inst.becomes(Op::Load).with_marks(inst.marks.of_copy()).with_note(self.named(names));
                    let value = self.code.push(inst, &[self.blocks.phis[next_phi]]);
                    next_phi += 1;
                    self.define(result, value)?;
                }
                _ => self.instruction(op, words)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn instruction(&mut self, op: Op, words: &'a [u32]) -> Result<()> {
        let mut parts = self.reader.parts(op, words)?;
        parts.inst.note = self.named(parts.names);
        let value = match op {
            Op::Variable => self.variable(&parts)?,
            Op::Undef => self.reader.module.undefined(parts.inst.ty),
            Op::ExtInst => self.extended(&parts)?,
            Op::UntypedVariableKHR | Op::ExtInstWithForwardRefsKHR => {
                return Err(Stop::Beyond("has an instruction in a function that glissa does not expect there"));
            }
            Op::FunctionParameter
                if self.reader.at > self.blocks.list.first().map_or(usize::MAX, |it| it.words.start) =>
            {
                return Err(self.reader.damaged("a parameter is inside a block"));
            }
            _ if parts.result.is_some() && !parts.inst.ty.is_some() => {
                return Err(self.reader.damaged("a declaration is inside a function"));
            }
            _ => self.push(parts.inst, parts.operands)?,
        };
        self.define(parts.result, value)
    }

    #[inline(always)]
    fn push(&mut self, inst: Inst, words: &[u32]) -> Result<Value> {
        let (reader, mut are_defined) = (&*self.reader, true);
        let operand = |(index, &word)| match inst.is_literal(index) {
            true => Value(word),
            false => reader.value(word).inspect_err(|_| are_defined = false).unwrap_or_default(),
        };
        let value = self.code.push_each(inst, words.iter().enumerate().map(operand));
        if are_defined { Ok(value) } else { self.reader.value(0) }
    }

    #[inline]
    fn define(&mut self, result: Option<u32>, value: Value) -> Result<()> {
        let Some(id) = result else { return Ok(()) };
        self.blocks.defined.push(id);
        self.reader.define(id, value.0)
    }

    #[inline]
    fn named(&mut self, names: Annotations) -> NoteId {
        if names == Annotations::NONE { self.note } else { self.reader.module.add_note(Note { names, ..self.place }) }
    }

    fn move_to(&mut self, place: Note) {
        (self.place, self.note) = (place, self.reader.module.add_note(place));
    }

    fn variable(&mut self, parts: &Parts) -> Result<Value> {
        let module = &self.reader.module;
        if parts.operands[0] != StorageClass::Function || !module.pointee(parts.inst.ty).is_some() {
            return Err(self.reader.damaged("a function's variable has the wrong storage class or type"));
        }
        let variable = self.reader.module.add(parts.inst, &[Value(StorageClass::Function)]);
        if let Some(&initializer) = parts.operands.get(1) {
            self.store(variable, self.reader.value(initializer)?);
        }
        Ok(variable)
    }

    fn extended(&mut self, parts: &Parts) -> Result<Value> {
        let Parts { inst, operands: words, .. } = *parts;
        let op = match (self.reader.set(words[0])?, words[1]) {
            (GLSL_SET, number) if let Ok(number) = u8::try_from(number) => {
                return self.push(inst.becomes(flow::from_glsl(number)), &words[2..]);
            }
            (DEBUG_SET, DebugInfo::DebugScope | DebugInfo::DebugLine) => return self.debug_place(inst, words),
            (DEBUG_SET, number @ (DebugInfo::DebugNoScope | DebugInfo::DebugNoLine)) => {
                self.change_place(number == DebugInfo::DebugNoScope, Value::NONE);
                return Ok(inst.ty);
            }
            (DEBUG_SET, DebugInfo::DebugDeclare | DebugInfo::DebugValue) if words.len() > flow::DESCRIBED + 1 => {
                flow::DESCRIBE
            }
            (DEBUG_SET, DebugInfo::DebugFunctionDefinition) => flow::DEFINITION,
            _ => Op::ExtInst,
        };
        self.push(Inst { op, ..inst }, words)
    }

    fn debug_place(&mut self, inst: Inst, words: &[u32]) -> Result<Value> {
        let operand = |(index, &word)| if index == 1 { Ok(Value(word)) } else { self.reader.global_value(word) };
        let operands: Operands = words.iter().enumerate().map(operand).collect::<Result<_>>()?;
        let template = self.reader.module.template(Inst::new(Op::ExtInst, inst.ty).with_literals(0b10), &operands);
        self.reader.module.features.has_lines = true;
        self.change_place(words[1] == DebugInfo::DebugScope, template);
        Ok(inst.ty)
    }

    fn change_place(&mut self, is_scope: bool, to: Value) {
        self.move_to(if is_scope { Note { scope: to, ..self.place } } else { Note { line: to, ..self.place } });
    }
}
