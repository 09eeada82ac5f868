//! Integer arithmetic, bits, comparisons and casts. All of it wraps, so it may be regrouped.

use glissa_spirv::Op;

use super::{absorbing, constant, evaluate, rewrite, same};
use crate::builder::Builder;
use crate::ir::{Inst, Kind, Value};

/// A constant operand of an instruction that commutes is on the right.
pub fn simplify(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    match *operands {
        [x] => unary(b, inst, x),
        [x, y] if b.module.scalar(b.type_of(x)).is_integer() => match b.module.splat(y) {
            Some(bits) => with_constant(b, inst, x, y, bits).or_else(|| regroup(b, inst, x, bits)),
            None => binary(b, inst, x, y),
        },
        _ => None,
    }
}

fn unary(b: &mut Builder, inst: Inst, x: Value) -> Option<Value> {
    let (inner @ (Op::Not | Op::SNegate | Op::Bitcast | Op::UConvert | Op::SConvert), &[y]) = b.view(x) else {
        return None;
    };
    let [from, through] = [y, x].map(|value| b.module.scalar(b.type_of(value)));
    let to = b.module.scalar(inst.ty);
    if from.kind == Kind::Other || to.kind == Kind::Other {
        return None;
    }
    let inst = absorbing(b, inst, x);
    match (inst.op, inner) {
        (Op::Not, Op::Not) | (Op::SNegate, Op::SNegate) | (Op::Bitcast, Op::Bitcast) => same(b, inst, y),
        (Op::UConvert | Op::SConvert, Op::UConvert | Op::SConvert)
            if from.width == to.width && through.width > to.width =>
        {
            same(b, inst, y)
        }
        _ => None,
    }
}

fn binary(b: &mut Builder, inst: Inst, x: Value, y: Value) -> Option<Value> {
    let is_zero = b.module.splat(x) == Some(0);
    let is_signed = b.type_of(y) == inst.ty && b.module.scalar(inst.ty).kind == Kind::Signed;
    match (inst.op, b.view(x), b.view(y)) {
        (Op::ISub | Op::BitwiseXor, ..) if x == y => constant(b, inst, 0),
        (Op::BitwiseAnd | Op::BitwiseOr, ..) if x == y => same(b, inst, x),
        (op, ..) if x == y && (Op::IEqual..=Op::SLessThanEqual).contains(&op) => {
            let holds = evaluate(b.module, inst, b.module.scalar(b.type_of(x)), &[0, 0])?;
            constant(b, inst, holds)
        }
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, ..) if is_zero => {
            constant(b, inst, 0)
        }
        // naga refuses to negate an unsigned number.
        (Op::ISub, ..) if is_zero && is_signed => rewrite(b, inst, Op::SNegate, &[y]),
        (Op::ISub, (Op::IAdd, &[p, q]), _) if p == y || q == y => same(b, inst, if p == y { q } else { p }),
        (Op::IAdd, (Op::ISub, &[p, q]), _) if q == y => same(b, inst, p),
        (Op::IAdd, _, (Op::ISub, &[p, q])) if q == x => same(b, inst, p),
        (Op::IAdd, _, (Op::SNegate, &[p])) => rewrite(b, inst, Op::ISub, &[x, p]),
        (Op::ISub, _, (Op::SNegate, &[p])) => rewrite(b, inst, Op::IAdd, &[x, p]),
        _ => None,
    }
}

fn with_constant(b: &mut Builder, inst: Inst, x: Value, y: Value, bits: u64) -> Option<Value> {
    let ty = b.module.scalar(b.type_of(x));
    match (inst.op, bits) {
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, 0) => same(b, inst, x),
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, 0) => same(b, inst, x),
        (Op::IMul | Op::UDiv | Op::SDiv, 1) => same(b, inst, x),
        (Op::IMul | Op::BitwiseAnd | Op::ULessThan, 0) | (Op::UMod | Op::SRem | Op::SMod, 1) => constant(b, inst, 0),
        (Op::UGreaterThanEqual, 0) => constant(b, inst, 1),
        (Op::BitwiseAnd, _) if bits == ty.mask() => same(b, inst, x),
        (Op::BitwiseOr, _) if bits == ty.mask() => same(b, inst, y),
        // `bool(uint(c))`
        (Op::IEqual | Op::INotEqual, _) => {
            let (Op::Select, &[condition, yes, no]) = b.view(x) else { return None };
            let compared = |value| evaluate(b.module, inst, ty, &[b.module.splat(value)?, bits]);
            let (yes, no) = (compared(yes)?, compared(no)?);
            let (yes, no) = (constant(b, inst, yes)?, constant(b, inst, no)?);
            rewrite(b, inst, Op::Select, &[condition, yes, no])
        }
        _ => None,
    }
}

/// `(x + 1) + 2`
fn regroup(b: &mut Builder, inst: Inst, x: Value, outer: u64) -> Option<Value> {
    let (op, &[left, right]) = b.view(x) else { return None };
    if !(Op::IAdd..=Op::BitwiseAnd).contains(&op) {
        return None;
    }
    let inst = absorbing(b, inst, x);
    let (x, inner) = match b.module.splat(right) {
        Some(bits) => (left, bits),
        None => (right, b.module.splat(left).filter(|_| super::commutes(op))?),
    };
    let ty = b.module.scalar(inst.ty);
    let added = |op, bits: u64| if op == Op::ISub { bits.wrapping_neg() } else { bits };
    let (op, bits) = match (op, inst.op) {
        (Op::IAdd | Op::ISub, Op::IAdd | Op::ISub) => (Op::IAdd, added(op, inner).wrapping_add(added(inst.op, outer))),
        _ if op != inst.op => return None,
        (Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, _) => {
            (op, evaluate(b.module, inst, ty, &[inner, outer])?)
        }
        (Op::UDiv, _) => (op, inner.checked_mul(outer).filter(|&product| product <= ty.mask())?),
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, _) => {
            (op, inner.checked_add(outer).filter(|&sum| sum < ty.width.into())?)
        }
        _ => return None,
    };
    let both = constant(b, inst, bits)?;
    rewrite(b, inst, op, &[x, both])
}
