//! Integer arithmetic, bits, comparisons and casts. All of it wraps, so it may be regrouped.

use glissa_spirv::Op;
use glissa_ssa::{Inst, Scalar, ScalarKind, Value};

use super::{absorbing, commutes, constant, evaluate, rewrite, same};
use crate::builder::{Builder, Parts};

/// A constant operand of an instruction that commutes is on the right.
pub fn simplify(b: &mut Builder, inst: Inst, op: Op, operands: &[Value]) -> Option<Value> {
    match *operands {
        [x] => undo(b, inst, op, x),
        [x, y] => {
            let scalar = b.module[b.type_of(x)].scalar.filter(|scalar| scalar.is_integer())?;
            match b.module.splat(y) {
                Some(bits) => {
                    with_constant(b, inst, op, scalar, [x, y], bits).or_else(|| regroup(b, inst, op, x, bits))
                }
                None => with_variable(b, inst, op, scalar, [x, y]),
            }
        }
        _ => None,
    }
}

/// An operation that undoes the one before it.
fn undo(b: &mut Builder, inst: Inst, op: Op, x: Value) -> Option<Value> {
    let Parts { op: inner, operands: &[original], .. } = b.parts(x)? else { return None };
    let is_undone = match (op, inner) {
        (Op::Not, Op::Not) | (Op::SNegate, Op::SNegate) | (Op::Bitcast, Op::Bitcast) => true,
        // Widened, and narrowed again.
        (Op::UConvert | Op::SConvert, Op::UConvert | Op::SConvert) => {
            let width = b.module[inst.ty].width;
            b.module[b.type_of(original)].width == width && b.module[b.type_of(x)].width > width
        }
        _ => false,
    };
    // A pointer, for one, may have been cast to a number, and is not cast to just any other type.
    let are_numbers = b.module[b.type_of(original)].scalar.is_some() && b.module[inst.ty].scalar.is_some();
    if is_undone && are_numbers { same(b, absorbing(b, inst, x), original) } else { None }
}

/// `y` is not a constant. `scalar` is that of `x`.
fn with_variable(b: &mut Builder, inst: Inst, op: Op, scalar: Scalar, [x, y]: [Value; 2]) -> Option<Value> {
    let is_x_zero = b.module.splat(x) == Some(0);
    match op {
        Op::ISub | Op::BitwiseXor if x == y => constant(b, inst, 0),
        Op::BitwiseAnd | Op::BitwiseOr if x == y => same(b, inst, x),
        // Any number compares with itself as zero does.
        _ if x == y && (Op::IEqual..=Op::SLessThanEqual).contains(&op) => {
            let holds = evaluate(b.module, inst.op, scalar, b.module[inst.ty].scalar?, &[0, 0])?;
            constant(b, inst, holds)
        }
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic if is_x_zero => constant(b, inst, 0),
        // naga refuses to negate an unsigned number.
        Op::ISub if is_x_zero && is_signed_result(b, inst, y) => rewrite(b, inst, Op::SNegate, &[y]),
        // `(p + y) - y`
        Op::ISub
            if let Some(&[p, q]) = b.made_by(x, Op::IAdd)
                && (p == y || q == y) =>
        {
            same(b, inst, if p == y { q } else { p })
        }
        // `(p - y) + y`, and `x + (p - x)`
        Op::IAdd
            if let Some(&[p, q]) = b.made_by(x, Op::ISub)
                && q == y =>
        {
            same(b, inst, p)
        }
        Op::IAdd
            if let Some(&[p, q]) = b.made_by(y, Op::ISub)
                && q == x =>
        {
            same(b, inst, p)
        }
        Op::IAdd if let Some(&[p]) = b.made_by(y, Op::SNegate) => rewrite(b, inst, Op::ISub, &[x, p]),
        Op::ISub if let Some(&[p]) = b.made_by(y, Op::SNegate) => rewrite(b, inst, Op::IAdd, &[x, p]),
        _ => None,
    }
}

/// Whether an instruction and its operand have the same signed type.
fn is_signed_result(b: &Builder, inst: Inst, operand: Value) -> bool {
    b.type_of(operand) == inst.ty && b.module[inst.ty].scalar.is_some_and(|scalar| scalar.kind == ScalarKind::Signed)
}

/// `y` is a constant with these bits. `scalar` is that of `x`.
fn with_constant(b: &mut Builder, inst: Inst, op: Op, scalar: Scalar, [x, y]: [Value; 2], bits: u64) -> Option<Value> {
    match (op, bits) {
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, 0) => same(b, inst, x),
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, 0) => same(b, inst, x),
        (Op::IMul | Op::UDiv | Op::SDiv, 1) => same(b, inst, x),
        (Op::IMul | Op::BitwiseAnd, 0) | (Op::UMod | Op::SRem | Op::SMod, 1) => constant(b, inst, 0),
        (Op::ULessThan, 0) => constant(b, inst, false.into()),
        (Op::UGreaterThanEqual, 0) => constant(b, inst, true.into()),
        (Op::BitwiseAnd, _) if bits == scalar.mask() => same(b, inst, x),
        (Op::BitwiseOr, _) if bits == scalar.mask() => same(b, inst, y),
        // `bool(uint(c))` is `(c ? 1 : 0) != 0`. The comparison moves to the two constants.
        (Op::IEqual | Op::INotEqual, _) => {
            let &[condition, yes, no] = b.made_by(x, Op::Select)? else { return None };
            let boolean = b.module[inst.ty].scalar?;
            let if_yes = evaluate(b.module, inst.op, scalar, boolean, &[b.module.splat(yes)?, bits])?;
            let if_no = evaluate(b.module, inst.op, scalar, boolean, &[b.module.splat(no)?, bits])?;
            let operands = [condition, constant(b, inst, if_yes)?, constant(b, inst, if_no)?];
            rewrite(b, inst, Op::Select, &operands)
        }
        _ => None,
    }
}

/// Two operations with constants become one: `(x + 1) + 2` is `x + 3`. `first` is the result of the inner one.
fn regroup(b: &mut Builder, inst: Inst, outer: Op, first: Value, outer_bits: u64) -> Option<Value> {
    let Parts { op: inner, operands: &[left, right], .. } = b.parts(first)? else { return None };
    let (x, inner_bits) = match b.module.splat(right) {
        Some(bits) => (left, bits),
        None if commutes(inner.into()) => (right, b.module.splat(left)?),
        None => return None,
    };
    let scalar = b.module[inst.ty].scalar?;
    let addend = |op, bits: u64| if op == Op::ISub { bits.wrapping_neg() } else { bits };
    let (op, bits) = match (inner, outer) {
        (Op::IAdd | Op::ISub, Op::IAdd | Op::ISub) => {
            (Op::IAdd, addend(inner, inner_bits).wrapping_add(addend(outer, outer_bits)))
        }
        _ if inner != outer => return None,
        (Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, _) => {
            (outer, evaluate(b.module, inst.op, scalar, scalar, &[inner_bits, outer_bits])?)
        }
        // For these, the one constant must not wrap.
        (Op::UDiv, _) => (outer, inner_bits.checked_mul(outer_bits).filter(|&product| product <= scalar.mask())?),
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, _) => {
            (outer, inner_bits.checked_add(outer_bits).filter(|&sum| sum < scalar.width.into())?)
        }
        _ => return None,
    };
    let both = constant(b, inst, bits)?;
    rewrite(b, absorbing(b, inst, first), op, &[x, both])
}
