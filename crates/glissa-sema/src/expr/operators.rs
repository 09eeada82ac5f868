//! Unary, binary, conditional and comma operators.

use glissa_ir::{BinaryOp, Constness, ExprId, ExprKind, Precision, Type, TypeId, UnaryOp, Unit, Value};
use glissa_language::{Extension, Scalar};
use glissa_source::Span;
use glissa_syntax::tree;
use smallvec::smallvec;

use crate::context::Context;
use crate::decl::arrays;
use crate::expr::operands::symbol;
use crate::expr::{constructor_rules, conversions, lvalues, narrow_types, operands, references};
use crate::{expr, features, fold, precision};

/// What can be done with a whole structure or array.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WholeUse {
    Assignment,
    Comparison,
}

pub(super) fn require_integer_operator(cx: &Context, op: BinaryOp, at: Span) {
    use BinaryOp::*;
    if matches!(op, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor) {
        cx.require(&features::INTEGER_OPERATORS, at);
    }
}

pub(super) fn unary_expression(
    cx: &mut Context,
    unit: &mut Unit,
    op: tree::UnaryOp,
    operand: ExprId,
    at: Span,
    span: Span,
) -> ExprId {
    let (op, text) = match op {
        tree::UnaryOp::Plus => (None, "+"),
        tree::UnaryOp::Negate => (Some(UnaryOp::Negate), "-"),
        tree::UnaryOp::Not => (Some(UnaryOp::Not), "!"),
        tree::UnaryOp::Complement => (Some(UnaryOp::Complement), "~"),
        tree::UnaryOp::PreIncrement => (Some(UnaryOp::PreIncrement), "++"),
        tree::UnaryOp::PreDecrement => (Some(UnaryOp::PreDecrement), "--"),
        tree::UnaryOp::PostIncrement => (Some(UnaryOp::PostIncrement), "++"),
        tree::UnaryOp::PostDecrement => (Some(UnaryOp::PostDecrement), "--"),
    };
    let ty = cx.type_of(operand);
    if ty == TypeId::ERROR {
        return operand;
    }
    // Unary `+` changes nothing, and gets no node.
    let Some(op) = op else { return operand };
    let writes = op.writes();
    if op == UnaryOp::Complement {
        cx.require(&features::INTEGER_OPERATORS, at);
    }
    let is_writable = !writes || lvalues::check_writable(cx, unit, operand, at);
    lvalues::check_readable(cx, operand, at);
    narrow_types::require_arithmetic(cx, ty, "arithmetic", at);
    let fits = |scalar: &Scalar| match op {
        UnaryOp::Not => ty == TypeId::BOOL,
        UnaryOp::Complement => scalar.is_integer(),
        _ => *scalar != Scalar::Bool && !scalar.is_storage_float(),
    };
    let Some(scalar) = cx.scalar(ty).filter(fits) else {
        let problem = problem!(BadOperands, at, "`{text}` does not apply to `{}`", cx.spell(ty));
        let is_bvec = op == UnaryOp::Not && cx.scalar(ty) == Some(Scalar::Bool);
        cx.report(if is_bvec { problem.help("`not(…)` inverts each component") } else { problem });
        return cx.invalid(span);
    };
    let node = match cx.ir.constant(operand) {
        _ if !is_writable => return operand,
        Some(values) => {
            let values: fold::Values = values.iter().map(|&value| fold::unary(op, value, scalar)).collect();
            cx.constant(ty, &values, span)
        }
        None => cx.node(ExprKind::Unary(op, operand), ty, span),
    };
    cx.ir[node].precision = cx.ir[operand].precision;
    cx.ir[node].at = at;
    // `OpSpecConstantOp` has no arithmetic on floats.
    if cx.ir[operand].constness == Constness::Specialization && !scalar.is_float() {
        cx.ir[node].constness = Constness::Specialization;
    }
    cx.inherit_nonuniform(node, operand);
    node
}

