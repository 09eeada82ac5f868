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

/// Whether `&&` or `||` branches. It does not around a right operand that is cheap and has no effect. It does
/// even among specialization constants: `const bool X = A && (B || C);` is computed where `X` is first used.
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
    let is_cheap = match ir[right].kind {
        ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Convert(_) | ExprKind::Member(..) => true,
        ExprKind::Binary(op, ..) => {
            matches!(op, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual | Xor)
        }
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
    let condition = if op == BinaryOp::Or { walk.code.compute(Op::LogicalNot, ty, &[left]) } else { left };
    let selection = flow::begin_if(&mut walk.code, &walk.variables, condition, SelectionControl::None);
    let right = walk.value(right);
    let right_block = walk.code.label();
    flow::end_if(&mut walk.code, &mut walk.variables, selection);
    walk.code.op(Op::Phi, ty, &[left, left_block, right, right_block])
}

pub(super) fn conditional(walk: &mut Walk, expr: &Expr, condition: ExprId, sides: [ExprId; 2]) -> Option<Place> {
    let ir = walk.input.ir;
    let condition = walk.value(condition);
    let is_selectable = match ir.types[expr.ty] {
        Type::Void | Type::CoopMatrix(_) => false,
        Type::Scalar(_) | Type::Vector(..) | Type::Reference(_) => true,
        _ => walk.input.version >= SpirvVersion::V1_4,
    };
    let is_free =
        |side: &ExprId| matches!(ir[*side].kind, ExprKind::Variable(_)) || ir[*side].constness != Constness::Runtime;
    if is_selectable && sides.iter().all(is_free) {
        let value = walk.within(expr, |walk| select_without_branch(walk, expr, condition, sides));
        return Some(places::value_place(&walk.code.module, value));
    }
    let result = (expr.ty != TypeId::VOID).then(|| {
        let ty = quirks::selected_type(walk, expr, sides[0]);
        walk.code.temporary(ty, None, expr.precision)
    });
    let mut selection = flow::begin_if(&mut walk.code, &walk.variables, condition, SelectionControl::None);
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
    let ty = walk.result_type(expr);
    let values = sides.map(|side| walk.value(side));
    walk.code.module.at(expr.at);
    if walk.input.version < SpirvVersion::V1_4 && walk.code.module.is_vector(values[0]) {
        condition = composites::widen(&mut walk.code, condition, ty, Precision::None);
    }
    let [yes, no] = values.map(|value| walk.code.relayout(value, ty));
    walk.code.compute(Op::Select, ty, &[condition, yes, no])
}
