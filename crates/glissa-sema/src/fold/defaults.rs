//! The value of an expression of specialization constants when each has its default.

use glissa_ir::{BinaryOp, ExprId, ExprKind, Ir, Type, Value, VariableId};
use rustc_hash::FxHashMap;

use super::{Values, binary, convert, unary};

/// Evaluates `root`. `derived` has the values of the constants that are computed from others. The result is `None` for
/// an operation that is not handled here.
pub(crate) fn default_value(ir: &Ir, derived: &FxHashMap<VariableId, Values>, root: ExprId) -> Option<Values> {
    // In reverse, each expression comes after its operands, and finds the first of them on top of the stack.
    let order: Vec<ExprId> = ir.subexpressions(root).collect();
    let mut stack: Vec<Values> = Vec::new();
    for &expr in order.iter().rev() {
        let operands: Vec<Values> = ir.operands(expr).map(|_| stack.pop()).collect::<Option<_>>()?;
        stack.push(match ir[expr].kind {
            ExprKind::Variable(id) => derived.get(&id).cloned().or_else(|| Some(ir.constant(ir[id].value?)?.into()))?,
            ExprKind::Constant(values) => ir.values[values].into(),
            _ => apply(ir, expr, &operands)?,
        });
    }
    stack.pop()
}

fn apply(ir: &Ir, expr: ExprId, operands: &[Values]) -> Option<Values> {
    let types = &ir.types;
    let ty = ir[expr].ty;
    let scalar = types.scalar_of(ty);
    let size = types.components(ty);
    let lane = |values: &Values, index: usize| values.get(index).or(values.first()).copied();
    match (ir[expr].kind, operands) {
        (ExprKind::Unary(op, _), [a]) => a.iter().map(|&a| Some(unary(op, a, scalar?))).collect(),
        (ExprKind::Convert(_), [a]) => a.iter().map(|&a| Some(convert(a, scalar?))).collect(),
        (ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), ..), [a, b]) => {
            Some([Value::Bool((a == b) == (op == BinaryOp::Equal))].into_iter().collect())
        }
        (ExprKind::Binary(op, left, _), [a, b]) => {
            (0..size).map(|at| Some(binary(op, lane(a, at)?, lane(b, at)?, types.scalar_of(ir[left].ty)?))).collect()
        }
        (ExprKind::Select(..), [condition, yes, no]) => {
            Some(if condition.first()?.as_bool() { yes } else { no }.clone())
        }
        (ExprKind::Swizzle(_, swizzle), [a]) => swizzle.lanes().iter().map(|&at| lane(a, at.into())).collect(),
        (ExprKind::Index(..), [a, index]) => {
            let start = usize::try_from(index.first()?.as_i64()).ok()?.checked_mul(size)?;
            Some(a.get(start..)?.get(..size)?.into())
        }
        (ExprKind::Construct(_), _) if matches!(types[ty], Type::Scalar(_) | Type::Vector(..)) => {
            let all: Values = operands.iter().flatten().copied().collect();
            (0..size).map(|at| lane(&all, at)).collect()
        }
        _ => None,
    }
}
