//! Writes a function, and each of its instructions that is not control flow.

use glissa_spirv::enumerants::DebugInfo as DebugOp;
use glissa_spirv::{Id, Op};

use super::blocks::{Block, Construct, Edge, HOLE};
use super::repeats::Repeats;
use super::undefined::{may_be_undefined, undefined_operands};
use super::{Words, Writer};
use crate::{Code, DebugId, Effect, Function, FunctionId, IdMap, InstId, Opcode, Value};

pub(super) fn write(writer: &mut Writer, id: FunctionId, function: &Function, out: &mut Words) {
    let declared = *writer.module.declared(id);
    let result = writer.id_of(id);
    if let Some(line) = writer.module.debug_info(declared.debug).line {
        writer.declare(out, line, None);
    }
    writer.declare(out, id, Some(result));
    writer.annotate(result, &declared);

    let code = &function.body;
    let mut body = BodyWriter {
        repeats: Repeats::of(writer.module, code),
        writer,
        code,
        out,
        ids: IdMap::filled(0, code.len()),
        open: Vec::new(),
        block: Block::default(),
        predecessors: Vec::new(),
    };
    // No line or scope may stand among the parameters.
    for parameter in code.parameters() {
        body.write_instruction(parameter);
    }
    if function.is_defined {
        let label = body.writer.new_id();
        body.begin_block(label);
        let first_word = body.out.len();
        let mut at = InstId::new(code.parameters().len());
        while at < code.end() {
            at = body.step(at);
        }
        // Only now is it known which variables are used. They must come first in the first block.
        out.words.splice(first_word..first_word, writer.declare_locals().words);
    }
    out.push(Op::FunctionEnd, &[]);
}

pub(super) struct BodyWriter<'b, 'w> {
    pub writer: &'b mut Writer<'w>,
    pub code: &'b Code,
    pub out: &'b mut Words,
    /// The id of each result so far.
    ids: IdMap<InstId, Id>,
    pub repeats: Repeats,
    /// The constructs around the current block, from the outside in.
    pub open: Vec<Construct>,
    pub block: Block,
    /// The edges that lead to the current block, for its phis.
    pub predecessors: Vec<Edge>,
}

impl BodyWriter<'_, '_> {
    #[inline]
    pub fn id_of(&mut self, value: impl Into<Value>) -> Id {
        let value = value.into();
        match value.as_inst() {
            Some(at) => self.ids[at],
            None => self.writer.id_of(value),
        }
    }

    /// Writes what is at a position, and gives the position to go on from.
    #[inline]
    fn step(&mut self, at: InstId) -> InstId {
        let inst = &self.code[at];
        if inst.op.is_control() {
            return self.write_control(at);
        }
        if inst.op == Op::Phi {
            self.write_phi(at);
        } else if !self.repeats.is_deferred(at) {
            if self.block.is_loop_header && inst.op.leaves_function() {
                self.leave_loop_header();
            }
            self.locate(inst.debug);
            self.write_instruction(at);
        }
        at + 1
    }

    fn write_instruction(&mut self, at: InstId) {
        let code = self.code;
        let inst = &code[at];
        // The recursion ends with a chain of repeated values, and those are short.
        for &operand in code.operands(at) {
            if let Some(source) = self.repeats.missing(operand, self.block.label) {
                self.write_instruction(source);
            }
        }
        // SPIRV-Cross fails on some stores in the increment of a loop.
        if self.block.may_be_continue_target && inst.op.effect() == Effect::Anything {
            self.block.may_be_continue_target = false;
        }
        let substitutes =
            if may_be_undefined(inst.op) || is_atomic(inst.op) { self.write_substitutes(at) } else { Vec::new() };

        let op = if let Opcode::Core(op) = inst.op { op } else { Op::ExtInst };
        let start = self.begin_instruction(at, op);
        if let Some(instruction) = inst.op.glsl()
            && let Some(set) = self.writer.module.glsl_set
        {
            self.out.words.extend([self.writer.id_of(set), instruction.0]);
        }
        let first_operand = self.out.len();
        self.write_operands(at);
        // An instruction that has substitutes has no literals before them.
        for (place, id) in substitutes {
            self.out.words[first_operand + place] = id;
        }
        if let Some(number) = debug_number(inst.op) {
            // It follows the set, which is the first operand.
            self.out.words.insert(first_operand + 1, number.0);
        }
        self.out.end(start);
    }

