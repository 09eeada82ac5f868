//! Which arguments a constructor takes.

use glissa_ir::{ExprId, ExprKind, Length, Type, TypeId};
use glissa_language::{Extension, Opaque, Sampler, SamplerKind, Scalar};
use glissa_source::Span;

use crate::context::Context;
use crate::decl::arrays;
use crate::expr::cooperative_rules::{USE_A, USE_B};
use crate::expr::{constructors, lvalues, narrow_types};
use crate::features;

/// A constructor as the source wrote it.
pub(crate) fn constructor_call(cx: &mut Context, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
    if cx.is_array(ty) {
        cx.require(&features::ARRAY_OBJECTS, span);
    }
    if ty == TypeId::ERROR || arguments.iter().any(|&argument| cx.is_error(argument)) {
        return cx.invalid(span);
    }
    for &argument in arguments {
        lvalues::check_readable(cx, argument, span);
    }
    let ty = sized_by_arguments(cx, ty, arguments);
    if let Err(reason) = check_constructor(cx, ty, arguments, span) {
        // In GLSL for Vulkan, `texture2D` and its like are types. A shader that calls one means the old function.
        let is_kind = |ty, kind| cx.ir.types.sampler_of(ty).is_some_and(|sampler| sampler.kind == kind);
        if is_kind(ty, SamplerKind::Texture)
            && arguments.first().is_some_and(|&it| is_kind(cx.type_of(it), SamplerKind::Combined))
        {
            let problem =
                problem!(BadConstructor, span, "`{}` is a type in GLSL for Vulkan, and no function", cx.spell(ty));
            cx.report(problem.did_you_mean(span.start(), Some("texture")));
            return cx.invalid(span);
        }
        let given = arguments.iter().map(|&argument| cx.spell(cx.type_of(argument))).collect::<Vec<_>>().join(", ");
        let given =
            if given.len() > 80 { format!("these {} arguments", arguments.len()) } else { format!("`({given})`") };
        cx.report(problem!(BadConstructor, span, "cannot make `{}` from {given}", cx.spell(ty)).label(span, reason));
        return cx.invalid(span);
    }
    constructors::construct(cx, ty, arguments, span)
}

pub(super) fn cast(cx: &mut Context, ty: TypeId, operand: ExprId, span: Span) -> ExprId {
    if matches!(cx.shape(ty), Type::Array(..) | Type::Struct(_)) {
        error!(cx, BadConstructor, span, "there is no cast to an array or a structure");
        return cx.invalid(span);
    }
    if matches!(cx.ir[operand].kind, glissa_ir::ExprKind::Comma(..)) {
        let problem = problem!(BadConstructor, span, "a cast takes one value, so only the last of these is used");
        cx.warn(problem.help(format!("to use them all, write `{}(…)`", cx.spell(ty))));
    }
    constructor_call(cx, ty, &[operand], span)
}

/// `T[](a, b)` has two elements, and takes its inner sizes from `a`.
fn sized_by_arguments(cx: &mut Context, ty: TypeId, arguments: &[ExprId]) -> TypeId {
    let (Type::Array(element, length), Some(&first)) = (cx.shape(ty), arguments.first()) else { return ty };
    let element = arrays::sized_like(cx, element, cx.type_of(first));
    let length = if matches!(length, Length::Implicit(_)) { Length::Fixed(arguments.len() as u32) } else { length };
    cx.ir.types.intern(Type::Array(element, length))
}

fn check_constructor(cx: &Context, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<(), &'static str> {
    let ensure = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
    let &[first, ..] = arguments else { return Err("a constructor needs arguments") };
    let source = cx.type_of(first);
    let is_single = arguments.len() == 1;
    let is_address = source == TypeId::scalar(Scalar::U64) || source == TypeId::vector(Scalar::U32, 2);
    ensure(
        !arguments.iter().any(|&argument| cx.ir.types.is_unsized(cx.type_of(argument))),
        "an array argument needs a size",
    )?;
    match cx.shape(ty) {
        Type::Array(_, length) => {
            check_aggregate(cx, ty, span)?;
            ensure(
                cx.ir.types.count_of(length) == Some(arguments.len() as u32),
                "an array takes one argument for each element",
            )
        }
        Type::Struct(id) => {
            check_aggregate(cx, ty, span)?;
            ensure(cx.ir.types[id].members.len() == arguments.len(), "a structure takes one argument for each member")
        }
        Type::Sampler(sampler) => check_sampler_constructor(cx, sampler, arguments, span),
        Type::Reference(_) => {
            if source == TypeId::vector(Scalar::U32, 2) {
                cx.require_extension(&[Extension::EXT_buffer_reference_uvec2], "making a reference from `uvec2`", span);
            }
            ensure(
                is_single && (is_address || matches!(cx.shape(source), Type::Reference(_))),
                "a reference is made from one reference or address",
            )
        }
        Type::Opaque(Opaque::AccelerationStructure) => {
            ensure(is_single && is_address, "it is made from one `uint64_t` or `uvec2`")
        }
        Type::CoopMatrix(id) => {
            let fits = match cx.shape(source) {
                Type::CoopMatrix(other) => {
                    let a = cx.ir.types.coop_matrices[id];
                    let b = cx.ir.types.coop_matrices[other];
                    (a.scope, a.rows, a.columns) == (b.scope, b.rows, b.columns)
                        && (a.usage == b.usage
                            || a.usage.zip(b.usage).is_some_and(|(to, from)| changes_use(cx, from, to, span)))
                }
                other => matches!(other, Type::Scalar(_)),
            };
            ensure(is_single && fits, "it is made from one scalar, or one matrix of its shape")
        }
        _ if cx.scalar(ty).is_some() => check_components(cx, ty, arguments, span),
        _ => Err("this type has no constructor"),
    }
}

