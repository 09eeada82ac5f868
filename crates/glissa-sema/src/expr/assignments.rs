//! `=`, and the compound assignments such as `+=`.

use glissa_ir::{BinaryOp, ExprFlags, ExprId, ExprKind, Type, Unit};
use glissa_source::Span;

use super::operators::{WholeUse, check_whole_value, report_operands, require_integer_operator};
use crate::context::Context;
use crate::expr::operands::symbol;
use crate::expr::{conversions, lvalues, narrow_types, operands, references};
use crate::precision;

pub(super) fn assignment_expression(
    cx: &mut Context,
    unit: &mut Unit,
    op: Option<BinaryOp>,
    target: ExprId,
    value: ExprId,
    at: Span,
) -> ExprId {
    if let Some(op) = op {
        require_integer_operator(cx, op, at);
    }
    let ty = cx.type_of(target);
    if cx.scalar(ty).is_none() {
        narrow_types::require_arithmetic(cx, ty, "assigning a whole structure or array", at);
    }
    let is_sound =
        check_whole_value(cx, target, WholeUse::Assignment, at) && lvalues::check_writable(cx, unit, target, at);
    lvalues::check_readable(cx, value, at);
    if !is_sound || cx.is_error(target) || cx.is_error(value) {
        return target;
    }
    assign(cx, op, target, value, at).unwrap_or_else(|| {
        match op {
            Some(op) => report_operands(cx, &format!("{}=", symbol(op)), target, value, at),
            None if conversions::same_type(cx, ty, cx.type_of(value)) => {
                error!(cx, BadOperands, at, "`{}` cannot be assigned as a whole", cx.spell(ty))
            }
            None => conversions::report_mismatch(cx, value, ty, "in this assignment", at),
        }
        target
    })
}

/// `target op= value`, if the types allow it.
pub(crate) fn assign(
    cx: &mut Context,
    op: Option<BinaryOp>,
    target: ExprId,
    value: ExprId,
    at: Span,
) -> Option<ExprId> {
    let ty = cx.type_of(target);
    let (op, value) = match op {
        None if cx.ir.types.is_block(ty) || cx.ir.types.is_unsized(ty) => return None,
        None => (None, conversions::coerce(cx, value, ty)?),
        Some(op) if matches!(cx.shape(ty), Type::Reference(_)) => return move_reference(cx, op, target, value, at),
        Some(op) => {
            let have = cx.scalar(cx.type_of(value))?;
            let want = cx.scalar(ty)?;
            if have != want && matches!(cx.shape(cx.type_of(value)), Type::CoopMatrix(_)) {
                return None;
            }
            let value = if op.is_shift() {
                value
            } else {
                conversions::scalar_converts(cx, have, want, at).then(|| conversions::convert(cx, value, want))?
            };
            // The result must have the target's type: `v *= m` is allowed, and `m *= v` is not.
            operands::result(&cx.ir.types, op, ty, cx.type_of(value)).filter(|&result| result == ty)?;
            (Some(op), value)
        }
    };
    let node = cx.node(ExprKind::Assign(op, target, value), ty, cx.span_of(target).to(cx.span_of(value)));
    cx.ir[node].at = at;
    precision::join_precision(cx, node, &[target, value]);
    if op.is_some() {
        cx.inherit_nonuniform(node, target);
        cx.inherit_nonuniform(node, value);
    }
    Some(node)
}

/// `r += n` becomes `r = r + n`, since the sum is made of conversions to and from an address.
fn move_reference(cx: &mut Context, op: BinaryOp, target: ExprId, count: ExprId, at: Span) -> Option<ExprId> {
    let current = cx.ir.exprs.push(cx.ir[target]);
    let moved = references::reference_arithmetic(cx, op, current, count, at)?;
    if cx.type_of(moved) != cx.type_of(target) {
        return None;
    }
    let assignment = assign(cx, None, target, moved, at)?;
    cx.ir[current].flags |= ExprFlags::REPEATS_TARGET;
    cx.ir[assignment].flags |= ExprFlags::REPEATS_TARGET;
    Some(assignment)
}
