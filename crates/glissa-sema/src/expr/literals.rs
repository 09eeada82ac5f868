//! Literals.

use glissa_ir::{Constness, ExprFlags, ExprId, ExprKind, TypeId, Value};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_syntax::tree::Literal;

use crate::context::Context;

pub(super) fn literal(cx: &mut Context, literal: Literal, span: Span) -> ExprId {
    let (scalar, value) = match literal {
        Literal::Bool(value) => (Scalar::Bool, Value::Bool(value)),
        Literal::Int(value) => (Scalar::I32, Value::Int(value.into())),
        Literal::Uint(value) => (Scalar::U32, Value::Uint(value.into())),
        Literal::Int16(value) => (Scalar::I16, Value::Int(value.into())),
        Literal::Uint16(value) => (Scalar::U16, Value::Uint(value.into())),
        Literal::Int64(value) => (Scalar::I64, Value::Int(value)),
        Literal::Uint64(value) => (Scalar::U64, Value::Uint(value)),
        Literal::Float(value) => (Scalar::F32, real_literal(cx, value, 127)),
        Literal::Float16(value) => (Scalar::F16, real_literal(cx, value, 15)),
        Literal::Double(value) => (Scalar::F64, Value::Float(value)),
        Literal::Narrow(scalar, value) => (scalar, Value::Float(value)),
        Literal::String(text) => {
            let node = cx.node(ExprKind::String(text), TypeId::STRING, span);
            cx.ir[node].constness = Constness::Constant;
            return node;
        }
    };
    let node = cx.constant(TypeId::scalar(scalar), &[value], span);
    cx.ir[node].flags = ExprFlags::LITERAL;
    node
}

/// ESSL flushes a literal that is out of range to infinity or zero.
fn real_literal(cx: &Context, value: f64, largest_exponent: i32) -> Value {
    Value::Float(match value {
        _ if !cx.env.is_es() => value,
        _ if value >= 2f64.powi(largest_exponent) => f64::INFINITY,
        _ if value < 2f64.powi(-largest_exponent) => 0.0,
        _ => value,
    })
}
