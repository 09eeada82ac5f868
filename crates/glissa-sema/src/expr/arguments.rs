//! Passes arguments: what each direction asks of them, and the temporaries of converted outputs.

use glissa_ir::{Direction, ExprFlags, ExprId, ExprKind, Flags, Precision, Qualifiers, Type, TypeId, Unit};
use glissa_source::Span;

use crate::context::Context;
use crate::expr::{
    Arguments, access, assignments, constructor_rules, conversions, lvalues, names, narrow_types, operators,
};
use crate::quirks;

pub(super) fn check_user_argument(cx: &Context, argument: ExprId, parameter: &Qualifiers) {
    let ty = cx.type_of(argument);
    let span = cx.span_of(argument);
    narrow_types::require_arithmetic(cx, ty, "passing an argument", span);
    // The remaining rules are about opaque types and buffer references.
    if cx.scalar(ty).is_some() || !cx.ir.types.contains_opaque(ty) && !matches!(cx.shape(ty), Type::Reference(_)) {
        return;
    }
    constructor_rules::check_sampler_constructor_place(cx, argument);
    let own = access::qualifiers_of(cx, argument);
    let is_handle =
        cx.ir.types.contains_opaque(ty) && matches!(cx.ir[cx.ir.base(argument)].kind, ExprKind::Variable(_));
    let dropped = (own.flags - parameter.flags) & (Flags::MEMORY - Flags::RESTRICT);
    // A parameter without a format takes any image only if it is `writeonly`.
    let formats_differ = own.format != parameter.format
        && (own.format.and(parameter.format).is_some() || !parameter.has(Flags::WRITEONLY));
    rules!(cx, BadArgument, span;
        is_handle && !dropped.is_empty() => "the parameter lacks a memory qualifier that this argument has";
        is_handle && formats_differ => "the image format of this argument is not that of the parameter";
    );
}

/// Checks that `out` and `inout` arguments can be written, and converts `in` arguments to their parameters' types. As
/// in glslang, an `in` argument may be `writeonly`.
pub(super) fn pass(cx: &mut Context, unit: &mut Unit, signature: &[(TypeId, Direction)], arguments: &mut [ExprId]) {
    for (&(ty, direction), argument) in signature.iter().zip(arguments) {
        let is_handle = cx.scalar(ty).is_none() && cx.ir.types.is_opaque(ty);
        if direction != Direction::In && !is_handle {
            lvalues::check_writable(cx, unit, *argument, cx.span_of(*argument));
        }

        if direction == Direction::In {
            *argument = conversions::coerce(cx, *argument, ty).unwrap_or(*argument);
        }
    }
}

/// Rewrites `f(a)`, where `a` is `out` and of another type, as `(result = f(temporary), a = temporary, result)`.
pub(super) fn convert_outputs(
    cx: &mut Context,
    call: ExprId,
    list: glissa_ir::List<ExprId>,
    signature: &[(TypeId, Direction)],
) -> ExprId {
    if signature.iter().all(|parameter| parameter.1 == Direction::In) {
        return call;
    }
    let span = cx.span_of(call);
    let mut copies = Arguments::new();
    for (index, &(ty, direction)) in signature.iter().enumerate().take(list.len()) {
        let argument = cx.ir.arguments[list][index];
        let is_generic = quirks::always_passes_through_temporary(cx, call, ty);
        if direction != Direction::In && (is_generic || !conversions::passes_as_is(cx, cx.type_of(argument), ty)) {
            let precision = match cx.ir[call].kind {
                ExprKind::Call(callee, _) => cx.ir[cx.ir[callee].parameters[index]].qualifiers.precision,
                _ => Precision::None,
            };
            let temporary = temporary(cx, "tempArg", ty, precision, span);
            let [passed, written] = [(); 2].map(|()| names::variable_value(cx, temporary, span));
            cx.ir.arguments[list][index] = passed;
            let copy = assignments::assign(cx, None, argument, written, span);
            // Lowering finds the temporary and its copy by this flag.
            cx.ir[passed].flags |= ExprFlags::COPY_OUT;
            if let Some(copy) = copy {
                cx.ir[copy].flags |= ExprFlags::COPY_OUT;
                copies.push(copy);
            }
        }
    }
    if copies.is_empty() {
        return call;
    }
    // The copies come after the call, so its result must be saved across them.
    let mut first = call;
    if cx.type_of(call) != TypeId::VOID {
        let result = temporary(cx, "tempReturn", cx.type_of(call), cx.ir[call].precision, span);
        cx.ir[result].qualifiers.storage = quirks::storage_of_saved_result(cx.shape(cx.type_of(call)));
        let target = names::variable_value(cx, result, span);
        let saved = assignments::assign(cx, None, target, call, span);
        first = cx.sure_or(saved, call, span);
        copies.push(names::variable_value(cx, result, span));
    }
    let whole = copies.into_iter().fold(first, |done, next| operators::comma(cx, done, next, span));
    cx.ir[whole].ty = cx.type_of(call);
    whole
}

fn temporary(cx: &mut Context, name: &str, ty: TypeId, precision: Precision, span: Span) -> glissa_ir::VariableId {
    let name = cx.names.intern(name);
    cx.new_variable(name, span, ty, Qualifiers { precision, ..Qualifiers::default() })
}
