//! Inputs and outputs with one element for each vertex or primitive, whose size the stage's layout gives.

use glissa_ir::{Flags, Length, Primitive, Qualifiers, Storage, Type, TypeId, Unit, VariableId};
use glissa_language::{Builtin, Limit, Stage};
use glissa_source::Span;

use crate::context::Context;
use crate::interface::Interface;

pub(crate) fn is_resizable_io_array(cx: &Context, ty: TypeId, qualifiers: &Qualifiers) -> bool {
    let is_patch_input =
        matches!(cx.env.stage, Stage::TessControl | Stage::TessEvaluation) && qualifiers.storage == Storage::In;
    cx.is_array(ty) && qualifiers.is_arrayed_io(cx.env.stage) && !is_patch_input
}

pub(crate) fn check_io_array(cx: &mut Context, interface: &mut Interface, unit: &Unit, id: VariableId) {
    let glissa_ir::Variable { ty, qualifiers, span, .. } = cx.ir[id];
    size_views(cx, ty, &qualifiers, span);
    if !qualifiers.is_arrayed_io(cx.env.stage) || ty == TypeId::ERROR {
        return;
    }
    match cx.shape(ty) {
        Type::Array(..) if is_resizable_io_array(cx, ty, &qualifiers) => track_io_array(cx, interface, unit, id, span),
        Type::Array(element, length) => {
            // The inputs of the tessellation stages have a fixed size, whatever the layout says.
            let patch = Length::Fixed(cx.limit(Limit::MaxPatchVertices) as u32);
            rules!(cx, BadArraySize, span;
                !matches!(length, Length::Implicit(_)) && length != patch
                    => "a tessellation input has gl_MaxPatchVertices elements, or no size";
            );
            cx.ir[id].ty = cx.ir.types.intern(Type::Array(element, patch));
        }
        _ => {
            rules!(cx, BadInterface, span;
                !qualifiers.has(Flags::PASSTHROUGH)
                    => "this must be an array, with one element for each vertex or primitive";
            )
        }
    }
}

/// Sizes the dimension that a `perviewNV` output, or each such member of a block, has for its views.
fn size_views(cx: &mut Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let views: Vec<_> = match cx.ir.types.struct_of(ty).filter(|of| of.block.is_some()) {
        Some(block) => block
            .members
            .iter()
            .filter(|m| m.qualifiers.has(Flags::PER_VIEW))
            .map(|m| (cx.ir.types.dimensions(m.ty).next(), m.span))
            .collect(),
        None if qualifiers.has(Flags::PER_VIEW) => vec![(cx.ir.types.dimensions(ty).nth(1), span)],
        None => Vec::new(),
    };
    let count = Length::Fixed(cx.limit(Limit::MaxMeshViewCountNV) as u32);
    for (length, span) in views {
        match length {
            Some(Length::Implicit(open)) => cx.ir.types.implicit[open].given = Some(count),
            _ => {
                rules!(cx, BadArraySize, span;
                    length != Some(count)
                        => "`perviewNV` needs a dimension of gl_MaxMeshViewCountNV elements, or without a size";
                )
            }
        }
    }
}

pub(crate) fn track_io_array(cx: &mut Context, interface: &mut Interface, unit: &Unit, id: VariableId, span: Span) {
    interface.io_arrays.push(id);
    size_io_array(cx, interface, unit, id, span);
}

pub(super) fn size_io_arrays(cx: &mut Context, interface: &mut Interface, unit: &Unit, span: Span) {
    for id in interface.io_arrays.clone() {
        size_io_array(cx, interface, unit, id, span);
    }
}

pub(crate) fn size_io_array(cx: &mut Context, interface: &mut Interface, unit: &Unit, id: VariableId, span: Span) {
    interface.note_elements_matter(id);
    let layout = &unit.layout;
    let qualifiers = &cx.ir[id].qualifiers;
    let wanted = match (cx.env.stage, qualifiers.builtin) {
        (Stage::Geometry, _) => layout.input_primitive.and_then(Primitive::vertices),
        // A per-vertex input of a fragment shader has the three corners of a triangle.
        (Stage::Fragment, _) => Some(3),
        (Stage::Mesh, Some(Builtin::PrimitiveIndicesNV)) => layout
            .primitives
            .zip(layout.output_primitive.and_then(Primitive::vertices))
            .map(|(a, b)| a.saturating_mul(b)),
        (Stage::Mesh, Some(_)) => layout.primitives,
        _ if qualifiers.has(Flags::PER_PRIMITIVE) => layout.primitives,
        _ => layout.vertices,
    };
    // If the layout has not been declared yet, this function runs again when it is.
    let (Some(wanted @ 1..), Some(length)) = (wanted, cx.ir.types.dimensions(cx.ir[id].ty).next()) else {
        return;
    };
    match length {
        Length::Implicit(open) => cx.ir.types.implicit[open].given = Some(Length::Fixed(wanted)),
        Length::Fixed(count) if count == wanted || cx.env.stage == Stage::Fragment && count < wanted => {}
        _ => error!(cx, BadArraySize, span, "the stage's layout gives `{}` {wanted} elements", cx.text(cx.ir[id].name)),
    }
}
