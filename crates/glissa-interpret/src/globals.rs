//! Sets up a run: types, constants, and the memory behind each global variable.
//!
//! Ids and names change in optimising, so a variable is known by its decorations. One that has none, as in
//! workgroup memory, is known by its type and its rank among the variables in use that have that type.

use glissa_spirv::{BuiltIn, Decoration, ExecutionModel, Id, Instruction, Op, StorageClass};

use crate::inputs::{hash, mix};
use crate::machine::{Machine, Step};
use crate::memory::{PHYSICAL, Sharing};
use crate::pointers::Pointer;
use crate::program::Program;
use crate::scalar::{Scalar, Value};

/// The decorations by which a variable is known.
const NAMING: [u32; 7] = [
    Decoration::DescriptorSet,
    Decoration::Binding,
    Decoration::Location,
    Decoration::Component,
    Decoration::Index,
    Decoration::Patch,
    Decoration::BuiltIn,
];

fn is_variable(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Variable | Op::UntypedVariableKHR) && !instruction.operands.is_empty()
}

/// How many levels of a type go into its outline.
const OUTLINE_DEPTH: usize = 6;

/// A variable that no decoration names.
pub struct Nameless {
    variable: Id,
    /// A hash of its type.
    outline: u64,
}

/// Those that a function uses, in the module's order.
pub fn nameless(program: &Program) -> Vec<Nameless> {
    let (globals, code) = program.instructions.split_at(program.globals);
    let is_nameless = |variable: &&Instruction| {
        is_variable(variable)
            && !matches!(variable.operands[0], StorageClass::Private | StorageClass::Input | StorageClass::Output)
            && !NAMING.iter().any(|&decoration| program.has(variable.id, decoration))
    };
    let is_used = |variable: &&Instruction| {
        let mut users = code.iter().filter(|user| user.operands.contains(&variable.id));
        users.any(|user| user.id_places().iter().any(|&place| user.operands[place] == variable.id))
    };
    let outline = |variable: &Instruction| match variable.operands[0] {
        // These are laid out by offsets, and may lose members.
        class @ (StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR) => hash([class]),
        _ => outline(program, variable.ty, OUTLINE_DEPTH),
    };
    globals
        .iter()
        .filter(is_nameless)
        .filter(is_used)
        .map(|variable| Nameless { variable: variable.id, outline: outline(variable) })
        .collect()
}

fn outline(program: &Program, id: Id, depth: usize) -> u64 {
    let Some(definition) = program.definition(id).filter(|it| depth > 0 && it.op != Op::SpecConstantOp) else {
        return 0;
    };
    let ids = definition.id_places();
    let word = |(place, &word): (usize, &u32)| {
        if ids.contains(&place) { outline(program, word, depth - 1) } else { word.into() }
    };
    mix(definition.op.0.into(), hash(definition.operands.iter().enumerate().map(word)))
}

/// The types of nameless variables whose ranks cannot be trusted, as the modules have different numbers of them.
pub fn unmatched(before: &Program, after: &Program) -> Vec<u64> {
    let outlines = before.nameless.iter().chain(&after.nameless).map(|it| it.outline);
    outlines.filter(|&outline| count(&before.nameless, outline) != count(&after.nameless, outline)).collect()
}

fn count(variables: &[Nameless], outline: u64) -> usize {
    variables.iter().filter(|it| it.outline == outline).count()
}

/// A type without the arrays around it.
fn innermost(program: &Program, mut ty: Id) -> Id {
    while let Some(array) = program.definition(ty)
        && matches!(array.op, Op::TypeArray | Op::TypeRuntimeArray)
    {
        ty = array.operands[0];
    }
    ty
}