fn check_aggregate(cx: &Context, ty: TypeId, span: Span) -> Result<(), &'static str> {
    narrow_types::require_arithmetic(cx, ty, "making a structure or array", span);
    let is_bindless = cx.is_on(Extension::ARB_bindless_texture, span);
    if cx.ir.types.is_opaque(ty) && !is_bindless {
        Err("there are no values of an array of opaque types")
    } else {
        Ok(())
    }
}

fn check_components(cx: &Context, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<(), &'static str> {
    let wanted = cx.ir.types.components(ty);
    let mut given = 0usize;
    let is_matrix = matches!(cx.shape(ty), Type::Matrix(..));
    let to = cx.sure_or(cx.scalar(ty), Scalar::F32, span);
    for &argument in arguments {
        let source = cx.type_of(argument);
        match cx.shape(source) {
            Type::Reference(_) if ty == TypeId::scalar(Scalar::U64) && arguments.len() == 1 => return Ok(()),
            Type::Reference(_) if ty == TypeId::vector(Scalar::U32, 2) && arguments.len() == 1 => {
                cx.require_extension(&[Extension::EXT_buffer_reference_uvec2], "making `uvec2` from a reference", span);
                return Ok(());
            }
            Type::Sampler(_) if wanted == 2 && to.is_integer() && cx.is_on(Extension::ARB_bindless_texture, span) => {
                return Ok(());
            }
            Type::Matrix(..) if is_matrix => {
                cx.require(&features::MATRIX_FROM_MATRIX, span);
                return if arguments.len() == 1 { Ok(()) } else { Err("a matrix argument must be the only one") };
            }
            Type::CoopVector(..) if matches!(cx.shape(ty), Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..)) => {
                return Err("a cooperative vector converts only to another, or to a long vector");
            }
            Type::CoopMatrix(_) => return Err("a cooperative matrix has no fixed components"),
            _ => {}
        }
        let from = cx.scalar(source).ok_or("the arguments must be scalars, vectors or matrices")?;
        let is_constant = cx.ir.constant(argument).is_some();
        if !is_constant
            && (from.is_storage_float() && to == Scalar::Bool || to.is_storage_float() && from == Scalar::Bool)
        {
            return Err("this type does not convert to or from `bool`");
        }
        // The microscaling formats have no conversion instructions from other types.
        let is_micro = to.is_storage_float() && !matches!(to, Scalar::BF16 | Scalar::E5M2 | Scalar::E4M3);
        if is_micro && from != to && !is_constant {
            return Err("only a constant converts to this type");
        }
        if given >= wanted && !has_specialized_length(cx, ty) {
            return Err("an argument is left over");
        }
        given = given.saturating_add(cx.ir.types.components(source));
        if !narrow_types::storage_converts(cx, from, to, span) && narrow_types::has_arithmetic(cx, to, span) {
            narrow_types::require_arithmetic(cx, source, "this conversion", span);
        }
    }
    if wanted > 1 && arguments.len() > 1 {
        narrow_types::require_arithmetic(cx, ty, "making a vector from parts", span);
    }
    // A single scalar fills a vector, or the diagonal of a matrix.
    if given == 1 || given >= wanted { Ok(()) } else { Err("there are too few components") }
}

fn has_specialized_length(cx: &Context, ty: TypeId) -> bool {
    matches!(
        cx.shape(ty),
        Type::LongVector(_, Length::Specialized { .. }) | Type::CoopVector(_, Length::Specialized { .. })
    )
}

/// Whether a cooperative matrix of one use converts to another.
fn changes_use(cx: &Context, from: Length, to: Length, span: Span) -> bool {
    let may_accumulate = |usage| !matches!(usage, Length::Fixed(USE_A | USE_B));
    cx.is_on(Extension::NV_cooperative_matrix2, span) && may_accumulate(from)
        || cx.is_on(Extension::EXT_cooperative_matrix_maintenance1, span)
            && (may_accumulate(from) || may_accumulate(to))
}

fn check_sampler_constructor(
    cx: &Context,
    sampler: Sampler,
    arguments: &[ExprId],
    span: Span,
) -> Result<(), &'static str> {
    let shapes: Vec<Type> = arguments.iter().map(|&argument| cx.shape(cx.type_of(argument))).collect();
    let texture = Sampler { kind: SamplerKind::Texture, shadow: false, ..sampler };
    match shapes[..] {
        [Type::Vector(Scalar::I32 | Scalar::U32, 2)] if cx.is_on(Extension::ARB_bindless_texture, span) => Ok(()),
        _ if sampler.kind != SamplerKind::Combined => Err("this type has no constructor"),
        [Type::Sampler(first), Type::Sampler(Sampler { kind: SamplerKind::Sampler, .. })] if first == texture => Ok(()),
        _ => Err("it is made from a texture of the same shape and a `sampler`"),
    }
}

/// `sampler2D(t, s)` goes straight into a built-in function, and nowhere else.
pub(super) fn check_sampler_constructor_place(cx: &Context, expr: ExprId) {
    if matches!(cx.ir[expr].kind, ExprKind::Construct(parts) if parts.len() == 2)
        && matches!(cx.shape(cx.type_of(expr)), Type::Sampler(_))
    {
        error!(cx, BadConstructor, cx.span_of(expr), "a sampler can be made only in the call of a built-in function");
    }
}
