//! Booleans, and `OpSelect`.

use glissa_spirv::Op;

use super::{absorbing, constant, rewrite};
use crate::builder::Builder;
use crate::ir::{Inst, Value};

/// The other comparisons of floats have opposites that are true of a NaN, which few devices honour.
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
pub fn simplify(b: &mut Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
    match (inst.op, operands) {
        (Op::Select, &[condition, yes, no]) => select(b, inst, condition, yes, no),
        (Op::LogicalNot, &[x]) => match b.view(x) {
            (Op::LogicalNot, &[y]) => Some(y),
            (op, &[left, right]) => {
                let pair = OPPOSITES.iter().find(|pair| pair.contains(&op))?;
                rewrite(b, absorbing(b, inst, x), pair[usize::from(pair[0] == op)], &[left, right])
            }
            _ => None,
        },
        (op, &[x, y]) => match (op, b.module.splat(y)) {
            (Op::LogicalAnd | Op::LogicalEqual, Some(1)) | (Op::LogicalOr | Op::LogicalNotEqual, Some(0)) => Some(x),
            (Op::LogicalAnd, Some(0)) | (Op::LogicalOr, Some(1)) => Some(y),
            (Op::LogicalEqual, Some(0)) | (Op::LogicalNotEqual, Some(1)) => rewrite(b, inst, Op::LogicalNot, &[x]),
            (Op::LogicalAnd | Op::LogicalOr, _) if x == y => Some(x),
            (_, _) if x == y => constant(b, inst, (op == Op::LogicalEqual).into()),
            _ => None,
        },
        _ => None,
    }
}

fn select(b: &mut Builder, inst: Inst, condition: Value, yes: Value, no: Value) -> Option<Value> {
    match (b.module.splat(condition), b.view(condition), b.view(yes), b.view(no)) {
        (Some(holds), ..) => return Some(if holds != 0 { yes } else { no }),
        (_, _, _, (Op::Undef, _)) => return Some(yes),
        (_, _, (Op::Undef, _), _) => return Some(no),
        _ if yes == no => return Some(yes),
        (_, (Op::LogicalNot, &[opposite]), ..) => return rewrite(b, inst, Op::Select, &[opposite, no, yes]),
        (_, _, (Op::Select, &[again, yes, _]), _) if again == condition => {
            return rewrite(b, inst, Op::Select, &[again, yes, no]);
        }
        (_, _, _, (Op::Select, &[again, _, no])) if again == condition => {
            return rewrite(b, inst, Op::Select, &[again, yes, no]);
        }
        _ => {}
    }
    // naga has no `&&` or `||` of vectors.
    if b.type_of(condition) != inst.ty || b.module.lanes(inst.ty) != 1 {
        return None;
    }
    let known = |value, if_condition| if value == condition { Some(if_condition) } else { b.module.splat(value) };
    match (known(yes, 1), known(no, 0)) {
        (Some(0), Some(1)) => rewrite(b, inst, Op::LogicalNot, &[condition]),
        (_, Some(0)) => rewrite(b, inst, Op::LogicalAnd, &[condition, yes]),
        (Some(1), _) => rewrite(b, inst, Op::LogicalOr, &[condition, no]),
        _ => None,
    }
}
