//! The typed form of a constructor whose arguments have been counted, and its value if they are constant.

use std::iter::repeat_n;

use glissa_ir::{Constness, ExprFlags, ExprId, ExprKind, Type, TypeId, Value};
use glissa_language::{Extension, SamplerKind, Scalar};
use glissa_source::Span;

use crate::context::Context;
use crate::decl::arrays;
use crate::expr::{Arguments, conversions, narrow_types};
use crate::{fold, precision, quirks};

/// The most scalars in one constant. Without a limit, constants made of constants could double at every line.
const MAX_CONSTANT_SIZE: usize = 1 << 22;

pub(crate) fn construct(cx: &mut Context, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
    let constness = constructor_constness(cx, ty, arguments, span);
    let source = arguments.first().map_or(TypeId::ERROR, |&first| cx.type_of(first));
    // First convert the arguments. Some constructors are no more than that conversion, and return at once.
    let converted: Option<Arguments> = match (cx.shape(ty), cx.shape(source), cx.scalar(ty)) {
        (Type::Array(..) | Type::Struct(_), ..) => convert_constituents(cx, ty, arguments, span),
        (Type::Reference(_) | Type::Scalar(Scalar::U64), Type::Reference(_), _)
        | (Type::Reference(_), Type::Scalar(Scalar::U64), _)
            if cx.ir.constant(arguments[0]).is_some() =>
        {
            return cx.node(cx.ir[arguments[0]].kind, ty, span);
        }
        (Type::Reference(_), Type::Reference(_), _) | (Type::Sampler(_), Type::Sampler(_), _) => Some(arguments.into()),
        (_, Type::Reference(_) | Type::Sampler(_), _) | (.., None) => {
            return cx.node(ExprKind::Convert(arguments[0]), ty, span);
        }
        (Type::CoopMatrix(_), Type::CoopMatrix(_), _) if source == ty => return arguments[0],
        (Type::CoopMatrix(_), Type::CoopMatrix(_), Some(scalar)) if cx.ir.types.with_scalar(source, scalar) != ty => {
            return cx.node(ExprKind::Convert(arguments[0]), ty, span);
        }
        (.., Some(scalar))
            if !narrow_types::has_arithmetic(cx, scalar, span)
                && arguments.len() == 1
                && cx.scalar(source) != Some(scalar) =>
        {
            return construct_narrow(cx, ty, scalar, arguments[0], span);
        }
        (.., Some(scalar)) => {
            Some(arguments.iter().map(|&argument| convert_argument(cx, argument, ty, scalar)).collect())
        }
    };
    let Some(converted) = converted else { return cx.invalid(span) };
    let is_aggregate = cx.scalar(ty).is_none();
    // The conversion of a single argument may already have the whole type, as in `vec3(ivec3)`.
    if !is_aggregate && converted.len() == 1 && converted[0] != arguments[0] && cx.type_of(converted[0]) == ty {
        return converted[0];
    }
    if (!is_aggregate || matches!(cx.shape(ty), Type::Array(..) | Type::Struct(_)))
        && converted.iter().all(|&argument| cx.ir.constant(argument).is_some())
    {
        return fold_constructor(cx, ty, &converted, span);
    }
    let list = cx.argument_list(&converted);
    let node = cx.node(ExprKind::Construct(list), ty, span);
    if constness == Constness::Specialization && !quirks::builds_at_run_time(cx, ty, span) {
        cx.ir[node].constness = constness;
    }
    if matches!(cx.shape(ty), Type::Sampler(_)) {
        // `sampler2D(t, s)` is non-uniform if either part is.
        for &part in &converted {
            cx.inherit_nonuniform(node, part);
        }
    }
    if converted.len() > 1 && matches!(cx.shape(ty), Type::Vector(..) | Type::Matrix(..) | Type::Array(..)) {
        precision::join_precision(cx, node, &converted);
    }
    node
}

