//! Reads and makes constants. The questions here take any value, and have no answer for one that is not a constant.

use glissa_spirv::Op;

use crate::{Inst, InstId, Module, Opcode, ScalarKind, TypeId, Value};

#[derive(Clone, Copy)]
pub struct Constant {
    pub ty: TypeId,
    pub value: ConstantValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantValue {
    /// The bits of a scalar, or of each component of a short vector whose components are all equal.
    Splat(u64),
    /// It is known, but is not one number that we can compute with.
    Composite,
    /// An `OpUndef`.
    Undefined,
    /// A specialization constant, whose value comes later, or a kind that we do not look into.
    Unknown,
}

impl Module {
    pub(crate) fn decode_constant(&self, declaration: InstId) -> Constant {
        let Inst { op, ty, .. } = self.declarations[declaration];
        let splat = |bits: u64| match self[ty].scalar {
            Some(scalar) => ConstantValue::Splat(bits & scalar.mask()),
            None => ConstantValue::Composite,
        };
        let value = match (op, self.declarations.literals(declaration)) {
            (Opcode::Core(Op::ConstantTrue), _) => splat(1),
            (Opcode::Core(Op::ConstantFalse | Op::ConstantNull), _) => splat(0),
            (Opcode::Core(Op::Constant), &[low]) => splat(low.into()),
            (Opcode::Core(Op::Constant), &[low, high]) => splat(u64::from(high) << 32 | u64::from(low)),
            (Opcode::Core(Op::ConstantComposite), _) => match *self.declarations.operands(declaration) {
                [first, ref rest @ ..]
                    if self.components(ty) > 1
                        && rest.iter().all(|&other| other == first)
                        && let Some(bits) = self.splat(first) =>
                {
                    splat(bits)
                }
                _ => ConstantValue::Composite,
            },
            (Opcode::Core(Op::Undef), _) => ConstantValue::Undefined,
            _ => ConstantValue::Unknown,
        };
        Constant { ty, value }
    }

    #[inline]
    fn constant_value(&self, value: Value) -> ConstantValue {
        value.as_constant().map_or(ConstantValue::Unknown, |constant| self[constant].value)
    }

    /// Whether its value is known now. That of a specialization constant is not.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.constant_value(value), ConstantValue::Splat(_) | ConstantValue::Composite)
    }

    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        self.constant_value(value) == ConstantValue::Undefined
    }

    /// See [`ConstantValue::Splat`].
    #[inline]
    pub fn splat(&self, value: Value) -> Option<u64> {
        if let ConstantValue::Splat(bits) = self.constant_value(value) { Some(bits) } else { None }
    }

    /// A constant integer that is not negative, even if it is read as signed.
    #[inline]
    pub fn index(&self, value: Value) -> Option<u32> {
        let Constant { ty, value: ConstantValue::Splat(bits) } = self[value.as_constant()?] else { return None };
        self[ty].scalar?.sign_extend(bits).try_into().ok()
    }

    /// The bits of one component of a constant scalar or vector.
    pub fn component_bits(&self, value: Value, component: usize) -> Option<u64> {
        match self.constant_value(value) {
            ConstantValue::Splat(bits) => Some(bits),
            ConstantValue::Composite => self.splat(*self.operands_of(value).get(component)?),
            _ => None,
        }
    }

    /// A member of a composite constant, if it has a constant of its own or can be given one.
    pub fn member(&mut self, composite: Value, index: u32) -> Option<Value> {
        let constant = composite.as_constant()?;
        let ty = self.member_type(self[constant].ty, index)?;
        let Opcode::Core(op) = self.declared(constant).op else { return None };
        match op {
            // A decoration, such as `WorkgroupSize` or `SpecId`, does not change which members it has.
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.operands_of(constant).get(index as usize).copied()
            }
            Op::ConstantCompositeReplicateEXT => self.operands_of(constant).first().copied(),
            // A type that a phi cannot have may not be that of a constant either.
            _ if !self[ty].contents.allows_phi => None,
            Op::ConstantNull if self[ty].scalar.is_some() => Some(self.constant(ty, 0)),
            Op::ConstantNull => Some(self.intern(Inst::new(Op::ConstantNull, ty), &[], &[])),
            Op::Undef => Some(self.undefined(ty)),
            _ => None,
        }
    }

    pub fn undefined(&mut self, ty: TypeId) -> Value {
        self.intern(Inst::new(Op::Undef, ty), &[], &[])
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        let ty = self.bool_type();
        self.constant(ty, value.into())
    }

    /// A scalar, or a short vector with these bits in each component. Its type must have a [`crate::Type::scalar`].
    pub fn constant(&mut self, ty: TypeId, bits: u64) -> Value {
        let Some(scalar) = self[ty].scalar else { return self.undefined(ty) };
        let components = self.components(ty);
        if components > 1 {
            let component = self.constant(self.component_type(ty), bits);
            return self.composite(ty, &[component; 4][..components]);
        }
        // SPIR-V wants the unused bits of a narrow signed number to be copies of its sign.
        let bits =
            if scalar.kind == ScalarKind::Signed { scalar.sign_extend(bits) as u64 } else { bits & scalar.mask() };
        let words = [bits as u32, (bits >> 32) as u32];
        let (op, literals) = match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, &[][..]),
            (_, 64) => (Op::Constant, &words[..]),
            _ => (Op::Constant, &words[..1]),
        };
        self.intern(Inst::new(op, ty), &[], literals)
    }

    /// A constant of the [`Module::index_type`].
    pub fn index_constant(&mut self, index: u32) -> Value {
        let ty = self.index_type();
        self.constant(ty, index.into())
    }

    pub fn composite(&mut self, ty: TypeId, members: &[Value]) -> Value {
        self.intern(Inst::new(Op::ConstantComposite, ty), members, &[])
    }
}
