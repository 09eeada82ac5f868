//! The length of an array that comes from specialization constants: its default, and its text as an `override`.

use std::fmt::Write;

use glissa_spirv::Op;
use glissa_ssa::{Opcode, Value};

use crate::body::binary_operator;
use crate::syntax::Expr;
use crate::types::Scalar;
use crate::writer::Writer;
use crate::{Result, refuse, sound};

fn cannot_follow<T>() -> Result<T> {
    refuse("the size of an array comes from specialization constants in a way that WGSL cannot follow")
}

impl Writer<'_> {
    /// Whether `override_length` can write it. Its default must be known, which bounds the work here.
    pub fn is_spelt_as_override(&self, constant: Value) -> bool {
        if let Some(member) = self.extracted(constant) {
            return self.is_spelt_as_override(member);
        }
        let Some(op) = self.operation_of(constant) else { return true };
        (op == Op::Select || binary_operator(op).is_some())
            && self.module.operands_of(constant).iter().all(|&it| self.is_spelt_as_override(it))
    }

    /// The name of the length of an array in `resizable`.
    pub fn override_length(&mut self, variable_name: &str, length: Value) -> Result<Expr> {
        let value = self.override_expression(length)?;
        if value.depth == 0 {
            return Ok(value);
        }
        let name = self.names.global(&format!("{variable_name}_length"));
        _ = writeln!(self.text.constants, "override {name} = {value};");
        Ok(Expr::constant(name))
    }

    fn override_expression(&mut self, constant: Value) -> Result<Expr> {
        let module = self.module;
        if let Some(member) = self.extracted(constant) {
            return self.override_expression(member);
        }
        let Some(op) = self.operation_of(constant) else { return self.constant(constant) };
        let operands = module.operands_of(constant);
        let Some((operator, sign)) = binary_operator(op) else {
            // It is a selection, whose operands WGSL takes in the opposite order.
            let arguments =
                operands.iter().rev().map(|&it| self.override_expression(it)).collect::<Result<Vec<_>>>()?;
            return Ok(Expr::call("select", &arguments));
        };
        let &[left, right] = sound(operands.as_array())?;
        let wanted = self.scalar_of(constant)?;
        // glslang changes the sign of a constant by adding 0.
        if op == Op::IAdd && module.splat(right) == Some(0) {
            return self.override_as(left, wanted);
        }
        let scalar = sign.apply(self.scalar_of(left)?);
        let right = self.override_as(right, if matches!(operator, "<<" | ">>") { Scalar::U32 } else { scalar })?;
        let value = self.override_as(left, scalar)?.binary(operator, &right);
        Ok(if wanted.is_integer() && wanted != scalar { Expr::call(wanted.name(), &[value]) } else { value })
    }

    fn override_as(&mut self, constant: Value, scalar: Scalar) -> Result<Expr> {
        if let Some(bits) = self.module.splat(constant) {
            return Ok(self.literal(scalar, bits as u32));
        }
        let value = self.override_expression(constant)?;
        Ok(if self.scalar_of(constant)? == scalar { value } else { Expr::call(scalar.name(), &[value]) })
    }

    fn scalar_of(&mut self, constant: Value) -> Result<Scalar> {
        Ok(self.numeric(self.module.declared(constant).ty)?.scalar)
    }

    fn operation_of(&self, constant: Value) -> Option<Op> {
        match (self.module.declared(constant).op, self.module.literals_of(constant)) {
            (Opcode::Core(Op::SpecConstantOp), &[op, ..]) => Some(Op(op as u16)),
            _ => None,
        }
    }

    /// The member that a specialization constant takes from a composite, such as `gl_WorkGroupSize.x`.
    pub fn extracted(&self, constant: Value) -> Option<Value> {
        let module = self.module;
        match (module.declared(constant).op, module.literals_of(constant), module.operands_of(constant)) {
            (Opcode::Core(Op::SpecConstantOp), &[op, index], &[whole])
                if op == Op::CompositeExtract.0.into() && module.declared(whole).op == Op::SpecConstantComposite =>
            {
                module.operands_of(whole).get(index as usize).copied()
            }
            _ => None,
        }
    }

    /// The bits of an integer or a boolean while no specialization constant is set.
    pub fn default_value(&mut self, constant: Value) -> Result<u32> {
        /// Operands can be shared, so the depth alone does not bound the work.
        const MOST_STEPS: usize = 1000;
        self.evaluate(constant, &mut { MOST_STEPS })
    }

    fn evaluate(&mut self, constant: Value, steps: &mut usize) -> Result<u32> {
        let module = self.module;
        let Some(left) = steps.checked_sub(1) else { return cannot_follow() };
        *steps = left;
        if let Some(member) = self.extracted(constant) {
            return self.nested(|this| this.evaluate(member, steps));
        }
        let op = match (module.declared(constant).op, module.literals_of(constant)) {
            (Opcode::Core(Op::Constant | Op::SpecConstant), &[bits] | &[bits, 0]) => return Ok(bits),
            (Opcode::Core(Op::ConstantTrue | Op::SpecConstantTrue), _) => return Ok(1),
            (Opcode::Core(Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull), _) => return Ok(0),
            (Opcode::Core(Op::SpecConstantOp), &[op]) => Op(op as u16),
            _ => return cannot_follow(),
        };
        let mut operands = Vec::new();
        for &operand in module.operands_of(constant) {
            operands.push(self.nested(|this| this.evaluate(operand, steps))?);
        }
        fold(op, &operands).map_or_else(cannot_follow, Ok)
    }
}

/// An operation on the bits of integers or booleans. It gives nothing where SPIR-V leaves the result undefined.
fn fold(op: Op, operands: &[u32]) -> Option<u32> {
    let (a, b) = match (op, operands) {
        (Op::SNegate, &[a]) => return Some(a.wrapping_neg()),
        (Op::Not, &[a]) => return Some(!a),
        (Op::LogicalNot, &[a]) => return Some(a ^ 1),
        (Op::Select, &[condition, then, otherwise]) => return Some(if condition != 0 { then } else { otherwise }),
        (_, &[a, b]) => (a, b),
        _ => return None,
    };
    let [signed_a, signed_b] = [a, b].map(u32::cast_signed);
    Some(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)?.cast_unsigned(),
        Op::UMod => a.checked_rem(b)?,
        Op::SMod | Op::SRem if signed_a >= 0 && signed_b > 0 => a % b,
        Op::ShiftLeftLogical => a.checked_shl(b)?,
        Op::ShiftRightLogical => a.checked_shr(b)?,
        Op::ShiftRightArithmetic => signed_a.checked_shr(b)?.cast_unsigned(),
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => return None,
    })
}
