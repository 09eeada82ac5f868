//! Constants, and the specialization constants that have a default of their own.

use glissa_ir::{Modes, Value};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Id, Op, Words};

use crate::module::{Module, small_floats};

/// The bit pattern of a constant. Narrow signed integers are sign-extended, as SPIR-V's literals must be.
#[inline]
fn bits(scalar: Scalar, value: Value) -> u64 {
    match scalar {
        Scalar::F32 => (value.as_f64() as f32).to_bits().into(),
        Scalar::Bool => value.as_bool().into(),
        Scalar::F64 => value.as_f64().to_bits(),
        Scalar::U8 => u64::from(value.as_i64() as u8),
        Scalar::U16 => u64::from(value.as_i64() as u16),
        Scalar::I8 => value.as_i64() as i8 as u64,
        Scalar::I16 => value.as_i64() as i16 as u64,
        _ if scalar.is_float() => small_floats::encode(scalar, value.as_f64() as f32).into(),
        _ => value.as_i64() as u64,
    }
}

/// The literal operands for a number.
pub fn literal(scalar: Scalar, value: Value) -> Words {
    let bits = bits(scalar, value);
    let low = bits as u32;
    let high = (bits >> 32) as u32;
    if scalar.bits() == 64 { Words::from_slice(&[low, high]) } else { Words::from_slice(&[low]) }
}

impl Module<'_> {
    pub fn scalar_constant(&mut self, scalar: Scalar, value: Value) -> Id {
        if scalar.bits() < 32 {
            self.declare_arithmetic(1 << scalar as u32);
        }
        let ty = self.scalar_type(scalar);
        match scalar {
            Scalar::Bool => self.intern(if value.as_bool() { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[]),
            _ if scalar.bits() <= 32 => self.intern(Op::Constant, ty, &[bits(scalar, value) as u32]),
            _ => self.intern(Op::Constant, ty, &literal(scalar, value)),
        }
    }

    pub fn specialization_constant(&mut self, scalar: Scalar, default: Value) -> Id {
        let ty = self.scalar_type(scalar);
        match scalar {
            Scalar::Bool => {
                self.global(if default.as_bool() { Op::SpecConstantTrue } else { Op::SpecConstantFalse }, ty, &[])
            }
            _ => self.global(Op::SpecConstant, ty, &literal(scalar, default)),
        }
    }

    /// A small whole number as a constant of any component type.
    pub fn number(&mut self, scalar: Scalar, value: i64) -> Id {
        self.scalar_constant(scalar, Value::Int(value))
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.number(Scalar::U32, value.into())
    }

    pub fn int(&mut self, value: i32) -> Id {
        self.number(Scalar::I32, value.into())
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        self.number(Scalar::Bool, value.into())
    }

    /// A constant in every lane of the shape of `like`.
    pub fn splat_constant(&mut self, constant: Id, like: Id) -> Id {
        let ty = self.reshaped(like, self.type_of(constant));
        match self.op(ty) {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => constant,
            _ => self.composite_constant(ty, &Words::from_elem(constant, self.constituents(ty) as usize)),
        }
    }

    /// Whether to use a `…ReplicateEXT` instruction, which gives one constituent for all. If so, this declares its
    /// capability. A vector whose length is a specialization constant can be built in no other way.
    pub fn replicates(&mut self, ty: Id, constituents: &[Id]) -> bool {
        let wanted = self.input.has_mode(Modes::USE_REPLICATED_COMPOSITES) || self.op(ty) == Op::TypeVectorIdEXT;
        let replicates = wanted && !constituents.is_empty() && constituents.iter().all(|&id| id == constituents[0]);
        if replicates {
            self.require(Capability::ReplicatedCompositesEXT, "SPV_EXT_replicated_composites");
        }
        replicates
    }

    pub fn composite_constant(&mut self, ty: Id, constituents: &[Id]) -> Id {
        let is_specialized = constituents.iter().any(|&id| self.is_specialized(id));
        // Equal constants share an id. Specialization constants never do.
        match (self.replicates(ty, constituents), is_specialized) {
            (true, true) => self.global(Op::SpecConstantCompositeReplicateEXT, ty, &constituents[..1]),
            (true, false) => self.intern(Op::ConstantCompositeReplicateEXT, ty, &constituents[..1]),
            (false, true) => self.global(Op::SpecConstantComposite, ty, constituents),
            (false, false) => self.intern(Op::ConstantComposite, ty, constituents),
        }
    }

    fn is_specialized(&self, id: Id) -> bool {
        matches!(
            self.op(id),
            Op::SpecConstant
                | Op::SpecConstantTrue
                | Op::SpecConstantFalse
                | Op::SpecConstantComposite
                | Op::SpecConstantCompositeReplicateEXT
                | Op::SpecConstantOp
        )
    }

    pub fn is_constant(&self, id: Id) -> bool {
        self.is_global(id) && !matches!(self.op(id), Op::Variable | Op::UntypedVariableKHR)
    }

    pub fn uints(&mut self, numbers: &[u32]) -> Words {
        numbers.iter().map(|&number| self.uint(number)).collect()
    }
}
