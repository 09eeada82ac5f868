//! Implicit conversions, and when two types are the same.

use glissa_ir::{Constness, ExprId, ExprKind, Ir, Length, Type, TypeId};
use glissa_language::Scalar::*;
use glissa_language::{Extension, Scalar};
use glissa_source::Span;

use crate::context::Context;
use crate::expr::narrow_types;
use crate::features::EXPLICIT_TYPES;
use crate::fold;

/// Whether GL_EXT_shader_explicit_arithmetic_types calls the conversion a promotion, which overloads prefer.
pub(super) fn is_promotion(from: Scalar, to: Scalar) -> bool {
    to == I32 && from.is_integer() && from.bits() < 32
        || to == F64 && from.is_float() && !matches!(from, F64 | UE8M0 | MxInt8)
}

/// The other conversions of that extension.
pub(super) fn is_conversion(from: Scalar, to: Scalar) -> bool {
    match (from, to) {
        (F16, F32) => true,
        _ if !from.is_integer() || is_promotion(from, to) => false,
        (_, F16 | F32 | F64) => from.bits() <= to.bits(),
        _ => to.is_integer() && from < to,
    }
}

/// Whether `from` converts implicitly to `to`, under the version and the extensions at `span`.
pub(super) fn scalar_converts(cx: &Context, from: Scalar, to: Scalar, span: Span) -> bool {
    let version = cx.env.version;
    let is_es = cx.env.is_es();
    let on = |extension| cx.is_on(extension, span);
    // GLSL 1.10 and ESSL before 3.10 have no implicit conversions.
    if from == to || version == 110 || is_es && version < 310 {
        return from == to;
    }
    let is_explicit = is_promotion(from, to) || is_conversion(from, to) && ((from, to) != (I32, U32) || version >= 400);
    if is_explicit && cx.any_on(EXPLICIT_TYPES, span) {
        return true;
    }
    if is_es {
        return matches!((from, to), (I32, U32 | F32) | (U32, F32)) && on(Extension::EXT_shader_implicit_conversions);
    }
    let has_doubles = || to != F64 || version >= 400 || on(Extension::ARB_gpu_shader_fp64);
    match (from, to) {
        (I32 | U32, F32 | U64) | (I32, I64) | (I64, U64) => true,
        (I32 | U32 | I64 | U64 | F32, F64) => has_doubles(),
        (I32, U32) => version >= 400 || on(Extension::ARB_gpu_shader5) || on(Extension::NV_gpu_shader5),
        (I16 | U16, F16 | F32 | F64 | U32 | U64) | (I16, U16 | I32 | I64) => {
            on(Extension::AMD_gpu_shader_int16) && has_doubles()
        }
        (F16, F32 | F64) => on(Extension::AMD_gpu_shader_half_float) && has_doubles(),
        (_, F32 | F64) => from.is_storage_float() && !matches!(from, UE8M0 | MxInt8),
        (E5M2 | E4M3 | E2M1 | E2M3 | E3M2, F16 | BF16) => true,
        _ => false,
    }
}

/// The type that both operands of an operator take.
pub(super) fn common_scalar(cx: &Context, a: Scalar, b: Scalar, span: Span) -> Option<Scalar> {
    if a == b {
        return Some(a);
    }
    if cx.env.is_es() && !cx.is_on(Extension::EXT_shader_implicit_conversions, span) {
        return None;
    }
    [(a, b), (b, a)].into_iter().find(|&(from, to)| scalar_converts(cx, from, to, span)).map(|pair| pair.1)
}

pub(crate) fn same_type(cx: &Context, a: TypeId, b: TypeId) -> bool {
    if a == b || a == TypeId::ERROR || b == TypeId::ERROR {
        return true;
    }
    let types = &cx.ir.types;
    match (types[a], types[b]) {
        (Type::Array(a, m), Type::Array(b, n)) => {
            let m = types.length(m);
            let n = types.length(n);
            (m == n || matches!((m, n), (Length::Implicit(_), Length::Implicit(_)))) && same_type(cx, a, b)
        }
        // A structure that is declared again in an inner scope, word for word, is still the same.
        (Type::Struct(a), Type::Struct(b)) => {
            let a = &types[a];
            let b = &types[b];
            let same = |(a, b): (&glissa_ir::Member, &glissa_ir::Member)| a.name == b.name && same_type(cx, a.ty, b.ty);
            a.name == b.name && a.members.len() == b.members.len() && a.members.iter().zip(&b.members).all(same)
        }
        (Type::Vector(s, size), Type::LongVector(t, length)) | (Type::LongVector(t, length), Type::Vector(s, size)) => {
            s == t && length == Length::Fixed(size.into())
        }
        _ => false,
    }
}

