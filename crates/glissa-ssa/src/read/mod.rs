//! Reads a view of a module into this form: the globals first, and then each function.
//!
//! The reader checks only what it needs. The [`crate::verify`] of a body checks dominance and types.

mod annotations;
mod blocks;
mod cases;
mod globals;
mod instructions;
mod preamble;
mod structure;

use glissa_spirv::view::{FlawKind, View};
use glissa_spirv::{Id, Instruction, Misfit, Op};

use crate::error::{Error, Result};
use crate::{Functions, Inst, Module, NamesId, TypeId, Value};

#[derive(Clone, Copy, Default)]
pub struct ReadOptions {
    /// Leaves out names, sources and `OpLine`.
    pub strip_debug: bool,
    /// It is asked at once, so that what follows sees the constant: the length of an array, for one.
    pub fold: Option<Fold>,
}

/// Gives the constant that an `OpSpecConstantOp` comes to, if it can. It gets the type, the opcode and the operands.
pub type Fold = fn(&mut Module, TypeId, Op, &[Value], &[u32]) -> Option<Value>;

pub fn read(view: &View, options: ReadOptions) -> Result<(Module, Functions)> {
    match view.flaws().first() {
        Some(flaw) if flaw.kind == FlawKind::UnknownOpcode => {
            return Err(Error::Unsupported("has an instruction that glissa does not know"));
        }
        Some(&flaw) => return Err(glissa_spirv::ReadError::from(flaw).into()),
        None => {}
    }
    let expected_globals = (view.words().len() / 16).clamp(32, 4096);
    let mut reader = Reader {
        view,
        options,
        module: Module::new(view.header(), expected_globals),
        values: vec![None; view.id_count()],
        offset: 0,
        unresolved: Vec::new(),
        sets: Vec::new(),
    };
    reader.read_globals()?;
    let mut functions = Functions::with_capacity(view.functions().len());
    let mut blocks = blocks::Blocks::default();
    for function in view.functions() {
        functions.push(structure::read_function(&mut reader, &mut blocks, function)?);
    }
    reader.resolve_decorations()?;
    Ok((reader.module, functions))
}

struct Reader<'a> {
    view: &'a View<'a>,
    options: ReadOptions,
    module: Module,
    /// What each id of the input has become, so far. A function's own ids are forgotten when the next is read.
    values: Vec<Option<Value>>,
    /// Of the instruction that is being read, for messages.
    offset: usize,
    /// The decorations whose operands are ids, which may be defined after their targets.
    unresolved: Vec<annotations::Unresolved<'a>>,
    /// The imports whose instructions we can read.
    sets: Vec<(Id, globals::InstructionSet)>,
}

impl Reader<'_> {
    fn damaged(&self, problem: &'static str) -> Error {
        Error::Damaged { offset: self.offset, problem }
    }

    fn too_short(&self) -> Error {
        self.damaged("an instruction lacks an operand")
    }

    /// All of an instruction but its operands and its place in the source, and then its names.
    #[inline(always)]
    fn head(&mut self, instruction: &Instruction) -> Result<(Inst, Option<NamesId>)> {
        let Some(shape) = instruction.op.shape() else { return Err(self.damaged("an opcode is not in the grammar")) };
        let ty = if shape.has_type { self.ty(instruction.ty)? } else { TypeId::UNIT };
        let mut inst = Inst::new(instruction.op, ty);
        inst.literal_places = shape.literals(instruction.op, instruction.operands).map_err(|misfit| match misfit {
            Misfit::TooFew => self.too_short(),
            Misfit::Unknown => Error::Unsupported("has an operand that glissa does not know"),
        })?;
        if !self.view.is_annotated(instruction.id) {
            return Ok((inst, None));
        }
        let (decorations, names) = self.read_annotations(instruction.id);
        Ok((inst.with_decorations(decorations), names))
    }

    #[inline]
    fn lookup(&self, id: Id) -> Option<Value> {
        *self.values.get(id as usize)?
    }

    #[inline]
    fn ty(&self, id: Id) -> Result<TypeId> {
        self.lookup(id).and_then(Value::as_type).ok_or_else(|| self.damaged("a result's type is not a type"))
    }

    #[inline]
    fn value(&self, id: Id) -> Result<Value> {
        self.lookup(id).ok_or_else(|| self.undefined_id())
    }

    fn undefined_id(&self) -> Error {
        self.damaged("an id is used where it is not defined")
    }

    fn global(&self, id: Id) -> Result<Value> {
        match self.value(id)? {
            value if value.is_inst() => Err(self.damaged("a function's value is used where a global is needed")),
            global => Ok(global),
        }
    }

    /// The view has checked that the result is within the bound, and is defined only here.
    #[inline]
    fn define(&mut self, result: Id, value: Value) {
        self.values[result as usize] = Some(value);
    }
}
