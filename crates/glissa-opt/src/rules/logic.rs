//! Booleans, and `OpSelect`.

use glissa_spirv::Op;
use glissa_ssa::{Inst, Value};

use super::{absorbing, constant, rewrite};
use crate::builder::Builder;

/// Pairs of comparisons of which exactly one holds. The opposites of the other comparisons of floats are true of a NaN,
/// which few devices honour.
const OPPOSITES: [[Op; 2]; 7] = [
    [Op::IEqual, Op::INotEqual],
    [Op::LogicalEqual, Op::LogicalNotEqual],
    [Op::FOrdEqual, Op::FUnordNotEqual],
    [Op::ULessThan, Op::UGreaterThanEqual],
    [Op::SLessThan, Op::SGreaterThanEqual],
    [Op::UGreaterThan, Op::ULessThanEqual],
    [Op::SGreaterThan, Op::SLessThanEqual],
];

/// A constant operand of an instruction that commutes is on the right.
pub fn simplify(b: &mut Builder, inst: Inst, op: Op, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (Op::Select, &[condition, yes, no]) => select(b, inst, condition, yes, no),
        (Op::LogicalNot, &[x]) => not(b, inst, x),
        (_, &[x, y]) => binary(b, inst, op, x, y),
        _ => None,
    }
}

/// The value of a constant boolean, or of a vector of equal ones.
fn truth(b: &Builder, value: Value) -> Option<bool> {
    b.module.splat(value).map(|bits| bits != 0)
}

fn opposite(comparison: Op) -> Option<Op> {
    let &[one, other] = OPPOSITES.iter().find(|pair| pair.contains(&comparison))?;
    Some(if comparison == one { other } else { one })
}

/// Whether two values are comparisons of which exactly one holds.
fn are_opposites(b: &Builder, x: Value, y: Value) -> bool {
    let (Some(x), Some(y)) = (b.parts(x), b.parts(y)) else { return false };
    opposite(x.op) == Some(y.op) && x.operands == y.operands
}

fn not(b: &mut Builder, inst: Inst, x: Value) -> Option<Value> {
    let parts = b.parts(x)?;
    match (parts.op, parts.operands) {
        (Op::LogicalNot, &[original]) => Some(original),
        (comparison, &[left, right]) => rewrite(b, absorbing(b, inst, x), opposite(comparison)?, &[left, right]),
        _ => None,
    }
}

fn binary(b: &mut Builder, inst: Inst, op: Op, x: Value, y: Value) -> Option<Value> {
    match (op, truth(b, y)) {
        (Op::LogicalAnd | Op::LogicalEqual, Some(true)) | (Op::LogicalOr | Op::LogicalNotEqual, Some(false)) => Some(x),
        (Op::LogicalAnd, Some(false)) | (Op::LogicalOr, Some(true)) => Some(y),
        (Op::LogicalEqual, Some(false)) | (Op::LogicalNotEqual, Some(true)) => rewrite(b, inst, Op::LogicalNot, &[x]),
        (Op::LogicalAnd | Op::LogicalOr, _) if x == y => Some(x),
        (Op::LogicalEqual | Op::LogicalNotEqual, _) if x == y => constant(b, inst, (op == Op::LogicalEqual).into()),
        _ => None,
    }
}

fn select(b: &mut Builder, inst: Inst, condition: Value, yes: Value, no: Value) -> Option<Value> {
    if let Some(holds) = truth(b, condition) {
        return Some(if holds { yes } else { no });
    }
    // What is undefined may as well be the other choice.
    if b.module.is_undefined(no) || yes == no {
        return Some(yes);
    }
    if b.module.is_undefined(yes) {
        return Some(no);
    }
    if let Some(&[opposite]) = b.made_by(condition, Op::LogicalNot) {
        return rewrite(b, inst, Op::Select, &[opposite, no, yes]);
    }
    // A choice that tests the same condition again.
    if let Some(&[again, inner_yes, _]) = b.made_by(yes, Op::Select)
        && again == condition
    {
        return rewrite(b, inst, Op::Select, &[condition, inner_yes, no]);
    }
    if let Some(&[again, _, inner_no]) = b.made_by(no, Op::Select)
        && again == condition
    {
        return rewrite(b, inst, Op::Select, &[condition, yes, inner_no]);
    }
    // naga has no `&&` or `||` of vectors.
    let is_of_booleans = b.type_of(condition) == inst.ty && b.module.components(inst.ty) == 1;
    if is_of_booleans { select_boolean(b, inst, condition, yes, no) } else { None }
}

/// `c ? x : false` is `c && x`, and so on.
fn select_boolean(b: &mut Builder, inst: Inst, condition: Value, yes: Value, no: Value) -> Option<Value> {
    // The condition is true where `yes` is chosen, and false where `no` is.
    let known_yes = if yes == condition { Some(true) } else { truth(b, yes) };
    let known_no = if no == condition { Some(false) } else { truth(b, no) };
    match (known_yes, known_no) {
        (Some(false), Some(true)) => rewrite(b, inst, Op::LogicalNot, &[condition]),
        (_, Some(false)) => rewrite(b, inst, Op::LogicalAnd, &[condition, yes]),
        (Some(true), _) => rewrite(b, inst, Op::LogicalOr, &[condition, no]),
        // `a >= b || x` tests `!(a >= b)`, which has become `a < b`.
        _ if are_opposites(b, condition, no) => rewrite(b, inst, Op::LogicalOr, &[no, yes]),
        _ if are_opposites(b, condition, yes) => rewrite(b, inst, Op::LogicalAnd, &[yes, no]),
        _ => None,
    }
}
