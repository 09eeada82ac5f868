//! Which arguments a constructor takes.

use glissa_ir::{ExprId, ExprKind, Length, Type, TypeId};
use glissa_language::{Extension, Opaque, Sampler, SamplerKind, Scalar};
use glissa_source::Span;

use crate::checker::Checker;
use crate::features;

impl Checker<'_> {
    /// A constructor as the source wrote it.
    pub(crate) fn constructor_call(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        if self.is_array(ty) {
            self.require(&features::ARRAY_OBJECTS, span);
        }
        if ty == TypeId::ERROR || arguments.iter().any(|&argument| self.is_error(argument)) {
            return self.invalid(span);
        }
        for &argument in arguments {
            self.check_readable(argument, span);
        }
        let ty = self.sized_by_arguments(ty, arguments);
        if let Err(reason) = self.check_constructor(ty, arguments, span) {
            let given =
                arguments.iter().map(|&argument| self.spell(self.type_of(argument))).collect::<Vec<_>>().join(", ");
            let given =
                if given.len() > 80 { format!("these {} arguments", arguments.len()) } else { format!("`({given})`") };
            self.report(
                problem!(BadConstructor, span, "cannot make `{}` from {given}", self.spell(ty)).label(span, reason),
            );
            return self.invalid(span);
        }
        self.construct(ty, arguments, span)
    }

    pub(super) fn cast(&mut self, ty: TypeId, operand: ExprId, span: Span) -> ExprId {
        if matches!(self.shape(ty), Type::Array(..) | Type::Struct(_)) {
            error!(self, BadConstructor, span, "there is no cast to an array or a structure");
            return self.invalid(span);
        }
        if matches!(self.ir[operand].kind, glissa_ir::ExprKind::Comma(..)) {
            let problem = problem!(BadConstructor, span, "a cast takes one value, so only the last of these is used");
            self.warn(problem.help(format!("to use them all, write `{}(…)`", self.spell(ty))));
        }
        self.constructor_call(ty, &[operand], span)
    }

    /// `T[](a, b)` has two elements, and takes its inner sizes from `a`.
    fn sized_by_arguments(&mut self, ty: TypeId, arguments: &[ExprId]) -> TypeId {
        let (Type::Array(element, length), Some(&first)) = (self.shape(ty), arguments.first()) else { return ty };
        let element = self.sized_like(element, self.type_of(first));
        let length = if matches!(length, Length::Implicit(_)) { Length::Fixed(arguments.len() as u32) } else { length };
        self.ir.types.intern(Type::Array(element, length))
    }

    fn check_constructor(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<(), &'static str> {
        let ensure = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
        let &[first, ..] = arguments else { return Err("a constructor needs arguments") };
        let (source, is_single) = (self.type_of(first), arguments.len() == 1);
        let is_address = source == TypeId::scalar(Scalar::U64) || source == TypeId::vector(Scalar::U32, 2);
        ensure(
            !arguments.iter().any(|&argument| self.ir.types.is_unsized(self.type_of(argument))),
            "an array argument needs a size",
        )?;
        match self.shape(ty) {
            Type::Array(_, length) => {
                self.check_aggregate(ty, span)?;
                ensure(
                    self.ir.types.count_of(length) == Some(arguments.len() as u32),
                    "an array takes one argument for each element",
                )
            }
            Type::Struct(id) => {
                self.check_aggregate(ty, span)?;
                ensure(
                    self.ir.types[id].members.len() == arguments.len(),
                    "a structure takes one argument for each member",
                )
            }
            Type::Sampler(sampler) => self.check_sampler_constructor(sampler, arguments, span),
            Type::Reference(_) => {
                if source == TypeId::vector(Scalar::U32, 2) {
                    self.require_extension(
                        &[Extension::EXT_buffer_reference_uvec2],
                        "making a reference from `uvec2`",
                        span,
                    );
                }
                ensure(
                    is_single && (is_address || matches!(self.shape(source), Type::Reference(_))),
                    "a reference is made from one reference or address",
                )
            }
            Type::Opaque(Opaque::AccelerationStructure) => {
                ensure(is_single && is_address, "it is made from one `uint64_t` or `uvec2`")
            }
            Type::CoopMatrix(id) => {
                let fits = match self.shape(source) {
                    Type::CoopMatrix(other) => {
                        let (a, b) = (self.ir.types.coop_matrices[id], self.ir.types.coop_matrices[other]);
                        let changes_use = self.any_on(
                            &[Extension::NV_cooperative_matrix2, Extension::EXT_cooperative_matrix_maintenance1],
                            span,
                        );
                        (a.scope, a.rows, a.columns) == (b.scope, b.rows, b.columns)
                            && (a.usage == b.usage || changes_use && a.usage.is_some() && b.usage.is_some())
                    }
                    other => matches!(other, Type::Scalar(_)),
                };
                ensure(is_single && fits, "it is made from one scalar, or one matrix of its shape")
            }
            _ if self.scalar(ty).is_some() => self.check_components(ty, arguments, span),
            _ => Err("this type has no constructor"),
        }
    }

    fn check_aggregate(&mut self, ty: TypeId, span: Span) -> Result<(), &'static str> {
        self.require_arithmetic(ty, "making a structure or array", span);
        let is_bindless = self.is_on(Extension::ARB_bindless_texture, span);
        if self.ir.types.is_opaque(ty) && !is_bindless {
            Err("there are no values of an array of opaque types")
        } else {
            Ok(())
        }
    }

    fn check_components(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<(), &'static str> {
        let (wanted, mut given) = (self.ir.types.components(ty), 0usize);
        let (is_matrix, to) =
            (matches!(self.shape(ty), Type::Matrix(..)), self.sure_or(self.scalar(ty), Scalar::F32, span));
        for &argument in arguments {
            let source = self.type_of(argument);
            match self.shape(source) {
                Type::Reference(_) if ty == TypeId::scalar(Scalar::U64) && arguments.len() == 1 => return Ok(()),
                Type::Reference(_) if ty == TypeId::vector(Scalar::U32, 2) && arguments.len() == 1 => {
                    self.require_extension(
                        &[Extension::EXT_buffer_reference_uvec2],
                        "making `uvec2` from a reference",
                        span,
                    );
                    return Ok(());
                }
                Type::Sampler(_)
                    if wanted == 2 && to.is_integer() && self.is_on(Extension::ARB_bindless_texture, span) =>
                {
                    return Ok(());
                }
                Type::Matrix(..) if is_matrix => {
                    self.require(&features::MATRIX_FROM_MATRIX, span);
                    return if arguments.len() == 1 { Ok(()) } else { Err("a matrix argument must be the only one") };
                }
                Type::CoopVector(..)
                    if matches!(self.shape(ty), Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..)) =>
                {
                    return Err("a cooperative vector converts only to another, or to a long vector");
                }
                Type::CoopMatrix(_) => return Err("a cooperative matrix has no fixed components"),
                _ => {}
            }
            let from = self.scalar(source).ok_or("the arguments must be scalars, vectors or matrices")?;
            let is_constant = self.ir.constant(argument).is_some();
            if !is_constant
                && (from.is_storage_float() && to == Scalar::Bool || to.is_storage_float() && from == Scalar::Bool)
            {
                return Err("this type does not convert to or from `bool`");
            }
            let is_micro = to.is_storage_float() && !matches!(to, Scalar::BF16 | Scalar::E5M2 | Scalar::E4M3);
            if is_micro && from != to && !is_constant {
                return Err("only a constant converts to this type");
            }
            if given >= wanted && !self.has_specialized_length(ty) {
                return Err("an argument is left over");
            }
            given = given.saturating_add(self.ir.types.components(source));
            if !self.storage_converts(from, to, span) && self.has_arithmetic(to, span) {
                self.require_arithmetic(source, "this conversion", span);
            }
        }
        if wanted > 1 && arguments.len() > 1 {
            self.require_arithmetic(ty, "making a vector from parts", span);
        }
        if given == 1 || given >= wanted { Ok(()) } else { Err("there are too few components") }
    }

    pub(super) fn has_specialized_length(&self, ty: TypeId) -> bool {
        matches!(
            self.shape(ty),
            Type::LongVector(_, Length::Specialized { .. }) | Type::CoopVector(_, Length::Specialized { .. })
        )
    }

    fn check_sampler_constructor(
        &mut self,
        sampler: Sampler,
        arguments: &[ExprId],
        span: Span,
    ) -> Result<(), &'static str> {
        let shapes: Vec<Type> = arguments.iter().map(|&argument| self.shape(self.type_of(argument))).collect();
        let texture = Sampler { kind: SamplerKind::Texture, shadow: false, ..sampler };
        match shapes[..] {
            [Type::Vector(Scalar::I32 | Scalar::U32, 2)] if self.is_on(Extension::ARB_bindless_texture, span) => Ok(()),
            _ if sampler.kind != SamplerKind::Combined => Err("this type has no constructor"),
            [Type::Sampler(first), Type::Sampler(Sampler { kind: SamplerKind::Sampler, .. })] if first == texture => {
                Ok(())
            }
            _ => Err("it is made from a texture of the same shape and a `sampler`"),
        }
    }

    /// `sampler2D(t, s)` goes straight into a built-in function, and nowhere else.
    pub(super) fn check_sampler_constructor_place(&mut self, expr: ExprId) {
        if matches!(self.ir[expr].kind, ExprKind::Construct(parts) if parts.len() == 2)
            && matches!(self.shape(self.type_of(expr)), Type::Sampler(_))
        {
            error!(
                self,
                BadConstructor,
                self.span_of(expr),
                "a sampler can be made only in the call of a built-in function"
            );
        }
    }
}
