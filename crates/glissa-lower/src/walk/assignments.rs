//! The operators that write their operand: `=`, `+=` and the like, `++` and `--`.

use glissa_ir::{BinaryOp, Expr, ExprFlags, ExprId, UnaryOp};
use glissa_language::Scalar;
use glissa_spirv::Id;

use crate::quirks;
use crate::values::operators;
use crate::walk::Walk;

pub(super) fn assign(walk: &mut Walk, expr: &Expr, op: Option<BinaryOp>, target: ExprId, source: ExprId) -> Id {
    // The target is evaluated before the source. That of an `out` argument's copy may have been evaluated at the call.
    let fixed = expr.flags.contains(ExprFlags::COPY_OUT).then(|| walk.order.take_fixed(target)).flatten();
    let mut place = fixed.unwrap_or_else(|| walk.place(target));
    if expr.flags.contains(ExprFlags::REPEATS_TARGET) {
        walk.order.fix_repeated_target(walk.input.ir, target, source, &place);
    }
    // `x += f()` means `x = x + f()`. glslang reads `x` last, which is followed unless `f` may change it.
    let reads_first = op.is_some() && walk.order.may_overwrite(walk.input.ir, source, target);
    let target = &walk.input.ir[target];
    // The load works on a clone, so the store makes an access chain of its own, as in glslang.
    let read_target = |walk: &mut Walk| walk.load(&mut place.clone(), target);
    let read_before = reads_first.then(|| read_target(walk));
    let mut value = walk.value(source);
    walk.code.module.at(expr.at);
    if let Some(op) = op {
        let old = read_before.unwrap_or_else(|| read_target(walk));
        let ty = walk.result_type(expr);
        value = operators::binary(&mut walk.code, op, expr, ty, target.ty, [old, value]);
    }
    walk.code.store(&mut place, target.ty, value);
    value
}

pub(super) fn increment_or_decrement(walk: &mut Walk, expr: &Expr, op: UnaryOp, operand: ExprId) -> Id {
    let ir = walk.input.ir;
    let scalar = walk.code.module.sure_or(ir.types.scalar_of(expr.ty), Scalar::I32);
    let step =
        if matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement) { BinaryOp::Add } else { BinaryOp::Subtract };
    // The load, the constant 1 and the result type take their ids in this order.
    let mut place = walk.place(operand);
    let old = walk.load(&mut place, &ir[operand]);
    let one = walk.code.module.number(quirks::type_of_step(scalar), 1);
    let ty = walk.result_type(expr);
    let new = operators::binary(&mut walk.code, step, expr, ty, expr.ty, [old, one]);
    place.is_piece = true;
    walk.code.store(&mut place, expr.ty, new);
    if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old }
}