/// Converts one argument to the component type of a constructor.
fn convert_argument(cx: &mut Context, mut argument: ExprId, ty: TypeId, scalar: Scalar) -> ExprId {
    // There are no matrices of integers or booleans, so the wanted cells of a matrix go into a vector first.
    if let (Type::Matrix(own, ..), false, None) =
        (cx.shape(cx.type_of(argument)), scalar.is_float(), cx.ir.constant(argument))
    {
        let cells = cx.ir.types.with_scalar(ty, own);
        argument = construct(cx, cells, &[argument], cx.span_of(argument));
    }
    // Unlike an implicit conversion, it works at its operand's precision.
    let converted = conversions::convert(cx, argument, scalar);
    cx.record_construction(argument);
    if converted != argument && cx.ir.constant(converted).is_none() {
        precision::join_precision(cx, converted, &[argument]);
    } else {
        quirks::raise_precision_of_unary_builtin(cx, converted);
    }
    converted
}

/// The storage extensions make a narrow value only from a 32-bit one: `uint16_t(i)` is `uint16_t(uint(i))`.
fn construct_narrow(cx: &mut Context, ty: TypeId, scalar: Scalar, argument: ExprId, span: Span) -> ExprId {
    let wide = if scalar.is_float() {
        Scalar::F32
    } else if scalar.is_signed() {
        Scalar::I32
    } else {
        Scalar::U32
    };
    let wide = cx.ir.types.with_scalar(ty, wide);
    let source = cx.type_of(argument);
    let is_alike = cx.scalar(source).is_some_and(|from| narrow_types::storage_converts(cx, from, scalar, span))
        && cx.ir.types.with_scalar(source, scalar) == ty;
    let argument = if source == wide { argument } else { construct(cx, wide, &[argument], span) };
    // glslang leaves the wide value out and resizes by the sign of the result, which is wrong for `uint16_t(i8)`.
    let is_one_resize = |from: Scalar| {
        from.bits() > scalar.bits() || from.bits() < scalar.bits() && from.is_signed() == scalar.is_signed()
    };
    if is_alike && source != wide && cx.scalar(source).is_some_and(is_one_resize) {
        cx.ir[argument].flags |= ExprFlags::ELIDED;
    }
    conversions::convert(cx, argument, scalar)
}

fn convert_constituents(cx: &mut Context, ty: TypeId, arguments: &[ExprId], span: Span) -> Option<Arguments> {
    if matches!(cx.shape(ty), Type::Array(_, glissa_ir::Length::Specialized { .. })) {
        warning!(cx, SpecializedSize, span, "these elements make up the array only while its size has its default");
    }
    let mut converted = Arguments::with_capacity(arguments.len());
    for (&argument, index) in arguments.iter().zip(0..) {
        let (wanted, place) = match cx.shape(ty) {
            Type::Array(element, _) => (element, "for this element"),
            _ => (cx.member(ty, index)?.ty, "for this member"),
        };
        if cx.ir.types.is_opaque(wanted) && !cx.is_on(Extension::ARB_bindless_texture, span) {
            error!(cx, BadConstructor, span, "a structure with an opaque member cannot be constructed");
            return None;
        }
        converted.push(conversions::coerce_or_report(cx, argument, wanted, place, span)?);
    }
    Some(converted)
}

/// `OpSpecConstantOp` converts within integers and within floats, and only builds scalars and vectors.
fn constructor_constness(cx: &Context, ty: TypeId, arguments: &[ExprId], span: Span) -> Constness {
    let constness = cx.constness(arguments);
    if constness != Constness::Specialization {
        return constness;
    }
    let is_float = |ty| cx.innermost_scalar(ty).is_some_and(Scalar::is_float);
    let crosses = |&argument: &ExprId| {
        let source = cx.type_of(argument);
        if is_float(ty) { cx.innermost_scalar(source).is_some_and(Scalar::is_integer) } else { is_float(source) }
    };
    let specializes = match cx.shape(ty) {
        Type::Scalar(_) | Type::Vector(..) => !arguments.iter().any(crosses),
        _ => cx.is_on(Extension::EXT_spec_constant_composites, span),
    };
    if specializes { constness } else { Constness::Runtime }
}

/// Reports a constant of `size` scalars that is past the limits.
fn has_room_for(cx: &Context, size: usize, span: Span) -> bool {
    let is_full = size > MAX_CONSTANT_SIZE || cx.ir.values.len() > 4 * MAX_CONSTANT_SIZE;
    rules!(cx, LimitExceeded, span;
        is_full => "a constant holds at most {MAX_CONSTANT_SIZE} scalars, and all together four times that";
    );
    !is_full
}

