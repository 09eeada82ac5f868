//! Reads the declarations: everything outside the functions, and the `OpFunction` of each.

use glissa_spirv::enumerants::Decoration;
use glissa_spirv::{Id, Instruction, Op, string_starts_with};

use super::Reader;
use crate::error::{Error, Result};
use crate::{DebugInfo, Decorations, Inst, Literals, MetaId, NamesId, Opcode, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InstructionSet {
    Glsl,
    Debug,
    /// All that we know is that the operands are ids.
    Other,
}

/// By the start of the name that is imported. The first row that fits counts.
const SETS: [(&str, InstructionSet); 4] = [
    ("GLSL.std.450", InstructionSet::Glsl),
    ("NonSemantic.Shader.DebugInfo.", InstructionSet::Debug),
    ("NonSemantic.", InstructionSet::Other),
    ("SPV_AMD_", InstructionSet::Other),
];

impl Reader<'_> {
    pub(super) fn read_globals(&mut self) -> Result<()> {
        // The preamble names functions and variables, so it is read after them.
        let mut preamble = Vec::with_capacity(8);
        let mut line = None;
        for instruction in self.view.declarations() {
            self.offset = instruction.offset;
            match (instruction.op, instruction.operands) {
                // Annotations are read with their targets.
                (Op::Decorate, &[_, decoration, ..]) | (Op::MemberDecorate, &[_, _, decoration, ..]) => {
                    self.module.features.has_volatile |= Decoration(decoration) == Decoration::Volatile;
                }
                (op, _) if op.is_annotation() || op == Op::Nop => {}
                (Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed | Op::Line, _)
                    if self.options.strip_debug => {}
                (Op::Line, operands) => line = self.read_line(operands)?,
                (Op::NoLine, _) => line = None,
                (Op::Capability, operands) => self.read_capability(operands)?,
                (Op::ExecutionMode, operands) => {
                    self.note_mode(operands);
                    preamble.push(instruction);
                }
                (Op::Extension | Op::MemoryModel | Op::SamplerImageAddressingModeNV, _)
                | (Op::EntryPoint | Op::ExecutionModeId, _)
                | (Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed, _) => {
                    preamble.push(instruction);
                }
                (Op::DecorationGroup, _) => return Err(Error::Unsupported("has decoration groups")),
                // A line ends with the function that it stands before.
                (Op::Function, _) => self.declare_function(&instruction, line.take())?,
                _ => self.read_global(&instruction, line)?,
            }
        }
        self.read_preamble(&preamble)
    }

    pub(super) fn read_line(&mut self, operands: &[u32]) -> Result<Option<MetaId>> {
        let &[file, line, column] = operands else { return Err(self.too_short()) };
        Ok(self.module.line(self.global(file)?, line, column))
    }

    fn declare_function(&mut self, instruction: &Instruction, line: Option<MetaId>) -> Result<()> {
        let (inst, names) = self.head(instruction)?;
        let &[control, signature] = instruction.operands else { return Err(self.too_short()) };
        let debug = self.module.add_debug_info(DebugInfo { line, scope: None, names });
        let function = self.module.add(inst.with_debug(debug), &[self.ty(signature)?.into()], &[control]);
        self.define(instruction.id, function);
        Ok(())
    }

    fn read_global(&mut self, instruction: &Instruction, line: Option<MetaId>) -> Result<()> {
        let op = instruction.op;
        let (inst, names) = self.head(instruction)?;
        if instruction.id == 0 && op != Op::TypeForwardPointer {
            return Err(Error::Unsupported(
                "has an instruction outside its functions that glissa does not expect there",
            ));
        }
        // The operands of a set that we do not know cannot be told apart.
        if op.is_extended() {
            self.instruction_set(instruction.operands[0])?;
        }
        let (operands, literals) = self.read_global_operands(instruction, &inst)?;
        // A type or a constant is shared by all its uses, so no one line is its own.
        let has_line = op.is_extended() || matches!(op, Op::Variable | Op::UntypedVariableKHR);
        let line = if has_line { line } else { None };
        let inst = inst.with_debug(self.module.add_debug_info(DebugInfo { line, scope: None, names }));

        if op == Op::TypeForwardPointer {
            let declaration = self.module.add(inst, &operands, &literals);
            self.module.listed.push(declaration);
        } else if let Some(stand_in) = self.lookup(instruction.id) {
            self.module.complete(stand_in, inst, &operands, &literals);
            self.module.listed.push(stand_in);
        } else {
            let global = self.add_global(inst, &operands, &literals, names);
            self.define(instruction.id, global);
            if op == Op::ExtInstImport {
                self.note_import(instruction, global);
            }
        }
        Ok(())
    }

    fn read_global_operands(&mut self, instruction: &Instruction, inst: &Inst) -> Result<(Values, Literals)> {
        let may_look_ahead = instruction.op.is_extended() || instruction.op == Op::TypeForwardPointer;
        let mut operands = Values::new();
        let mut literals = Literals::new();
        for (place, &word) in instruction.operands.iter().enumerate() {
            if inst.literal_places.contains(place) {
                literals.push(word);
                continue;
            }
            let operand = match self.lookup(word) {
                Some(operand) => operand,
                None if may_look_ahead => self.add_stand_in(word, instruction)?,
                None => return Err(self.undefined_id()),
            };
            if operand.as_function().is_some() {
                return Err(NAMES_FUNCTION);
            }
            operands.push(operand);
        }
        Ok((operands, literals))
    }

    /// Gives a global to an id that is named before it is defined. `read_global` completes it later.
    fn add_stand_in(&mut self, id: Id, user: &Instruction) -> Result<Value> {
        let definition = self.view.definition(id).ok_or(self.undefined_id())?;
        let is_in_function = self.view.function_at(definition.offset).is_some();
        let stand_in = match (user.op, definition.op, user.operands) {
            (_, Op::Function, _) => return Err(NAMES_FUNCTION),
            _ if is_in_function => return Err(self.undefined_id()),
            (Op::TypeForwardPointer, op @ (Op::TypePointer | Op::TypeUntypedPointerKHR), &[_, class]) => {
                self.module.add(Inst::without_result(op), &[], &[class])
            }
            (user, op, _) if user.is_extended() && op.is_extended() => {
                self.module.add(Inst::without_result(op), &[], &[])
            }
            _ => return Err(self.undefined_id()),
        };
        self.define(id, stand_in);
        Ok(stand_in)
    }

    /// Types and constants that are equal become one global.
    fn add_global(&mut self, mut inst: Inst, operands: &[Value], literals: &[u32], names: Option<NamesId>) -> Value {
        let module = &mut self.module;
        let is_plain = inst.decorations == Decorations::NONE;
        if inst.op == Op::SpecConstantOp
            && is_plain
            && let (Some(fold), [op, path @ ..]) = (self.options.fold, literals)
            && let Some(constant) = fold(module, inst.ty, Op(*op as u16), operands, path)
        {
            return constant;
        }
        // Its members have all been frozen or folded.
        if inst.op == Op::SpecConstantComposite && operands.iter().all(|&member| module.is_constant(member)) {
            inst = inst.becomes(Op::ConstantComposite);
        }
        let uniqueness = Uniqueness::of(&inst);
        let same = if uniqueness == Uniqueness::Distinct { None } else { module.find(&inst, operands, literals) };
        if let Some(same) = same
            && (uniqueness == Uniqueness::Required || names.is_none())
        {
            return same;
        }
        let global = module.add(inst, operands, literals);
        module.listed.push(global);
        if uniqueness != Uniqueness::Distinct && same.is_none() {
            module.register(global);
        }
        self.note_features(global);
        global
    }

    fn note_features(&mut self, global: Value) {
        let module = &mut self.module;
        if let Some(ty) = global.as_type() {
            module.features.has_handles |= module[ty].contents.has_handle;
        } else if let Some(variable) = global.as_variable() {
            let is_image = module[module[variable].content].contents.has_handle;
            module.features.has_coherent_image |= is_image && module.is_decorated(variable, Decoration::Coherent);
            // A variable may start with the address of another.
            if let Some(initializer) = module[variable].initializer {
                module.share_private(initializer);
            }
        }
    }

    fn note_import(&mut self, import: &Instruction, global: Value) {
        let Some(&(_, set)) = SETS.iter().find(|(prefix, _)| string_starts_with(import.operands, prefix)) else {
            return;
        };
        self.sets.push((import.id, set));
        if set == InstructionSet::Glsl {
            self.module.glsl_set = global.as_meta();
        }
    }

    #[inline]
    pub(super) fn instruction_set(&self, import: Id) -> Result<InstructionSet> {
        // A module has one or two imports. One with very many is not looked through for each instruction.
        const MOST_IMPORTS: usize = 16;
        match self.sets.iter().take(MOST_IMPORTS).find(|(id, _)| *id == import) {
            Some(&(_, set)) => Ok(set),
            None if self.module.declared(self.value(import)?).op == Op::ExtInstImport => {
                Err(Error::Unsupported("uses a set of instructions that glissa does not know"))
            }
            None => Err(self.damaged("an extended instruction names no imported set")),
        }
    }
}

/// A function goes when its calls are inlined, so no global may depend on one.
const NAMES_FUNCTION: Error = Error::Unsupported("names a function in one of its declarations");

/// What becomes of two declarations that are equal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Uniqueness {
    /// SPIR-V forbids them. Two types can come to be equal when the constants in them do.
    Required,
    /// They are merged, unless that would lose a name.
    Optional,
    Distinct,
}

impl Uniqueness {
    fn of(inst: &Inst) -> Uniqueness {
        let Opcode::Core(op) = inst.op else { return Uniqueness::Distinct };
        match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeFunction => Uniqueness::Required,
            _ if inst.decorations != Decorations::NONE => Uniqueness::Distinct,
            Op::TypePointer | Op::Undef | Op::ConstantNull => Uniqueness::Optional,
            Op::ConstantTrue | Op::ConstantFalse | Op::Constant | Op::ConstantComposite => Uniqueness::Optional,
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeUntypedPointerKHR => Uniqueness::Distinct,
            Op::String | Op::ExtInstImport => Uniqueness::Distinct,
            _ if inst.has_result() => Uniqueness::Distinct,
            // Any other type.
            _ => Uniqueness::Required,
        }
    }
}
