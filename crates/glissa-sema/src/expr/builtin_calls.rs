//! The call of a built-in function whose overload has been chosen: its value, type and precision.

use glissa_builtins::{BuiltinFunction as F, Overload};
use glissa_ir::{Constness, ExprId, ExprKind, Length, Precision, Type, TypeId, Value};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_syntax::tree::Ident;
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::specializations::Specializations;
use crate::decl::{arrays, generic_types};
use crate::expr::calls::builtin_signature;
use crate::expr::{Arguments, arguments, builtin_rules, narrow_types};
use crate::{fold, precision};

pub(super) fn call_builtin(
    checker: &mut Checker,
    overload: &Overload,
    mut arguments: Arguments,
    callee: Ident,
    span: Span,
) -> ExprId {
    checker.cx.record(|record| record.builtin_calls.push((callee.span, overload.clone())));
    let function = F::of(overload.id);
    let further = glissa_builtins::further_requirements(overload, &checker.cx.ir.types);
    for needs in further.into_iter().chain([overload.requires]).filter(|needs| !needs.is_empty()) {
        checker.cx.require_extension(needs, &format!("this form of `{function}`"), callee.span);
    }
    let signature = builtin_signature(overload);
    // Arguments that become a type's parameters keep their own types.
    if !matches!(function, F::CreateTensorLayoutNV | F::CreateTensorViewNV) {
        arguments::pass(&mut checker.cx, &mut checker.unit, &signature, &mut arguments);
    }
    for (parameter, &argument) in overload.params.iter().zip(&arguments) {
        let is_late = parameter.constant && checker.cx.ir[argument].constness == Constness::Runtime;
        rules!(checker.cx, NotConstant, checker.cx.span_of(argument);
            is_late => "this argument of `{function}` must be a constant";
        );
        if checker.cx.scalar(parameter.ty).is_some() && overload.requires.is_empty() {
            narrow_types::require_arithmetic(&checker.cx, parameter.ty, "calling a built-in function", callee.span);
        }
    }
    builtin_rules::check_arguments(
        &mut checker.cx,
        &mut checker.unit,
        &mut checker.current,
        overload,
        &arguments,
        callee.span,
    );
    let ty = builtin_result(&mut checker.cx, &mut checker.constants, overload, &arguments);
    if let Some(values) = fold_builtin(&checker.cx, function, &arguments, ty) {
        let node = checker.cx.constant(ty, &values, span);
        checker.cx.ir[node].precision = overload.result_precision;
        if checker.cx.record.is_some() {
            let call = ExprKind::Builtin(overload.id, checker.cx.argument_list(&arguments));
            checker.cx.record(|record| record.folded.push((node, call)));
        }
        return node;
    }
    let list = checker.cx.argument_list(&arguments);
    let node = checker.cx.node(ExprKind::Builtin(overload.id, list), ty, span);
    checker.cx.ir[node].at = callee.span;
    if checker.cx.has_precision() {
        builtin_precision(&mut checker.cx, node, overload, &arguments);
    }
    arguments::convert_outputs(&mut checker.cx, node, list, &signature)
}

fn fold_builtin(cx: &Context, function: F, arguments: &[ExprId], ty: TypeId) -> Option<fold::Values> {
    let values: SmallVec<[&[Value]; 4]> =
        arguments.iter().map(|&argument| cx.ir.constant(argument)).collect::<Option<_>>()?;
    if values.is_empty() {
        return None;
    }
    fold::call(function, &values, cx.scalar(ty)?, cx.ir.types.components(ty))
}

/// The result type. For `createTensorLayoutNV` and `createTensorViewNV`, the arguments are that type's parameters.
fn builtin_result(
    cx: &mut Context,
    constants: &mut Specializations,
    overload: &Overload,
    arguments: &[ExprId],
) -> TypeId {
    let (Type::TensorLayout(id) | Type::TensorView(id)) = cx.shape(overload.result) else {
        return overload.result;
    };
    if !cx.ir.types.parameters[id].is_empty() {
        return overload.result;
    }
    let numbers: Vec<Length> =
        arguments.iter().map(|&argument| arrays::length(cx, constants, argument, "a type parameter", 0)).collect();
    match cx.shape(overload.result) {
        Type::TensorView(_) => generic_types::tensor_view(&mut cx.ir.types, numbers),
        _ => generic_types::tensor_layout(&mut cx.ir.types, numbers),
    }
}

fn builtin_precision(cx: &mut Context, node: ExprId, overload: &Overload, arguments: &[ExprId]) {
    let rule = glissa_builtins::precision_rule(overload.id);
    // The operation runs at the highest precision of its operands. The result may have another, such as the sampler's.
    let operands = arguments.iter().zip(&overload.params).take(rule.operands);
    let operation = operands
        .map(|(&argument, parameter)| cx.ir[argument].precision.max(parameter.precision))
        .max()
        .unwrap_or_default();
    let result = match arguments.first() {
        Some(&sampler) if rule.from_sampler => cx.ir[sampler].precision,
        _ if cx.scalar(overload.result) == Some(Scalar::Bool) => Precision::None,
        _ if overload.result_precision == Precision::None => operation,
        _ => overload.result_precision,
    };
    if !matches!(cx.shape(overload.result), Type::LongVector(..)) {
        precision::push_precision(cx, node, operation);
    }
    let expr = &mut cx.ir[node];
    expr.operation_precision = operation;
    expr.precision = result;
}
