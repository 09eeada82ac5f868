//! An instruction without its operands: what it does, the type of its result, and what is said about it.

use glissa_spirv::enumerants::Glsl;
use glissa_spirv::{LiteralPlaces, Op, Words};

use crate::{DebugId, Decorations, TypeId, Value};

/// The literal operands of one instruction, on the stack when they are few.
pub type Literals = Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// An instruction of SPIR-V, with the operands that it has there. A phi has only values: see [`crate::Control`].
    Core(Op),
    /// An instruction of `GLSL.std.450`, by its number. It has only the operands that follow that number.
    Glsl(u16),

    // These are read through `Code::control`, and made with `Code::push_control`.
    If,
    Loop,
    Switch,
    Block,
    Else,
    Continuing,
    Case,
    End,
    Break,
    Continue,
    FallThrough,
    Repeat,

    /// Its operands are variables. Each is undefined here, and is not used outside this region.
    Declare,
    /// Its result is its one operand. It is what is left of a phi that never changes, until its uses are renamed.
    Alias,
    /// These two are read through [`crate::Code::description`]. They keep nothing alive.
    DebugDeclare,
    DebugValue,
    /// Its operands are its instruction set, a `DebugFunction` and the function.
    DebugFunctionDefinition,
    /// The place of an instruction that was removed. Later instructions keep their positions, and so their names.
    Erased,
}

impl Opcode {
    #[inline]
    pub fn glsl(self) -> Option<Glsl> {
        if let Opcode::Glsl(number) = self { Some(Glsl(number.into())) } else { None }
    }

    #[inline]
    pub fn is_description(self) -> bool {
        matches!(self, Opcode::DebugDeclare | Opcode::DebugValue)
    }
}

impl From<Op> for Opcode {
    #[inline]
    fn from(op: Op) -> Opcode {
        Opcode::Core(op)
    }
}

impl PartialEq<Op> for Opcode {
    #[inline]
    fn eq(&self, op: &Op) -> bool {
        matches!(self, Opcode::Core(own) if own == op)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Opcode,
    /// [`TypeId::UNIT`] for an instruction that has no result type.
    pub ty: TypeId,
    pub decorations: Decorations,
    pub debug: Option<DebugId>,
    /// Where the literals stand among SPIR-V's operands. If it has no places, any literals follow the values.
    pub(crate) literal_places: LiteralPlaces,
}

impl Inst {
    #[inline]
    pub fn new(op: impl Into<Opcode>, ty: TypeId) -> Inst {
        Inst { op: op.into(), ty, decorations: Decorations::NONE, debug: None, literal_places: LiteralPlaces::NONE }
    }

    #[inline]
    pub fn without_result(op: impl Into<Opcode>) -> Inst {
        Inst::new(op, TypeId::UNIT)
    }

    /// Whether it has a result, if it is in a function.
    #[inline]
    pub fn has_result(&self) -> bool {
        self.ty != TypeId::UNIT
    }

    /// Another way to compute the same result. Its literals, if it has any, follow its values.
    #[inline]
    pub fn becomes(self, op: impl Into<Opcode>) -> Inst {
        Inst { op: op.into(), literal_places: LiteralPlaces::NONE, ..self }
    }

    #[inline]
    pub fn with_type(self, ty: TypeId) -> Inst {
        Inst { ty, ..self }
    }

    #[inline]
    pub fn with_decorations(self, decorations: Decorations) -> Inst {
        Inst { decorations, ..self }
    }

    #[inline]
    pub fn with_debug(self, debug: Option<DebugId>) -> Inst {
        Inst { debug, ..self }
    }

    /// Its one literal stands at a place among SPIR-V's operands, as the storage class of a variable stands first.
    pub(crate) fn with_literal_at(self, place: usize) -> Inst {
        Inst { literal_places: LiteralPlaces::NONE.with(place), ..self }
    }
}

/// A hash of an instruction, for finding its duplicates.
#[inline]
pub fn hash_instruction(inst: &Inst, operands: &[Value], literals: &[u32]) -> u64 {
    let mix = |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let op = match inst.op {
        Opcode::Core(Op(number)) | Opcode::Glsl(number) => number,
        _ => 0,
    };
    let mut hash = mix(u64::from(op) << 9, Value::from(inst.ty).key());
    for operand in operands {
        hash = mix(hash, operand.key());
    }
    for &literal in literals {
        hash = mix(hash, literal);
    }
    hash ^ hash >> 32
}