/// Whether an argument needs no conversion. The specification tells apart two arrays of size `N + 1`, where `N` is a
/// specialization constant, but glslang passes one for the other.
pub(super) fn passes_as_is(cx: &Context, argument: TypeId, parameter: TypeId) -> bool {
    same_type(cx, argument, parameter)
        || matches!(
            (cx.shape(argument), cx.shape(parameter)),
            (Type::Array(a, Length::Specialized { expr: m, .. }), Type::Array(b, Length::Specialized { expr: n, .. }))
                if same_type(cx, a, b) && !cx.ir.types.contains_opaque(a) && are_computed_alike(cx.ir, m, n)
        )
}

/// Whether two constant expressions apply the same operators to the same constants.
pub(crate) fn are_computed_alike(ir: &Ir, a: ExprId, b: ExprId) -> bool {
    use ExprKind::*;
    ir.subexpressions(a).zip(ir.subexpressions(b)).all(|(a, b)| {
        ir[a].ty == ir[b].ty
            && match (ir[a].kind, ir[b].kind) {
                (Constant(_), Constant(_)) => ir.constant(a) == ir.constant(b),
                (Variable(a), Variable(b)) => a == b,
                (String(a), String(b)) => a == b,
                (Swizzle(_, a), Swizzle(_, b)) => a == b,
                (Unary(a, _), Unary(b, _)) => a == b,
                (Binary(a, ..), Binary(b, ..)) => a == b,
                (Construct(a), Construct(b)) => a.len() == b.len(),
                kinds => matches!(kinds, (Index(..), Index(..)) | (Select(..), Select(..)) | (Convert(_), Convert(_))),
            }
    })
}

/// Whether a value of type `from` can stand where `to` is wanted.
pub(super) fn converts(cx: &mut Context, from: TypeId, to: TypeId, span: Span) -> bool {
    if same_type(cx, from, to) {
        return true;
    }
    let (Some(have), Some(want)) = (cx.scalar(from), cx.scalar(to)) else { return false };
    let is_cooperative = cx.shape(from).is_cooperative();
    !is_cooperative && scalar_converts(cx, have, want, span) && {
        let converted = cx.ir.types.with_scalar(from, want);
        same_type(cx, converted, to)
    }
}

/// `expr` as a value of type `to`, if it converts implicitly.
pub(super) fn coerce(cx: &mut Context, expr: ExprId, to: TypeId) -> Option<ExprId> {
    let from = cx.type_of(expr);
    let span = cx.span_of(expr);
    if from == to {
        return Some(expr);
    }
    match (converts(cx, from, to, span), cx.scalar(from), cx.scalar(to)) {
        (false, ..) => None,
        (true, Some(have), Some(want)) => {
            narrow_types::storage_converts(cx, have, want, span).then(|| convert(cx, expr, want))
        }
        _ => Some(expr),
    }
}

/// Like `coerce`, but reports a failure. `place` ends the sentence "expected `T` …".
pub(crate) fn coerce_or_report(cx: &mut Context, expr: ExprId, to: TypeId, place: &str, at: Span) -> Option<ExprId> {
    let converted = coerce(cx, expr, to);
    if converted.is_none() {
        report_mismatch(cx, expr, to, place, at);
    }
    converted
}

pub(super) fn report_mismatch(cx: &Context, expr: ExprId, to: TypeId, place: &str, at: Span) {
    let from = cx.type_of(expr);
    let have = cx.spell(from);
    let want = cx.spell(to);
    let problem = problem!(TypeMismatch, at, "expected `{want}` {place}, found `{have}`");
    let problem = problem.label(cx.span_of(expr), format!("this is `{have}`"));
    let constructs = cx.scalar(from).is_some() && cx.scalar(to).is_some();
    let fits =
        constructs && (cx.ir.types.components(from) == 1 || cx.ir.types.components(from) >= cx.ir.types.components(to));
    cx.report(if fits { problem.help(format!("convert it with `{want}(…)`")) } else { problem });
}

/// `expr` with components of type `to`, whether or not the conversion is implicit.
pub(super) fn convert(cx: &mut Context, expr: ExprId, to: Scalar) -> ExprId {
    let glissa_ir::Expr { ty, span, constness, .. } = cx.ir[expr];
    let Some(from) = cx.scalar(ty).filter(|&from| from != to) else { return expr };
    let ty = cx.ir.types.with_scalar(ty, to);
    cx.record(|record| {
        if from.is_integer() && to.is_float() {
            record.made_floats.push((expr, crate::Conversion::Implicit));
        }
    });
    // The storage extensions have no constants of their narrow types.
    if let Some(values) = cx.ir.constant(expr)
        && narrow_types::has_arithmetic(cx, to, span)
    {
        let values: fold::Values = values.iter().map(|&value| fold::convert(value, to)).collect();
        return cx.constant(ty, &values, span);
    }
    let node = cx.node(ExprKind::Convert(expr), ty, span);

    // `OpSpecConstantOp` cannot convert between integers and floats.
    if constness == Constness::Specialization && from.is_float() == to.is_float() {
        cx.ir[node].constness = constness;
    }
    node
}
