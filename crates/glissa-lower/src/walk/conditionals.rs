//! The operators that may branch: `&&`, `||` and `?:`.

use glissa_builtins::BuiltinFunction;
use glissa_ir::{
    BinaryOp, Constness, Direction, Expr, ExprId, ExprKind, Precision, SelectionControl, Storage, Type, TypeId, UnaryOp,
};
use glissa_language::SpirvVersion;
use glissa_spirv::{Id, Op};

use crate::code::places::Place;
use crate::code::{Code, flow, places};
use crate::quirks;
use crate::values::composites;
use crate::walk::Walk;

/// Whether `&&` or `||` needs a branch around its right operand. A cheap operand without side effects needs none.
/// Specialization constants are no exception: `const bool X = A && (B || C);` branches where `X` is first used.
pub(super) fn short_circuits(code: &Code, op: BinaryOp, right: ExprId) -> bool {
    let ir = code.input.ir;
    use BinaryOp::*;
    if !matches!(op, And | Or) || code.needs_constant() {
        return false;
    }
    let is_leaf = |id: ExprId| match ir[id].kind {
        ExprKind::Constant(_) => true,
        ExprKind::Variable(variable) => matches!(
            ir[variable].qualifiers.storage,
            Storage::Temporary
                | Storage::Global
                | Storage::Const
                | Storage::ReadOnly
                | Storage::Uniform
                | Storage::Parameter(Direction::In | Direction::InOut)
        ),
        _ => false,
    };
    // As in glslang, "cheap" means a leaf, or one of these operations applied directly to leaves.
    let is_cheap = match ir[right].kind {
        ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Convert(_) | ExprKind::Member(..) => true,
        ExprKind::Binary(op, ..) => op.is_comparison() || op == Xor,
        ExprKind::Index(_, index) => ir.constant(index).is_some(),
        ExprKind::Builtin(builtin, _) => {
            matches!(BuiltinFunction::of(builtin), BuiltinFunction::Any | BuiltinFunction::All)
        }
        _ => return !is_leaf(right),
    };
    !(is_cheap && ir.operands(right).all(is_leaf))
}

pub(super) fn short_circuit(walk: &mut Walk, op: BinaryOp, left: Id, right: ExprId) -> Id {
    let ty = walk.code.module.bool_type();
    let left_block = walk.code.label();
    // The right operand of `||` is evaluated only if the left one is false.
    let condition = if op == BinaryOp::Or { walk.code.compute(Op::LogicalNot, ty, &[left]) } else { left };
    let selection = flow::begin_if(&mut walk.code, &walk.variables, condition, SelectionControl::None);
    walk.code.flow.note_depth(walk.input.ir[right].span);
    let right = walk.value(right);
    // The right operand may itself have branched, so the phi names the block where it ended.
    let right_block = walk.code.label();
    flow::end_if(&mut walk.code, &mut walk.variables, selection);
    walk.code.op(Op::Phi, ty, &[left, left_block, right, right_block])
}

/// Lowers `c ? a : b`. The result is `None` if both sides are `void`.
pub(super) fn conditional(walk: &mut Walk, expr: &Expr, condition: ExprId, sides: [ExprId; 2]) -> Option<Place> {
    let ir = walk.input.ir;
    let condition = walk.value(condition);
    // `OpSelect` takes composites other than vectors only from SPIR-V 1.4 on.
    let is_selectable = match ir.types[expr.ty] {
        Type::Void | Type::CoopMatrix(_) => false,
        Type::Scalar(_) | Type::Vector(..) | Type::Reference(_) => true,
        _ => walk.input.version >= SpirvVersion::V1_4,
    };
    // `OpSelect` evaluates both sides, so neither may have a side effect or cost anything.
    let is_free =
        |side: &ExprId| matches!(ir[*side].kind, ExprKind::Variable(_)) || ir[*side].constness != Constness::Runtime;
    if is_selectable && sides.iter().all(is_free) {
        let value = walk.within(expr, |walk| select_without_branch(walk, expr, condition, sides));
        return Some(places::value_place(&walk.code.module, value));
    }
    // Otherwise each side stores its value in a temporary. The temporary takes its id before the blocks do.
    let result = (expr.ty != TypeId::VOID).then(|| {
        let ty = quirks::selected_type(walk, expr, sides[0]);
        walk.code.temporary(ty, None, expr.precision)
    });
    let mut selection = flow::begin_if(&mut walk.code, &walk.variables, condition, SelectionControl::None);
    walk.code.flow.note_depth(expr.at);
    for (index, side) in sides.into_iter().enumerate() {
        if index == 1 {
            flow::begin_else(&mut walk.code, &mut walk.variables, &mut selection);
        }
        if let (Some(mut place), Some(result)) = (walk.evaluate(side), result) {
            let value = walk.load(&mut place, &ir[side]);
            walk.code.store(&mut places::pointer_place(&walk.code.module, result), expr.ty, value);
        }
    }
    flow::end_if(&mut walk.code, &mut walk.variables, selection);
    result.map(|result| places::pointer_place(&walk.code.module, result))
}

fn select_without_branch(walk: &mut Walk, expr: &Expr, mut condition: Id, sides: [ExprId; 2]) -> Id {
    // The result type takes its id before the operands take theirs.
    let ty = walk.result_type(expr);
    let values = sides.map(|side| walk.value(side));
    walk.code.module.at(expr.at);
    // Before SPIR-V 1.4, selecting between vectors needs a condition for each component.
    if walk.input.version < SpirvVersion::V1_4 && walk.code.module.is_vector(values[0]) {
        condition = composites::widen(&mut walk.code, condition, ty, Precision::None);
    }
    let [yes, no] = values.map(|value| walk.code.relayout(value, ty));
    walk.code.compute(Op::Select, ty, &[condition, yes, no])
}