    /// Puts the values and the literals back into SPIR-V's order.
    #[inline]
    fn write_operands(&mut self, at: InstId) {
        let code = self.code;
        let mut literals = code.literals(at);
        let mut place = 0;
        for &operand in code.operands(at) {
            while let [literal, rest @ ..] = literals
                && code[at].literal_places.contains(place)
            {
                self.out.words.push(*literal);
                literals = rest;
                place += 1;
            }
            let id = self.id_of(operand);
            self.out.words.push(id);
            place += 1;
        }
        for &literal in literals {
            self.out.words.push(literal);
        }
    }

    /// Writes the instructions whose results stand in for some operands. Gives the place of each, and the id.
    fn write_substitutes(&mut self, at: InstId) -> Vec<(usize, Id)> {
        let operands = self.code.operands(at);
        let mut substitutes = Vec::new();
        for place in undefined_operands(self.writer.module, self.code, at) {
            let result = self.writer.new_id();
            let ty = self.writer.module.declared(operands[place]).ty;
            let table = self.writer.module.table(operands[place]);
            let words = [self.id_of(ty), result, self.id_of(table)];
            self.out.push(Op::Load, &words);
            substitutes.push((place, result));
        }
        // naga cannot take the operand of an atomic out of its scope, as it does for other instructions.
        if is_atomic(self.code[at].op) {
            // The first operand is the pointer, which has been repeated if it had to be.
            for (place, &operand) in operands.iter().enumerate().skip(1) {
                if self.repeats.is_out_of_scope(operand) {
                    let ty = self.id_of(self.writer.module.type_of(self.code, operand));
                    let result = self.writer.new_id();
                    let source = self.id_of(operand);
                    self.out.push(Op::CopyObject, &[ty, result, source]);
                    substitutes.push((place, result));
                }
            }
        }
        substitutes
    }

    /// Writes an instruction up to its operands, and gives its place.
    #[inline]
    fn begin_instruction(&mut self, at: InstId, op: Op) -> usize {
        let inst = &self.code[at];
        let start = self.out.begin(op);
        if inst.has_result() {
            let ty = self.writer.id_of(inst.ty);
            let result = self.writer.new_id();
            self.out.words.extend([ty, result]);
            self.ids[at] = result;
            self.repeats.note_written(at, self.block.label);
            self.writer.annotate(result, inst);
        }
        start
    }

    /// Writes the scope and the line of what comes next, where they change.
    #[inline]
    pub fn locate(&mut self, debug: Option<DebugId>) {
        if debug != self.block.debug {
            self.move_to(debug);
        }
    }

    fn move_to(&mut self, debug: Option<DebugId>) {
        let new = self.writer.module.debug_info(debug);
        let old = self.writer.module.debug_info(self.block.debug);
        for (new, old) in [(new.scope, old.scope), (new.line, old.line)] {
            if let Some(place) = new
                && new != old
            {
                // An `OpLine` has no result, and an extended instruction needs a new one each time.
                let result = self.writer.module.declared(place).has_result().then(|| self.writer.new_id());
                self.writer.declare(self.out, place, result);
            }
        }
        self.block.debug = debug;
    }

    fn write_phi(&mut self, at: InstId) {
        let start = self.begin_instruction(at, Op::Phi);
        let mut operands = self.code.operands(at).iter().copied();
        for index in 0..self.predecessors.len() {
            let edge = self.predecessors[index];
            let value = if edge.is_dead { None } else { operands.next() };
            let value = value.unwrap_or_else(|| self.writer.module.undefined(self.code[at].ty));
            let id = self.id_of(value);
            self.out.words.extend([id, edge.from]);
        }
        // A loop's phi has one operand more. Its id and its block are filled in at the back edge.
        if let Some(next) = operands.next() {
            let hole = self.out.len();
            self.innermost().phi_holes.push((hole, next));
            self.out.words.extend([HOLE, HOLE]);
        }
        self.out.end(start);
    }
}

/// Whether it is one of the atomics of SPIR-V's core that take a value.
fn is_atomic(op: Opcode) -> bool {
    matches!(op, Opcode::Core(op) if (Op::AtomicStore..=Op::AtomicXor).contains(&op))
}

/// The number of the extended instruction that an opcode stands for, if that is one of debug information.
fn debug_number(op: Opcode) -> Option<DebugOp> {
    match op {
        Opcode::DebugDeclare => Some(DebugOp::DebugDeclare),
        Opcode::DebugValue => Some(DebugOp::DebugValue),
        Opcode::DebugFunctionDefinition => Some(DebugOp::DebugFunctionDefinition),
        _ => None,
    }
}