impl Machine<'_> {
    pub fn set_up(&mut self) -> Step {
        let program = self.program;
        for instruction in &program.instructions[..program.globals] {
            if instruction.op.name().is_some_and(|name| name.starts_with("Type")) {
                let length = instruction.operands.get(1).and_then(|&id| self.bits(id).ok().flatten());
                self.types.declare(program, instruction, length.unwrap_or(0) as usize);
            } else if is_variable(instruction) && instruction.operands[0] != StorageClass::Private {
                self.outer_variable(instruction)?;
            } else if instruction.ty != 0 {
                let value = self.constant(instruction)?;
                self.define(instruction, &value)?;
            }
        }
        // A specialization constant may divide by zero where nothing uses it.
        self.trace.fault = None;
        Ok(())
    }

    fn constant(&mut self, instruction: &Instruction) -> Step<Value> {
        let format = self.types[instruction.ty].format;
        let default = match (instruction.op, instruction.operands) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => 1,
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => 0,
            (Op::Constant | Op::SpecConstant, words) => {
                format.fit(words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
            }
            (Op::ConstantNull, _) => return self.filled(instruction.ty, Scalar::Bits(0)),
            (Op::SpecConstantOp, [op, operands @ ..]) => {
                return self.evaluate(&Instruction { op: Op(*op as u16), operands, ..*instruction });
            }
            _ => return self.evaluate(instruction),
        };
        let bits = match self.program.decoration(instruction.id, None, Decoration::SpecId) {
            None => default,
            Some(number) if let Some(&given) = self.setting.specialized.get(number as usize) => format.fit(given),
            Some(number) => self.setting.inputs.specialized(number, default, format),
        };
        Ok(Value::from_elem(Scalar::Bits(bits), 1))
    }

    /// A variable whose memory others can see or write.
    fn outer_variable(&mut self, variable: &Instruction) -> Step {
        let program = self.program;
        let (ty, initializer) = self.contents(variable);
        let block = innermost(program, ty);
        let class = match variable.operands[0] {
            StorageClass::Uniform if program.has(block, Decoration::BufferBlock) => StorageClass::StorageBuffer,
            class => class,
        };
        let is_explicit = match class {
            StorageClass::Workgroup => program.has(block, Decoration::Block),
            StorageClass::Input | StorageClass::Output => false,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => true,
            _ => class == StorageClass::ShaderRecordBufferKHR,
        };
        let nameless =
            if is_explicit { None } else { program.nameless.iter().position(|it| it.variable == variable.id) };
        let space = match nameless {
            Some(index) => self.nameless_space(index, class),
            None => self.named_space(variable.id, block, class),
        };
        // It is an image's texels that are volatile, and not its handle.
        let is_volatile = program.has(variable.id, Decoration::Volatile) && class != StorageClass::UniformConstant;
        let is_in_descriptor_array = block != ty && program.has(variable.id, Decoration::Binding);
        let pointer = Pointer { is_explicit, is_volatile, is_in_descriptor_array, ..Pointer::outer(space, 0) };
        if let Some(initializer) = initializer
            && (nameless.is_some() || class == StorageClass::Output)
        {
            self.write(pointer, ty, &self.copy(initializer)?);
        }
        self.define(variable, &[Scalar::Pointer(pointer)])
    }

    /// The memory of a variable that is known by its decorations. `block` is its type without arrays.
    fn named_space(&mut self, variable: Id, block: Id, class: u32) -> u32 {
        let program = self.program;
        let is_restricted = program.has(variable, Decoration::Restrict)
            || program.decoration(block, Some(0), Decoration::Restrict).is_some();
        if class == StorageClass::StorageBuffer && !is_restricted && self.setting.inputs.buffers_alias() {
            return PHYSICAL;
        }
        // Zero stands for a decoration that it lacks.
        let names = NAMING.map(|decoration| program.decoration(variable, None, decoration).map_or(0, |n| n + 1));
        let invocation = if class == StorageClass::Input { self.setting.inputs.invocation } else { 0 };
        let key = hash([class.into(), hash(names), invocation]);
        self.memory.matched(key, self.sharing(variable, class), variable)
    }

    /// The memory of the variable at an index among the nameless ones.
    fn nameless_space(&mut self, index: usize, class: u32) -> u32 {
        let Nameless { variable, outline } = self.program.nameless[index];
        let sharing = self.sharing(variable, class);
        if self.setting.unmatched.contains(&outline) {
            return self.memory.unmatched(outline, sharing, variable);
        }
        let rank = count(&self.program.nameless[..index], outline);
        self.memory.matched(mix(outline, rank as u64), sharing, variable)
    }

    fn sharing(&self, variable: Id, class: u32) -> Sharing {
        let builtin = self.program.decoration(variable, None, Decoration::BuiltIn);
        let shares_outputs = matches!(
            self.setting.entry.model,
            ExecutionModel::TessellationControl
                | ExecutionModel::MeshEXT
                | ExecutionModel::MeshNV
                | ExecutionModel::TaskNV
        );
        match class {
            StorageClass::Input => match builtin {
                Some(BuiltIn::WorkgroupId..=BuiltIn::LocalInvocationIndex) => Sharing::Index,
                Some(BuiltIn::SubgroupId | BuiltIn::SubgroupLocalInvocationId | BuiltIn::InvocationId) => {
                    Sharing::Index
                }
                _ => Sharing::Constant,
            },
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::PushConstant => Sharing::Constant,
            StorageClass::ShaderRecordBufferKHR => Sharing::Constant,
            StorageClass::Output if shares_outputs => Sharing::Shared,
            StorageClass::StorageBuffer | StorageClass::Workgroup | StorageClass::AtomicCounter => Sharing::Shared,
            StorageClass::TaskPayloadWorkgroupEXT => Sharing::Shared,
            _ => Sharing::Handed,
        }
    }
}
