//! Constants, and the specialization constants that have a default of their own.

use glissa_ir::{List, Modes, Type, TypeId, Value};
use glissa_language::Scalar;
use glissa_spirv::{Capability, Id, Op, Words};

use crate::{Lowerer, small_floats};

/// The scalars in a constant from which on finding it is cheaper than building it again.
const LARGE: usize = 16;

/// The large constants that were made, by their type and the address of their scalars.
pub type LargeConstants = rustc_hash::FxHashMap<(TypeId, *const Value), Id>;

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
    Words::from_slice(&[bits as u32, (bits >> 32) as u32][..if scalar.bits() == 64 { 2 } else { 1 }])
}

impl Lowerer<'_> {
    pub fn scalar_constant(&mut self, scalar: Scalar, value: Value) -> Id {
        if scalar.bits() < 32 {
            self.declare_arithmetic(1 << scalar as u32);
        }
        let ty = self.scalar_type(scalar);
        match scalar {
            Scalar::Bool => {
                self.module.intern(if value.as_bool() { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[])
            }
            _ if scalar.bits() <= 32 => self.module.intern(Op::Constant, ty, &[bits(scalar, value) as u32]),
            _ => self.module.intern(Op::Constant, ty, &literal(scalar, value)),
        }
    }

    pub fn specialization_constant(&mut self, scalar: Scalar, default: Value) -> Id {
        let ty = self.scalar_type(scalar);
        match scalar {
            Scalar::Bool => self.module.global(
                if default.as_bool() { Op::SpecConstantTrue } else { Op::SpecConstantFalse },
                ty,
                &[],
            ),
            _ => self.module.global(Op::SpecConstant, ty, &literal(scalar, default)),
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
        match self.module.op(ty) {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => constant,
            _ => self.composite_constant(ty, &Words::from_elem(constant, self.constituents(ty) as usize)),
        }
    }

    /// Whether one constituent stands for all, which also serves where their number is not known.
    pub fn replicates(&mut self, ty: Id, constituents: &[Id]) -> bool {
        let wanted = self.has_mode(Modes::USE_REPLICATED_COMPOSITES) || self.module.op(ty) == Op::TypeVectorIdEXT;
        let replicates = wanted && !constituents.is_empty() && constituents.iter().all(|&id| id == constituents[0]);
        if replicates {
            self.require(Capability::ReplicatedCompositesEXT, "SPV_EXT_replicated_composites");
        }
        replicates
    }

    pub fn composite_constant(&mut self, ty: Id, constituents: &[Id]) -> Id {
        let is_specialized = constituents.iter().any(|&id| self.is_specialized(id));
        match (self.replicates(ty, constituents), is_specialized) {
            (true, true) => self.module.global(Op::SpecConstantCompositeReplicateEXT, ty, &constituents[..1]),
            (true, false) => self.module.intern(Op::ConstantCompositeReplicateEXT, ty, &constituents[..1]),
            (false, true) => self.module.global(Op::SpecConstantComposite, ty, constituents),
            (false, false) => self.module.intern(Op::ConstantComposite, ty, constituents),
        }
    }

    pub fn is_specialized(&self, id: Id) -> bool {
        matches!(
            self.module.op(id),
            Op::SpecConstant
                | Op::SpecConstantTrue
                | Op::SpecConstantFalse
                | Op::SpecConstantComposite
                | Op::SpecConstantCompositeReplicateEXT
                | Op::SpecConstantOp
        )
    }

    pub fn is_constant(&self, id: Id) -> bool {
        self.module.is_global(id) && !matches!(self.module.op(id), Op::Variable | Op::UntypedVariableKHR)
    }

    /// The constant that a folded expression stands for. A large one is made once, however often it is named.
    pub fn folded(&mut self, ty: TypeId, values: List<Value>) -> Id {
        let scalars = &self.ir.values[values];
        if scalars.len() <= LARGE {
            return self.constant(ty, &mut &*scalars);
        }
        if let Some(&known) = self.types.large_constants.get(&(ty, scalars.as_ptr())) {
            return known;
        }
        let id = self.constant(ty, &mut &*scalars);
        if self.is_constant(id) {
            self.types.large_constants.insert((ty, scalars.as_ptr()), id);
        }
        id
    }

    /// A constant of any type, from the front of its flattened scalars.
    pub fn constant(&mut self, ty: TypeId, values: &mut &[Value]) -> Id {
        let types = &self.ir.types;

        if let Type::Scalar(scalar) = types[ty] {
            return self.next_scalar(scalar, values);
        }
        let id = self.ty(ty);
        let (element, count) = match types[ty] {
            Type::Struct(definition) => {
                let members: Words =
                    types[definition].members.iter().map(|member| self.constant(member.ty, values)).collect();
                return self.composite_constant(id, &members);
            }
            Type::Reference(_) => {
                let address = self.next_scalar(Scalar::U64, values);
                return self.op(Op::Bitcast, id, &[address]);
            }
            Type::CoopMatrix(matrix) => (TypeId::scalar(types.coop_matrices[matrix].scalar), 1),
            _ => match types.element(ty) {
                Some(element) => (element, self.constituents(id)),
                None => return self.module.intern(Op::ConstantNull, id, &[]),
            },
        };
        // A cooperative or long vector may have one value for all its lanes.
        let count = if self.module.op(id) == Op::TypeVectorIdEXT && values.len() == 1 { 1 } else { count };
        let constituents: Words = (0..count).map(|_| self.constant(element, values)).collect();
        self.composite_constant(id, &constituents)
    }

    fn next_scalar(&mut self, scalar: Scalar, values: &mut &[Value]) -> Id {
        let value = self.sure_or(values.split_off_first().copied(), Value::Int(0));
        self.scalar_constant(scalar, value)
    }
}