/// The value of `const T x = {};`
pub(crate) fn zero(cx: &mut Context, ty: TypeId, span: Span) -> ExprId {
    if !has_room_for(cx, cx.ir.types.components(ty), span) {
        return cx.invalid(span);
    }
    let types = &cx.ir.types;
    let mut values = Vec::new();
    let mut pending = vec![ty];
    while let Some(part) = pending.pop() {
        match types[part] {
            Type::Struct(id) => pending.extend(types[id].members.iter().rev().map(|member| member.ty)),
            Type::Array(element, length) => {
                pending.extend(repeat_n(element, cx.sure_or(types.count_of(length), 1, span) as usize))
            }
            _ => {
                let zero = fold::convert(Value::Int(0), types.scalar_of(part).unwrap_or(Scalar::U64));
                values.extend(repeat_n(zero, types.components(part)));
            }
        }
    }
    cx.constant(ty, &values, span)
}

fn fold_constructor(cx: &mut Context, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
    let size = cx.ir.types.components(ty);
    if !has_room_for(cx, size, span) {
        return cx.invalid(span);
    }
    let parts = arguments.iter().flat_map(|&argument| cx.sure_or(cx.ir.constant(argument), &[], span));
    let mut values: fold::Values = parts.copied().collect();
    let unit = |on_diagonal| Value::Float(f64::from(u8::from(on_diagonal)));
    match (cx.shape(ty), cx.shape(cx.type_of(arguments[0])), &values[..]) {
        (Type::Matrix(_, columns, rows), Type::Matrix(_, have_columns, have_rows), source) => {
            // Cells that the source lacks come from the identity matrix.
            let cell = |column: u8, row: u8| {
                let is_inside = column < have_columns && row < have_rows;
                if is_inside { source.get(usize::from(column * have_rows + row)) } else { None }
            };
            values = (0..columns * rows)
                .map(|i| cell(i / rows, i % rows).copied().unwrap_or(unit(i / rows == i % rows)))
                .collect();
        }
        (Type::Matrix(_, columns, rows), _, &[diagonal]) => {
            values = (0..columns * rows).map(|i| if i / rows == i % rows { diagonal } else { unit(false) }).collect();
        }
        // This repeats a single scalar, and drops what is left over of the last argument.
        (.., &[.., last]) => values.resize(size, last),
        _ => {}
    }
    cx.constant(ty, &values, span)
}

/// `nonuniformEXT(x)`
pub(super) fn nonuniform(cx: &mut Context, arguments: &[ExprId], span: Span) -> ExprId {
    let &[operand] = arguments else {
        error!(cx, BadConstructor, span, "`nonuniformEXT` takes one argument");
        return cx.invalid(span);
    };
    let ty = cx.type_of(operand);
    if cx.is_array(ty) && arrays::contains_unsized(cx, ty) {
        error!(cx, BadConstructor, span, "`nonuniformEXT` cannot copy an array without a size");
        return cx.invalid(span);
    }
    // A block cannot be copied, so `nonuniformEXT(buffers[i])` is `buffers[nonuniformEXT(i)]`. The same goes for an
    // image, whose copy would have no format, no memory qualifiers, and no address for atomic functions.
    let is_chosen_image = matches!(cx.shape(ty), Type::Sampler(sampler) if sampler.kind == SamplerKind::Image)
        && matches!(cx.ir[operand].kind, ExprKind::Index(_, index) if cx.ir.constant(index).is_none());
    if is_chosen_image || cx.ir.types.is_block(ty) && !cx.is_array(ty) {
        if let ExprKind::Index(_, index) = cx.ir[operand].kind {
            cx.ir[index].flags |= ExprFlags::NONUNIFORM;
            cx.ir[operand].flags |= ExprFlags::NONUNIFORM;
        }
        return operand;
    }
    // The copy is what gets sampled, so it alone needs the mark.
    if matches!(cx.ir[operand].kind, ExprKind::Construct(_)) {
        cx.ir[operand].flags -= ExprFlags::NONUNIFORM;
    }
    let node = cx.node(ExprKind::CopyObject(operand), ty, span);
    cx.ir[node].precision = cx.ir[operand].precision;
    cx.ir[node].flags |= ExprFlags::NONUNIFORM;
    node
}
