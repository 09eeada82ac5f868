//! Array dimensions, and where they may be left open.

use glissa_ir::{Constness, ExprId, ExprKind, Flags, Length, Qualifiers, Storage, Type, TypeId};
use glissa_language::{Extension, Scalar, Stage};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::Dimension;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::specializations::Specializations;
use crate::decl::structs::MAX_TYPE_DEPTH;
use crate::{expr, features, quirks};

/// What an array is declared as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Variable,
    Member,
    LastMember,
}

/// The type of `x` in `T[inner] x[outer]`.
pub(super) fn declared_type(
    checker: &mut Checker,
    element: TypeId,
    inner: List<Dimension>,
    outer: List<Dimension>,
) -> TypeId {
    if let Some(first) = checker.tree[inner].first().copied() {
        checker.cx.require(&features::ARRAY_OBJECTS, first.span);
    }
    let ty = with_dimensions(checker, element, inner);
    with_dimensions(checker, ty, outer)
}

#[inline]
pub(super) fn with_dimensions(checker: &mut Checker, element: TypeId, dimensions: List<Dimension>) -> TypeId {
    if dimensions.is_empty() { element } else { array_of(checker, element, dimensions) }
}

#[inline(never)]
fn array_of(checker: &mut Checker, element: TypeId, dimensions: List<Dimension>) -> TypeId {
    let first = checker.tree[dimensions][0];
    if dimensions.len() > MAX_TYPE_DEPTH as usize {
        error!(checker.cx, LimitExceeded, first.span, "types nest at most {MAX_TYPE_DEPTH} deep");
        return TypeId::ERROR;
    }
    if dimensions.len() > 1 || checker.cx.is_array(element) {
        checker.cx.require(&features::ARRAYS_OF_ARRAYS, first.span);
    }
    // The last dimension is the innermost, so the type is built from right to left.
    let ty = dimensions.ids().rev().fold(element, |ty, dimension| {
        let dimension = checker.tree[dimension];
        let length = match dimension.size {
            Some(size) => {
                let size = expr::expression(checker, size);
                array_length(&checker.cx, &mut checker.constants, size)
            }
            None => checker.cx.ir.types.new_implicit_length(),
        };
        checker.cx.ir.types.intern(Type::Array(ty, length))
    });
    if element == TypeId::ERROR { element } else { ty }
}

/// The length of an array. If it is computed from specialization constants, its default is computed too, because
/// offsets, strides and reflection depend on that.
fn array_length(cx: &Context, constants: &mut Specializations, size: ExprId) -> Length {
    let length = length(cx, constants, size, "the size of an array", 1);
    let Length::Specialized { expr, .. } = length else { return length };
    match constants.default_of(cx.ir, size) {
        Some(default) if (1..=i32::MAX.into()).contains(&default) => {
            return Length::Specialized { default: default as u32, expr };
        }
        // In shaders that are always specialized, the defaults are often placeholders whose quotient is 0.
        Some(0) if constants.divides(cx.ir, size) => {}
        Some(default) => {
            let problem = problem!(SpecializedSize, cx.span_of(size), "by default, this size is {default}");
            cx.warn(problem.note("the module is invalid unless it is specialized to give the array a possible size"));
        }
        None => {}
    }
    length
}

/// Checks a size or a type parameter, which must be `least` or more.
pub(crate) fn length(cx: &Context, constants: &mut Specializations, expr: ExprId, what: &str, least: i64) -> Length {
    let glissa_ir::Expr { ty, span, kind, constness, .. } = cx.ir[expr];
    let is_integer = match cx.shape(ty) {
        Type::Scalar(Scalar::I32 | Scalar::U32) => true,
        shape => ty == TypeId::BOOL && least == 0 || quirks::is_vector_taken_as_size(shape, constness),
    };
    let is_matrix_length =
        matches!(kind, ExprKind::Length(of) if matches!(cx.shape(cx.type_of(of)), Type::CoopMatrix(_)));
    // A specialized length keeps its expression. Its default is the constant's own, or 1 if it is computed.
    let (value, expr) = match kind {
        _ if !is_integer => (None, None),
        ExprKind::Variable(id) if constness == Constness::Specialization => {
            let default = cx.ir[id].value.and_then(|value| cx.ir.constant_integer(value));
            (Some(default.unwrap_or(1)), Some(constants.in_types(id, expr)))
        }
        _ if constness == Constness::Specialization || is_matrix_length => (Some(1), Some(expr)),
        _ => (cx.ir.constant(expr).and_then(<[_]>::first).map(|value| value.as_i64()), None),
    };
    match (value.filter(|value| (least..=i32::MAX.into()).contains(value)), expr) {
        (Some(default), Some(expr)) => Length::Specialized { default: default as u32, expr },
        (Some(count), None) => Length::Fixed(count as u32),
        (None, _) => {
            rules!(cx, BadArraySize, span;
                ty != TypeId::ERROR => "{what} must be a constant integer of {least} or more";
            );
            Length::Fixed(1)
        }
    }
}

pub(crate) fn contains_unsized(cx: &Context, ty: TypeId) -> bool {
    let types = &cx.ir.types;
    types.contains(ty, |part| matches!(part, Type::Array(_, length) if types.count_of(length).is_none()))
}

/// `ty` with each open dimension taken from `model`.
pub(crate) fn sized_like(cx: &mut Context, ty: TypeId, model: TypeId) -> TypeId {
    let (Type::Array(element, length), Type::Array(model, size)) = (cx.shape(ty), cx.shape(model)) else {
        return ty;
    };
    let element = sized_like(cx, element, model);
    cx.ir.types.intern(Type::Array(element, if matches!(length, Length::Implicit(_)) { size } else { length }))
}

pub(crate) fn require_sized(cx: &Context, ty: TypeId, span: Span) {
    let is_open = cx.ir.types.dimensions(ty).any(|length| matches!(length, Length::Implicit(_)));
    rules!(cx, BadArraySize, span; is_open => "this array needs a size";);
}

/// Checks which dimensions may lack a size, for an array without an initializer.
pub(super) fn check_open_dimensions(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, place: Place, span: Span) {
    if !cx.is_array(ty) {
        return;
    }
    let inner = || cx.ir.types.dimensions(ty).skip(1);
    // Outside a block, the views are the second dimension.
    let views = usize::from(qualifiers.has(Flags::PER_VIEW) && place == Place::Variable);
    let is_open = inner().skip(views).any(|length| matches!(length, Length::Implicit(_)));
    let is_private =
        matches!(qualifiers.storage, Storage::Temporary | Storage::Global | Storage::Shared | Storage::Const);
    let is_specialized = !is_private && inner().any(|length| matches!(length, Length::Specialized { .. }));
    rules!(cx, BadArraySize, span;
        is_open => "only the outermost dimension can be left without a size";
        is_specialized => "only the outermost dimension can be a specialization constant here";
    );
    let is_per_vertex = match cx.env.stage {
        Stage::Fragment => false,
        Stage::TessEvaluation if qualifiers.storage == Storage::Out => true,
        stage => qualifiers.is_arrayed_io(stage),
    };
    let is_runtime = place == Place::LastMember
        && (qualifiers.storage == Storage::Buffer
            || qualifiers.storage == Storage::Uniform && cx.is_on(Extension::EXT_uniform_buffer_unsized_array, span));
    // Desktop GLSL can take the size from later indices. ESSL leaves it open only in these cases.
    if cx.env.is_es() && !is_per_vertex && !is_runtime && !qualifiers.has(Flags::DESCRIPTOR_HEAP) {
        require_sized(cx, ty, span);
    }
}
