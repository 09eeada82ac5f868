//! Arithmetic on buffer references (GL_EXT_buffer_reference2), rewritten as arithmetic on addresses.

use glissa_ir::{BinaryOp, ExprId, Packing, Slot, Type, TypeId, Value, layout};
use glissa_language::{Extension, Scalar};
use glissa_source::Span;

use crate::context::Context;
use crate::decl::arrays;
use crate::expr::{constructors, conversions, operators};
use crate::fold;

pub(super) fn index_reference(cx: &mut Context, base: ExprId, index: ExprId, at: Span, span: Span) -> ExprId {
    reference_arithmetic(cx, BinaryOp::Add, base, index, at).unwrap_or_else(|| {
        error!(cx, BadIndex, at, "a reference to a block that ends in a run-time array cannot be indexed");
        cx.invalid(span)
    })
}

pub(super) fn reference_arithmetic(
    cx: &mut Context,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
    at: Span,
) -> Option<ExprId> {
    let a = cx.type_of(left);
    let b = cx.type_of(right);
    let is_integer = |shape| matches!(shape, Type::Scalar(scalar) if Scalar::is_integer(scalar));
    let result = match (op, cx.shape(a), cx.shape(b)) {
        (BinaryOp::Subtract, Type::Reference(_), Type::Reference(_)) => {
            // The difference counts blocks, as that of two C pointers counts elements.
            let stride = stride(cx, a, Scalar::I64, at)?;
            let [left, right] = [left, right].map(|reference| address(cx, reference));
            let [left, right] = [left, right].map(|address| conversions::convert(cx, address, Scalar::I64));
            let distance = operators::binary(cx, op, left, right, at)?;
            operators::binary(cx, BinaryOp::Divide, distance, stride, at)?
        }
        (BinaryOp::Add | BinaryOp::Subtract, Type::Reference(_), other) if is_integer(other) => {
            let address = address(cx, left);
            let offset = offset(cx, a, right, at)?;
            let moved = operators::binary(cx, op, address, offset, at)?;
            constructors::construct(cx, a, &[moved], cx.span_of(moved))
        }
        (BinaryOp::Add, other, Type::Reference(_)) if is_integer(other) => {
            let address = address(cx, right);
            let offset = offset(cx, b, left, at)?;
            let moved = operators::binary(cx, op, offset, address, at)?;
            constructors::construct(cx, b, &[moved], cx.span_of(moved))
        }
        _ => return None,
    };
    cx.require_extension(&[Extension::EXT_buffer_reference2], "arithmetic on a buffer reference", at);
    Some(result)
}

fn address(cx: &mut Context, reference: ExprId) -> ExprId {
    constructors::construct(cx, TypeId::scalar(Scalar::U64), &[reference], cx.span_of(reference))
}

fn offset(cx: &mut Context, reference: TypeId, count: ExprId, at: Span) -> Option<ExprId> {
    let stride = stride(cx, reference, Scalar::U64, at)?;
    // Going through the signed type extends the sign of a negative count.
    let signed = conversions::convert(cx, count, Scalar::I64);
    let count = conversions::convert(cx, signed, Scalar::U64);
    operators::binary(cx, BinaryOp::Multiply, count, stride, at)
}

/// The size of the block, rounded up to its alignment. One that ends in a run-time array has none.
fn stride(cx: &mut Context, reference: TypeId, scalar: Scalar, at: Span) -> Option<ExprId> {
    let Type::Reference(id) = cx.shape(reference) else { return None };
    let block = &cx.ir.types[id];
    let qualifiers = block.block?;
    let last = block.members.last().filter(|last| !arrays::contains_unsized(cx, last.ty))?;
    let extent =
        layout::member_extent(&cx.ir.types, last, qualifiers.packing.unwrap_or(Packing::Std430), qualifiers.order);
    let size = cx.sure_or(last.qualifiers.layout.get(Slot::Offset), 0, at).saturating_add(extent.size);
    let stride = layout::round_up(size, qualifiers.reference_alignment());
    Some(cx.constant(TypeId::scalar(scalar), &[fold::convert(Value::Uint(stride.into()), scalar)], at))
}
