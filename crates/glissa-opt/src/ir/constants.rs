//! Reads and makes constants.

use glissa_spirv::Op;

use super::module::{Constancy, Facts};
use super::{Inst, Kind, Module, Value};

impl Module<'_> {
    pub(super) fn constant_facts(&self, constant: Value) -> Facts {
        let (inst, operands) = self.global(constant);
        let (scalar, lanes) = (self.scalar(inst.ty), self.lanes(inst.ty));
        let splat = |bits: u64| match scalar.kind {
            Kind::Other => (Constancy::Composite, 0),
            _ => (Constancy::Splat, bits & scalar.mask()),
        };
        let (constancy, bits) = match (inst.op, operands) {
            (Op::ConstantTrue, _) => splat(1),
            (Op::ConstantFalse | Op::ConstantNull, _) => splat(0),
            (Op::Constant, &[low]) => splat(low.0.into()),
            (Op::Constant, &[low, high]) => splat(u64::from(high.0) << 32 | u64::from(low.0)),
            (Op::ConstantComposite, &[first, ref rest @ ..])
                if lanes > 1
                    && rest.iter().all(|&other| other == first)
                    && let Some(bits) = self.splat(first) =>
            {
                splat(bits)
            }
            (Op::ConstantComposite, _) => (Constancy::Composite, 0),
            _ => (Constancy::Unknown, 0),
        };
        Facts { constancy, bits, ..Facts::default() }
    }

    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self.facts(value).constancy != Constancy::Unknown
    }

    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        self.global(value).0.op == Op::Undef
    }

    /// The bits of a constant scalar, or of each component of a vector whose components are all the same.
    #[inline]
    pub fn splat(&self, value: Value) -> Option<u64> {
        let facts = self.facts(value);
        (facts.constancy == Constancy::Splat).then_some(facts.bits)
    }

    /// A constant integer that is not negative, even if it is read as signed.
    #[inline]
    pub fn index(&self, value: Value) -> Option<u32> {
        let bits = self.splat(value)?;
        self.scalar(self.global(value).0.ty).signed(bits).try_into().ok()
    }

    /// The bits of one component of a constant scalar or vector.
    pub fn lane_bits(&self, constant: Value, lane: usize) -> Option<u64> {
        self.splat(constant).or_else(|| match self.global(constant) {
            (Inst { op: Op::ConstantComposite, .. }, members) => self.splat(*members.get(lane)?),
            _ => None,
        })
    }

    /// A member of a global that is a composite, if it has a name of its own or can be given one.
    pub fn member(&mut self, composite: Value, index: u32) -> Option<Value> {
        let (inst, operands) = self.global(composite);
        let ty = self.member_type(inst.ty, index)?;
        match inst.op {
            // A decoration, such as `WorkgroupSize` or `SpecId`, does not change which members it has.
            Op::ConstantComposite | Op::SpecConstantComposite => operands.get(index as usize).copied(),
            Op::ConstantCompositeReplicateEXT => operands.first().copied(),
            _ if !self.facts(ty).layout.is_joinable => None,
            Op::ConstantNull => Some(self.zero(ty)),
            Op::Undef => Some(self.undefined(ty)),
            _ => None,
        }
    }

    pub fn undefined(&mut self, ty: Value) -> Value {
        self.intern(Inst::new(Op::Undef, ty), &[])
    }

    pub fn zero(&mut self, ty: Value) -> Value {
        match self.scalar(ty).kind {
            Kind::Other => self.intern(Inst::new(Op::ConstantNull, ty), &[]),
            _ => self.constant(ty, 0),
        }
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        let ty = self.bool_type();
        self.constant(ty, value.into())
    }

    /// A scalar, or a vector with these bits in each component.
    pub fn constant(&mut self, ty: Value, bits: u64) -> Value {
        let (scalar, lanes) = (self.scalar(ty), self.lanes(ty));
        if lanes > 1 {
            let component = self.constant(self.component_type(ty), bits);
            return self.composite(ty, &[component; 4][..lanes]);
        }
        let bits = if scalar.kind == Kind::Signed { scalar.signed(bits) as u64 } else { bits & scalar.mask() };
        let (op, words) = match (scalar.kind, scalar.width) {
            (Kind::Bool, _) => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, 0),
            (_, 64) => (Op::Constant, 2),
            _ => (Op::Constant, 1),
        };
        self.intern(Inst::new(op, ty).literals_from(0), &[Value(bits as u32), Value((bits >> 32) as u32)][..words])
    }

    pub fn index_constant(&mut self, index: u32) -> Value {
        let ty = self.index_type();
        self.constant(ty, index.into())
    }

    pub fn composite(&mut self, ty: Value, members: &[Value]) -> Value {
        self.intern(Inst::new(Op::ConstantComposite, ty), members)
    }
}
