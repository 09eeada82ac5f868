//! Conversions and operators on constants.

use std::cmp::Ordering;

use glissa_ir::{BinaryOp, UnaryOp, Value};
use glissa_language::Scalar;

use super::Values;
use crate::quirks;

/// `bits` cut to the width of an integer type.
fn integer(bits: i64, scalar: Scalar) -> Value {
    let spare = 64 - scalar.bits();
    if scalar.is_signed() { Value::Int(bits << spare >> spare) } else { Value::Uint((bits as u64) << spare >> spare) }
}

pub(crate) fn convert(value: Value, to: Scalar) -> Value {
    match value {
        _ if to == Scalar::Bool => Value::Bool(value.as_bool()),
        _ if to.is_float() => Value::Float(value.as_f64()),
        Value::Float(real) => integer(quirks::truncate(real, to), to),
        _ => integer(value.as_i64(), to),
    }
}

pub(crate) fn unary(op: UnaryOp, value: Value, scalar: Scalar) -> Value {
    match (op, value) {
        (UnaryOp::Not, _) => Value::Bool(!value.as_bool()),
        (UnaryOp::Complement, _) => integer(!value.as_i64(), scalar),
        (_, Value::Float(real)) => Value::Float(-real),
        _ => integer(value.as_i64().wrapping_neg(), scalar),
    }
}

pub(super) fn compare(a: Value, b: Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Uint(a), Value::Uint(b)) => Some(a.cmp(&b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(&b),
        _ => Some(a.as_i64().cmp(&b.as_i64())),
    }
}

/// `scalar` is the type of `a`.
pub(crate) fn binary(op: BinaryOp, a: Value, b: Value, scalar: Scalar) -> Value {
    use BinaryOp::*;
    let order = || compare(a, b);
    match op {
        Less => Value::Bool(order() == Some(Ordering::Less)),
        Greater => Value::Bool(order() == Some(Ordering::Greater)),
        // A NaN has no order, so all four are false for it.
        LessEqual => Value::Bool(order().is_some_and(Ordering::is_le)),
        GreaterEqual => Value::Bool(order().is_some_and(Ordering::is_ge)),
        Equal => Value::Bool(a == b),
        NotEqual | Xor => Value::Bool(a != b),
        And => Value::Bool(a.as_bool() && b.as_bool()),
        Or => Value::Bool(a.as_bool() || b.as_bool()),
        _ if scalar.is_float() => Value::Float(real_arithmetic(op, a.as_f64(), b.as_f64())),
        _ => integer(integer_arithmetic(op, a.as_i64(), b.as_i64(), scalar), scalar),
    }
}

fn real_arithmetic(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        _ if b != 0.0 => a / b,
        // The sign of a zero divisor does not count, and `0.0 / 0.0` is a positive NaN on every machine.
        _ if a > 0.0 => f64::INFINITY,
        _ if a < 0.0 => f64::NEG_INFINITY,
        _ => f64::NAN,
    }
}

fn integer_arithmetic(op: BinaryOp, a: i64, b: i64, scalar: Scalar) -> i64 {
    let signed = scalar.is_signed();
    // A count that is too large is undefined. It wraps here, as on x86-64.
    let shift = b as u32 & (scalar.bits().max(32) - 1);
    match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide if b == 0 => quirks::quotient_by_zero(scalar),
        BinaryOp::Remainder if b == 0 => quirks::remainder_by_zero(a),
        BinaryOp::Divide if signed => a.wrapping_div(b),
        BinaryOp::Divide => (a as u64 / b as u64) as i64,
        BinaryOp::Remainder if signed => a.wrapping_rem(b),
        BinaryOp::Remainder => (a as u64 % b as u64) as i64,
        BinaryOp::ShiftLeft => a << shift,
        BinaryOp::ShiftRight if signed => a >> shift,
        BinaryOp::ShiftRight => (a as u64 >> shift) as i64,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        _ => a ^ b,
    }
}

/// The product of two column-major matrices, where `left` has `inner` columns. A vector is one row or one column.
pub(crate) fn matrix_product(left: &[Value], right: &[Value], inner: usize) -> Values {
    let rows = left.len() / inner;
    let cell = |column: &[Value], row| {
        column
            .iter()
            .zip(left.chunks(rows))
            .fold(0.0, |sum, (b, a): (_, &[Value])| sum + Value::as_f64(a[row]) * b.as_f64())
    };
    right.chunks(inner).flat_map(|column| (0..rows).map(move |row: usize| Value::Float(cell(column, row)))).collect()
}
