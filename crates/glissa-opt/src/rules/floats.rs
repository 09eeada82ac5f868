//! Float arithmetic. It is never regrouped, and `x * 0.0` and `x + 0.0` stay: they are not `0.0` and `x` for every `x`.

use glissa_spirv::Op;

use super::evaluate::{decode, encode};
use super::{constant, rewrite};
use crate::builder::Builder;
use crate::ir::{Inst, Kind, Marks, Value};

/// A constant operand of an instruction that commutes is on the right.
pub fn simplify(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    // Under a mode that flushes subnormal numbers, even `x * 1.0` does something.
    if b.module.features.has_float_modes {
        return None;
    }
    let ty = b.module.scalar(inst.ty);
    let number = |value| decode(b.module.splat(value)?, ty).filter(|_| ty.kind == Kind::Float);
    let (&x, y) = (operands.first()?, operands.get(1).copied().unwrap_or_default());
    let simpler = match (inst.op, b.view(x), number(y), b.view(y)) {
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, _, Some(1.0), _) => Some(x),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, _, Some(-1.0), _) => rewrite(b, inst, Op::FNegate, &[x]),
        (Op::FAdd, _, Some(zero @ 0.0), _) if zero.is_sign_negative() => Some(x),
        (Op::FSub, _, Some(zero @ 0.0), _) if zero.is_sign_positive() => Some(x),
        (Op::FNegate, (Op::FNegate, &[p]), ..) => Some(p),
        (Op::FAdd, _, _, (Op::FNegate, &[q])) => rewrite(b, inst, Op::FSub, &[x, q]),
        (Op::FAdd, (Op::FNegate, &[p]), ..) => rewrite(b, inst, Op::FSub, &[y, p]),
        (Op::FSub, _, _, (Op::FNegate, &[q])) => rewrite(b, inst, Op::FAdd, &[x, q]),
        (Op::FMul | Op::FDiv, (Op::FNegate, &[p]), _, (Op::FNegate, &[q])) => rewrite(b, inst, inst.op, &[p, q]),
        (Op::FMul | Op::FDiv, (Op::FNegate, &[p]), Some(factor), _) => {
            let negated = constant(b, inst, encode(-factor, ty)?)?;
            rewrite(b, inst, inst.op, &[p, negated])
        }
        // Widened, and narrowed again.
        (Op::FConvert, (Op::FConvert, &[p]), ..) if b.type_of(p) == inst.ty && ty.kind == Kind::Float => {
            Some(p).filter(|_| b.module.scalar(b.type_of(x)).width > ty.width)
        }
        _ => None,
    }?;
    // A `precise` operation keeps what comes before it from being fused with what comes after.
    let source = b.definition(simpler).0;
    let may_fuse = !source.marks.has(Marks::NO_CONTRACTION) && (Op::FNegate..=Op::Dot).contains(&source.op);
    if inst.marks.has(Marks::NO_CONTRACTION) && may_fuse { None } else { Some(simpler) }
}