pub(super) fn binary_expression(cx: &mut Context, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> ExprId {
    require_integer_operator(cx, op, at);
    let span = cx.span_of(left).to(cx.span_of(right));
    if cx.is_error(left) || cx.is_error(right) {
        return cx.invalid(span);
    }
    for operand in [left, right] {
        lvalues::check_readable(cx, operand, at);
        narrow_types::require_arithmetic(cx, cx.type_of(operand), "arithmetic", at);
    }
    if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && !check_whole_value(cx, left, WholeUse::Comparison, at) {
        return cx.invalid(span);
    }
    binary(cx, op, left, right, at).unwrap_or_else(|| {
        report_operands(cx, symbol(op), left, right, at);
        cx.invalid(span)
    })
}

pub(super) fn report_operands(cx: &Context, operator: &str, left: ExprId, right: ExprId, at: Span) {
    let [a, b] = [left, right].map(|operand| cx.spell(cx.type_of(operand)));
    let mut problem = problem!(BadOperands, at, "`{operator}` does not apply to `{a}` and `{b}`");
    problem = problem.label(cx.span_of(left), a).label(cx.span_of(right), b);
    if matches!(operator, "<" | ">" | "<=" | ">=") && matches!(cx.shape(cx.type_of(left)), Type::Vector(..)) {
        problem = problem.help("vectors are compared with `lessThan`, `greaterThan` and their like");
    } else if operator == "%" && cx.scalar(cx.type_of(left)).is_some_and(Scalar::is_float) {
        problem = problem.help("the remainder of floats is `mod(…)`");
    }
    cx.report(problem);
}

/// Whether `expr` can be assigned or compared as a whole.
pub(super) fn check_whole_value(cx: &Context, expr: ExprId, whole: WholeUse, at: Span) -> bool {
    let ty = cx.type_of(expr);
    if cx.scalar(ty).is_some() {
        return true;
    }
    let types = &cx.ir.types;
    let errors = cx.error_count();
    let verb = if whole == WholeUse::Comparison { "compared" } else { "assigned" };
    let has_array = types.contains_array(ty);
    let has_handle = types.contains_opaque(ty) && !cx.is_on(Extension::ARB_bindless_texture, at);
    let is_specialized = types.contains_specialized_array(ty);
    if has_array {
        cx.require(&features::ARRAY_OBJECTS, at);
    }
    rules!(cx, BadOperands, at;
        has_handle => "`{}` is or holds an opaque type, and cannot be {verb}", cx.spell(ty);
        is_specialized => "an array whose size is a specialization constant cannot be {verb} as a whole";
        whole == WholeUse::Comparison && types.contains_reference(ty)
            => "buffer references cannot be compared";
    );
    cx.error_count() == errors
}

/// Gives both operands one component type.
fn balance(cx: &mut Context, left: ExprId, right: ExprId, at: Span) -> Option<(ExprId, ExprId)> {
    match (cx.scalar(cx.type_of(left)), cx.scalar(cx.type_of(right))) {
        (Some(a), Some(b)) if a != b => {
            if [left, right].iter().any(|&operand| matches!(cx.shape(cx.type_of(operand)), Type::CoopMatrix(_))) {
                return None;
            }
            let common = conversions::common_scalar(cx, a, b, at)?;
            if !narrow_types::storage_converts(cx, a, b, at) {
                return None;
            }
            Some((conversions::convert(cx, left, common), conversions::convert(cx, right, common)))
        }
        _ => Some((left, right)),
    }
}

/// `left op right`, if the operator applies.
pub(super) fn binary(cx: &mut Context, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> Option<ExprId> {
    if [left, right].iter().any(|&operand| matches!(cx.shape(cx.type_of(operand)), Type::Reference(_))) {
        return references::reference_arithmetic(cx, op, left, right, at);
    }
    if [left, right].iter().any(|&it| cx.scalar(cx.type_of(it)).is_some_and(Scalar::is_storage_float)) {
        return None;
    }
    // The operands of a shift may have different types.
    let (left, right) = if op.is_shift() { (left, right) } else { balance(cx, left, right, at)? };
    let a = cx.type_of(left);
    let b = cx.type_of(right);
    let ty = match op {
        BinaryOp::Equal | BinaryOp::NotEqual => is_comparable(cx, a, b).then_some(TypeId::BOOL)?,
        _ => operands::result(&cx.ir.types, op, a, b)?,
    };
    let node = cx.node(ExprKind::Binary(op, left, right), ty, cx.span_of(left).to(cx.span_of(right)));
    cx.ir[node].at = at;
    if op.is_shift() {
        // The count of a shift has no say in the precision.
        cx.ir[node].precision = cx.ir[left].precision;
    } else {
        precision::join_precision(cx, node, &[left, right]);
    }
    match cx.constness(&[left, right]) {
        Constness::Constant => fold_binary(cx, node, op, left, right),
        // `OpSpecConstantOp` has no arithmetic on floats.
        Constness::Specialization if !cx.innermost_scalar(a).is_some_and(Scalar::is_float) => {
            cx.ir[node].constness = Constness::Specialization;
        }
        _ => {}
    }
    cx.inherit_nonuniform(node, left);
    cx.inherit_nonuniform(node, right);
    Some(node)
}

/// `vec3` and `vector<float, 3>` can be assigned to each other, but not compared or chosen between.
fn is_one_type(cx: &Context, a: TypeId, b: TypeId) -> bool {
    let is_long = |ty| matches!(cx.shape(ty), Type::LongVector(..));
    conversions::same_type(cx, a, b) && is_long(a) == is_long(b)
}

fn is_comparable(cx: &Context, a: TypeId, b: TypeId) -> bool {
    let is_special =
        matches!(cx.shape(a), Type::Void | Type::String | Type::Function | Type::CoopMatrix(_) | Type::CoopVector(..));
    is_one_type(cx, a, b) && !is_special && !cx.ir.types.is_block(a) && !cx.ir.types.is_unsized(a)
}

fn fold_binary(cx: &mut Context, node: ExprId, op: BinaryOp, left: ExprId, right: ExprId) {
    let (Some(a), Some(b)) = (cx.ir.constant(left), cx.ir.constant(right)) else { return };
    let scalar = cx.scalar(cx.type_of(left)).unwrap_or(Scalar::Bool);
    // The result is a copy of the left operand, precision included, unless its type is made anew.
    let mut precision = cx.ir[left].precision;
    let values: fold::Values = match (op, cx.shape(cx.type_of(left)), cx.shape(cx.type_of(right))) {
        _ if a.is_empty() || b.is_empty() => return,
        (BinaryOp::Equal | BinaryOp::NotEqual, ..) => {
            smallvec![Value::Bool((a == b) == (op == BinaryOp::Equal))]
        }
        (BinaryOp::Multiply, Type::Matrix(_, inner, _), Type::Matrix(..) | Type::Vector(..) | Type::LongVector(..))
        | (BinaryOp::Multiply, Type::Vector(..) | Type::LongVector(..), Type::Matrix(_, _, inner)) => {
            precision = Precision::None;
            fold::matrix_product(a, b, inner.into())
        }
        // The remainders repeat a scalar operand for each component of the other.
        _ => (0..a.len().max(b.len()))
            .map(|lane| fold::binary(op, a[lane % a.len()], b[lane % b.len()], scalar))
            .collect(),
    };
    cx.record(|record| record.folded.push((node, ExprKind::Binary(op, left, right))));
    let kind = ExprKind::Constant(cx.ir.values.extend(values));
    if cx.type_of(node) == TypeId::BOOL {
        precision = Precision::None;
    }
    let expr = &mut cx.ir[node];
    expr.kind = kind;
    expr.constness = Constness::Constant;
    expr.precision = precision;
}

pub(super) fn conditional(cx: &mut Context, [condition, then, otherwise]: [ExprId; 3], at: Span) -> ExprId {
    let span = cx.span_of(condition).to(cx.span_of(otherwise));
    expr::check_condition(cx, condition);
    for operand in [condition, then, otherwise] {
        lvalues::check_readable(cx, operand, at);
    }
    if cx.type_of(condition) != TypeId::BOOL || cx.is_error(then) || cx.is_error(otherwise) {
        return cx.invalid(span);
    }
    let is_handle = cx.ir.types.is_opaque(cx.type_of(then)) && !cx.is_on(Extension::ARB_bindless_texture, at);
    let is_endless = cx.ir.types.is_block(cx.type_of(then)) && arrays::contains_unsized(cx, cx.type_of(then));
    let balanced = balance(cx, then, otherwise, at)
        .filter(|&(a, b)| !is_handle && !is_endless && is_one_type(cx, cx.type_of(a), cx.type_of(b)));
    let Some((then, otherwise)) = balanced else {
        report_operands(cx, "?:", then, otherwise, at);
        return cx.invalid(span);
    };
    let constness = cx.constness(&[condition, then, otherwise]);
    // As in glslang, a constant condition is folded only if both sides are constant too.
    if constness == Constness::Constant {
        let chosen = if cx.ir.constant_integer(condition) == Some(0) { otherwise } else { then };
        cx.record(|record| record.folded.push((chosen, ExprKind::Select(condition, then, otherwise))));
        return chosen;
    }
    let node = cx.node(ExprKind::Select(condition, then, otherwise), cx.type_of(then), span);
    let precision = cx.ir[then].precision.max(cx.ir[otherwise].precision);
    let expr = &mut cx.ir[node];
    expr.precision = precision;
    expr.constness = constness;
    expr.at = at;
    node
}

pub(super) fn comma(cx: &mut Context, left: ExprId, right: ExprId, at: Span) -> ExprId {
    constructor_rules::check_sampler_constructor_place(cx, right);
    let node = cx.node(ExprKind::Comma(left, right), cx.type_of(right), cx.span_of(left).to(cx.span_of(right)));
    cx.ir[node].precision = cx.ir[right].precision;
    cx.ir[node].at = at;
    node
}
