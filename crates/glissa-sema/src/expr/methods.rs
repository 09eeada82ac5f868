//! `length()`, the only method.

use glissa_ir::{Constness, ExprId, ExprKind, Length, Type, TypeId, Value};
use glissa_language::{Builtin, Extension, Scalar};
use glissa_source::Span;
use glissa_syntax::tree::Ident;

use crate::checker::Checker;
use crate::features;

impl Checker<'_> {
    pub(super) fn method(&mut self, base: ExprId, method: Ident, arguments: usize, span: Span) -> ExprId {
        let (ty, at) = (self.type_of(base), method.span);
        let result = match self.text(method.name) {
            "length" => Scalar::I32,
            "length64" if self.is_on(Extension::EXT_shader_64bit_indexing, at) => Scalar::I64,
            other => {
                error!(self, BadMethod, at, "there is no method `{other}`; the only one is `length`");
                return self.invalid(span);
            }
        };
        rules!(self, BadMethod, at; arguments != 0 => "`length()` takes no arguments";);
        let result = TypeId::scalar(result);
        let length = match self.shape(ty) {
            Type::Array(_, length) => {
                self.require(&features::ARRAY_OBJECTS, at);
                length
            }
            Type::Vector(_, count) | Type::Matrix(_, count, _) => {
                self.require(&features::VECTOR_LENGTH, at);
                Length::Fixed(count.into())
            }

            Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..) => {
                return self.node(ExprKind::Length(base), result, span);
            }
            _ => {
                rules!(self, BadMethod, at; ty != TypeId::ERROR => "`{}` has no length", self.spell(ty););
                return self.invalid(span);
            }
        };
        match length {
            Length::Fixed(count) => self.constant(result, &[Value::Int(count.into())], span),
            Length::Specialized { expr, .. } => {
                let at = self.ir.base_variable(base).map_or(span, |array| self.ir[array].span);
                let size = glissa_ir::Expr { span, at, constness: Constness::Specialization, ..self.ir[expr] };
                let copy = self.ir.exprs.push(size);
                if result == TypeId::INT { copy } else { self.convert(copy, Scalar::I64) }
            }
            Length::Implicit(_) if self.is_runtime_array(base) => {
                let is_reference = |of| matches!(self.shape(self.type_of(of)), Type::Reference(_));
                let is_referenced = matches!(self.ir[base].kind, ExprKind::Member(of, _) if is_reference(of));
                rules!(self, BadMethod, at; is_referenced => "an array behind a buffer reference has no known length";);
                self.node(ExprKind::Length(base), result, span)
            }
            Length::Implicit(_)
                if matches!(self.qualifiers_of(base).builtin, Some(Builtin::SampleMask | Builtin::SampleMaskIn))
                    && self.env.is_es() =>
            {
                let words = self.sample_mask_words();
                self.constant(result, &[Value::Int(words)], span)
            }
            Length::Implicit(_) => {
                error!(self, BadMethod, at, "this array has no size yet, so it has no `length()`");
                self.constant(result, &[Value::Int(1)], span)
            }
        }
    }
}
