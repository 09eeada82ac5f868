//! Reads the instructions within a block.

use glissa_spirv::enumerants::{DebugInfo as DebugOp, StorageClass};
use glissa_spirv::{Id, Instruction, Instructions, LiteralPlaces, Op};

use super::Reader;
use super::blocks::Blocks;
use super::globals::InstructionSet;
use crate::error::{Error, Result};
use crate::{Code, DebugId, DebugInfo, Inst, InstId, Literals, MetaId, NamesId, Opcode, Value, Values, VariableId};

pub(super) struct BodyReader<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub blocks: &'r mut Blocks,
    pub code: Code,
    /// The line and the scope that are in force, and the id of that pair.
    place: DebugInfo,
    pub debug: Option<DebugId>,
}

impl<'r, 'a> BodyReader<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, blocks: &'r mut Blocks, code: Code) -> Self {
        BodyReader { reader, blocks, code, place: DebugInfo::default(), debug: None }
    }

    pub fn read_parameters(&mut self, instructions: Instructions) -> Result<()> {
        // There are no phis among them, so the block does not matter.
        self.read_all(instructions, 0)
    }

    /// Reads what lies between a block's label and its terminator.
    pub fn read_contents(&mut self, block: usize, instructions: Instructions) -> Result<()> {
        // SPIR-V ends lines and scopes with their block.
        self.place = DebugInfo::default();
        self.debug = None;
        self.read_all(instructions, block)
    }

    /// Starts the lives of the variables of a merge block's phis, before the construct that stores to them.
    pub fn declare_phis(&mut self, merge: usize) {
        let variables = self.blocks.phis(merge);
        if !variables.is_empty() {
            self.code.push_with(Inst::without_result(Opcode::Declare), variables.iter().map(|&it| it.into()), &[]);
        }
    }

    /// Stores what the phis of a block's successors take from it.
    pub fn store_phi_inputs(&mut self, block: usize) -> Result<()> {
        let store = Inst::without_result(Op::Store).with_debug(self.debug);
        for input in self.blocks.inputs_from(block) {
            self.code.push(store, &[input.variable.into(), self.reader.value(input.value)?]);
        }
        Ok(())
    }

    fn read_all(&mut self, instructions: Instructions, block: usize) -> Result<()> {
        let mut phis_read = 0;
        for instruction in instructions {
            self.reader.offset = instruction.offset;
            match instruction.op {
                Op::Nop | Op::LoopMerge | Op::SelectionMerge => {}
                Op::Line | Op::NoLine if self.reader.options.strip_debug => {}
                Op::Line => {
                    let line = self.reader.read_line(instruction.operands)?;
                    self.move_to(DebugInfo { line, ..self.place });
                }
                Op::NoLine => self.move_to(DebugInfo { line: None, ..self.place }),
                Op::Phi => {
                    self.read_phi(&instruction, self.blocks.phis(block)[phis_read])?;
                    phis_read += 1;
                }
                _ => self.read_instruction(&instruction)?,
            }
        }
        Ok(())
    }

    fn read_phi(&mut self, phi: &Instruction, variable: VariableId) -> Result<()> {
        let (decorations, names) = self.reader.read_annotations(phi.id);
        let load = Inst::new(Op::Load, self.reader.ty(phi.ty)?).with_decorations(decorations.of_copy());
        let debug = self.debug_with(names);
        let value = self.code.push(load.with_debug(debug), &[variable.into()]);
        self.define(phi.id, value.into());
        Ok(())
    }

    #[inline(always)]
    pub fn read_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let (inst, names) = self.reader.head(instruction)?;
        let inst = inst.with_debug(self.debug_with(names));
        let value = match instruction.op {
            Op::Variable => self.read_variable(inst, instruction.operands)?,
            Op::Undef => self.reader.module.undefined(inst.ty),
            Op::ExtInst => match self.read_extended(inst, instruction.operands)? {
                Some(at) => at.into(),
                None => return Ok(()),
            },
            Op::UntypedVariableKHR | Op::ExtInstWithForwardRefsKHR => {
                return Err(Error::Unsupported("has an instruction in a function that glissa does not expect there"));
            }
            _ if instruction.id != 0 && !inst.has_result() => {
                return Err(self.reader.damaged("a declaration is inside a function"));
            }
            _ => self.push(inst, instruction.operands)?.into(),
        };
        if instruction.id != 0 {
            self.define(instruction.id, value);
        }
        Ok(())
    }

    /// Adds an instruction, with its words sorted into values and literals.
    #[inline(always)]
    fn push(&mut self, inst: Inst, words: &[u32]) -> Result<InstId> {
        let reader = &*self.reader;
        let mut are_defined = true;
        // The instruction is thrown away with the module if an id is not defined.
        let mut value_of = |id: Id| {
            reader.lookup(id).unwrap_or_else(|| {
                are_defined = false;
                inst.ty.into()
            })
        };
        let at = if inst.literal_places == LiteralPlaces::NONE {
            self.code.push_with(inst, words.iter().map(|&id| value_of(id)), &[])
        } else {
            let mut values = Values::new();
            let mut literals = Literals::new();
            for (place, &word) in words.iter().enumerate() {
                if inst.literal_places.contains(place) { literals.push(word) } else { values.push(value_of(word)) }
            }
            self.code.push_with(inst, values.iter().copied(), &literals)
        };
        if are_defined { Ok(at) } else { Err(reader.undefined_id()) }
    }

    #[inline]
    fn define(&mut self, id: Id, value: Value) {
        self.blocks.own_ids.push(id);
        self.reader.define(id, value);
    }

    /// The current line and scope, with the names of a result.
    #[inline]
    fn debug_with(&mut self, names: Option<NamesId>) -> Option<DebugId> {
        match names {
            None => self.debug,
            Some(_) => self.reader.module.add_debug_info(DebugInfo { names, ..self.place }),
        }
    }

    fn move_to(&mut self, place: DebugInfo) {
        self.place = place;
        self.debug = self.reader.module.add_debug_info(place);
    }

    /// The initializer becomes a store, which inlining then repeats at each call.
    fn read_variable(&mut self, inst: Inst, words: &[u32]) -> Result<Value> {
        let &[class, ref initializer @ ..] = words else { return Err(self.reader.too_short()) };
        if StorageClass(class) != StorageClass::Function || self.reader.module.pointee(inst.ty).is_none() {
            return Err(self.reader.damaged("a function's variable has the wrong storage class or type"));
        }
        let variable = self.reader.module.add_local_of(inst).into();
        if let Some(&initializer) = initializer.first() {
            let store = Inst::without_result(Op::Store).with_debug(self.debug);
            self.code.push(store, &[variable, self.reader.value(initializer)?]);
        }
        Ok(variable)
    }

    /// `None` for an instruction that only sets the line or the scope.
    fn read_extended(&mut self, inst: Inst, words: &[u32]) -> Result<Option<InstId>> {
        /// A `DebugDeclare` or a `DebugValue` has a variable, a subject and an expression.
        const DESCRIPTION_OPERANDS: usize = 3;
        let &[set, number, ref operands @ ..] = words else { return Err(self.reader.too_short()) };
        let op = match (self.reader.instruction_set(set)?, DebugOp(number)) {
            (InstructionSet::Glsl, _) if let Ok(number) = u16::try_from(number) => {
                return self.push(inst.becomes(Opcode::Glsl(number)), operands).map(Some);
            }
            (InstructionSet::Debug, DebugOp::DebugDeclare) if operands.len() >= DESCRIPTION_OPERANDS => {
                Opcode::DebugDeclare
            }
            (InstructionSet::Debug, DebugOp::DebugValue) if operands.len() >= DESCRIPTION_OPERANDS => {
                Opcode::DebugValue
            }
            (InstructionSet::Debug, DebugOp::DebugFunctionDefinition) => Opcode::DebugFunctionDefinition,
            (InstructionSet::Debug, op) if let Some(place) = self.place_after(op, inst, set, operands)? => {
                self.move_to(place);
                return Ok(None);
            }
            _ => return self.push(inst, words).map(Some),
        };
        // The opcode now tells the number.
        self.push(inst.becomes(op), &glissa_spirv::joined(&[set], operands)).map(Some)
    }

    /// The line and the scope that follow an instruction of debug information, if it changes them.
    fn place_after(&mut self, op: DebugOp, inst: Inst, set: Id, operands: &[Id]) -> Result<Option<DebugInfo>> {
        Ok(match op {
            DebugOp::DebugScope => Some(DebugInfo { scope: self.intern_place(op, inst, set, operands)?, ..self.place }),
            DebugOp::DebugLine => Some(DebugInfo { line: self.intern_place(op, inst, set, operands)?, ..self.place }),
            DebugOp::DebugNoScope => Some(DebugInfo { scope: None, ..self.place }),
            DebugOp::DebugNoLine => Some(DebugInfo { line: None, ..self.place }),
            _ => None,
        })
    }

    fn intern_place(&mut self, op: DebugOp, inst: Inst, set: Id, operands: &[Id]) -> Result<Option<MetaId>> {
        let mut values = Values::new();
        for &id in std::iter::once(&set).chain(operands) {
            values.push(self.reader.global(id)?);
        }
        let module = &mut self.reader.module;
        module.features.has_lines = true;
        // The number of the instruction follows the set.
        let inst = Inst::new(Op::ExtInst, inst.ty).with_literal_at(1);
        Ok(module.intern_unlisted(inst, &values, &[op.0]).as_meta())
    }
}
