//! `length()`, the only method.

use glissa_ir::{Constness, ExprId, ExprKind, Length, Type, TypeId, Value};
use glissa_language::{Builtin, Extension, Scalar};
use glissa_source::Span;
use glissa_syntax::tree::Ident;

use crate::context::Context;
use crate::expr::{access, conversions, indexing};
use crate::features;

pub(super) fn method(cx: &mut Context, base: ExprId, method: Ident, arguments: usize, span: Span) -> ExprId {
    let ty = cx.type_of(base);
    let at = method.span;
    let result = match cx.text(method.name) {
        "length" => Scalar::I32,
        "length64" if cx.is_on(Extension::EXT_shader_64bit_indexing, at) => Scalar::I64,
        other => {
            error!(cx, BadMethod, at, "there is no method `{other}`; the only one is `length`");
            return cx.invalid(span);
        }
    };
    rules!(cx, BadMethod, at; arguments != 0 => "`length()` takes no arguments";);
    let result = TypeId::scalar(result);
    let length = match cx.shape(ty) {
        Type::Array(_, length) => {
            cx.require(&features::ARRAY_OBJECTS, at);
            length
        }
        Type::Vector(_, count) | Type::Matrix(_, count, _) => {
            cx.require(&features::VECTOR_LENGTH, at);
            Length::Fixed(count.into())
        }

        Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..) => {
            return cx.node(ExprKind::Length(base), result, span);
        }
        _ => {
            rules!(cx, BadMethod, at; ty != TypeId::ERROR => "`{}` has no length", cx.spell(ty););
            return cx.invalid(span);
        }
    };
    match length {
        Length::Fixed(count) => cx.constant(result, &[Value::Int(count.into())], span),
        Length::Specialized { expr, .. } => {
            // The length is a copy of the size's expression. Debug information places it at the array's declaration.
            let at = cx.ir.base_variable(base).map_or(span, |array| cx.ir[array].span);
            let size = glissa_ir::Expr { span, at, constness: Constness::Specialization, ..cx.ir[expr] };
            let copy = cx.ir.exprs.push(size);
            if result == TypeId::INT { copy } else { conversions::convert(cx, copy, Scalar::I64) }
        }
        Length::Implicit(_) if indexing::is_runtime_array(cx, base) => {
            let is_reference = |of| matches!(cx.shape(cx.type_of(of)), Type::Reference(_));
            let is_referenced = matches!(cx.ir[base].kind, ExprKind::Member(of, _) if is_reference(of));
            rules!(cx, BadMethod, at; is_referenced => "an array behind a buffer reference has no known length";);
            cx.node(ExprKind::Length(base), result, span)
        }
        Length::Implicit(_)
            if matches!(access::qualifiers_of(cx, base).builtin, Some(Builtin::SampleMask | Builtin::SampleMaskIn))
                && cx.env.is_es() =>
        {
            let words = cx.sample_mask_words();
            cx.constant(result, &[Value::Int(words)], span)
        }
        Length::Implicit(_) => {
            error!(cx, BadMethod, at, "this array has no size yet, so it has no `length()`");
            cx.constant(result, &[Value::Int(1)], span)
        }
    }
}
