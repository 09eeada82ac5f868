//! Float arithmetic. It is never regrouped. `x * 0.0` and `x + 0.0` stay, since they are not `0.0` and `x` for every
//! `x`.

use glissa_spirv::Op;
use glissa_ssa::{Decorations, Inst, Opcode, Value};

use super::float_bits::{decode, encode};
use super::{constant, rewrite};
use crate::builder::Builder;

/// A constant operand of an instruction that commutes is on the right.
pub fn simplify(b: &mut Builder, inst: Inst, op: Op, operands: &[Value]) -> Option<Value> {
    // Under a mode that flushes subnormal numbers, even `x * 1.0` does something.
    if b.module.features.has_float_modes {
        return None;
    }
    let simpler = match *operands {
        [x] => unary(b, inst, op, x),
        [x, y] => binary(b, inst, op, x, y),
        _ => None,
    }?;
    // A `precise` operation keeps what comes before it from being fused with what comes after.
    if inst.decorations.has(Decorations::NO_CONTRACTION) && may_be_fused(b.definition(simpler)) {
        return None;
    }
    Some(simpler)
}

fn may_be_fused(inst: &Inst) -> bool {
    let is_arithmetic = matches!(inst.op, Opcode::Core(op) if (Op::FNegate..=Op::Dot).contains(&op));
    is_arithmetic && !inst.decorations.has(Decorations::NO_CONTRACTION)
}

fn unary(b: &Builder, inst: Inst, op: Op, x: Value) -> Option<Value> {
    let &[original] = b.made_by(x, op)? else { return None };
    let is_undone = match op {
        Op::FNegate => true,
        // Widened, and narrowed again.
        Op::FConvert => {
            let narrow = b.module[inst.ty].scalar?;
            narrow.is_float() && b.type_of(original) == inst.ty && b.module[b.type_of(x)].width > narrow.width
        }
        _ => false,
    };
    is_undone.then_some(original)
}

fn binary(b: &mut Builder, inst: Inst, op: Op, x: Value, y: Value) -> Option<Value> {
    let scalar = b.module[inst.ty].scalar;
    let number = match (scalar, b.module.splat(y)) {
        (Some(scalar), Some(bits)) if scalar.is_float() => decode(bits, scalar),
        _ => None,
    };
    let negated = |value| b.made_by(value, Op::FNegate)?.first().copied();
    // `number` is `y` if that is a constant. `p` and `q` are there if `x` is `-p` and `y` is `-q`.
    match (op, number, negated(x), negated(y)) {
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, Some(1.0), ..) => Some(x),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, Some(-1.0), ..) => rewrite(b, inst, Op::FNegate, &[x]),
        // Only these two leave the sign of a zero `x` as it is.
        (Op::FAdd, Some(zero @ 0.0), ..) if zero.is_sign_negative() => Some(x),
        (Op::FSub, Some(zero @ 0.0), ..) if zero.is_sign_positive() => Some(x),
        (Op::FAdd, _, _, Some(q)) => rewrite(b, inst, Op::FSub, &[x, q]),
        (Op::FAdd, _, Some(p), _) => rewrite(b, inst, Op::FSub, &[y, p]),
        (Op::FSub, _, _, Some(q)) => rewrite(b, inst, Op::FAdd, &[x, q]),
        (Op::FMul | Op::FDiv, _, Some(p), Some(q)) => rewrite(b, inst, op, &[p, q]),
        (Op::FMul | Op::FDiv, Some(factor), Some(p), _) => {
            let opposite = constant(b, inst, encode(-factor, scalar?)?)?;
            rewrite(b, inst, op, &[p, opposite])
        }
        _ => None,
    }
}
