//! The 8-bit and 16-bit types, which the storage extensions let a shader load, store and widen, and nothing more.

use glissa_ir::{Storage, TypeId};
use glissa_language::Extension::*;
use glissa_language::{Extension, Scalar};
use glissa_source::Span;

use crate::context::Context;

/// The extensions that give a type its arithmetic. Empty if it needs none.
fn arithmetic_extensions(scalar: Scalar) -> &'static [Extension] {
    match scalar {
        Scalar::F16 => &[
            EXT_shader_explicit_arithmetic_types_float16,
            EXT_shader_explicit_arithmetic_types,
            AMD_gpu_shader_half_float,
            NV_gpu_shader5,
        ],
        Scalar::I16 | Scalar::U16 => &[
            EXT_shader_explicit_arithmetic_types_int16,
            EXT_shader_explicit_arithmetic_types,
            AMD_gpu_shader_int16,
            NV_gpu_shader5,
        ],
        Scalar::I8 | Scalar::U8 => {
            &[EXT_shader_explicit_arithmetic_types_int8, EXT_shader_explicit_arithmetic_types, NV_gpu_shader5]
        }
        _ => &[],
    }
}

pub(super) fn has_arithmetic(cx: &Context, scalar: Scalar, span: Span) -> bool {
    let extensions = arithmetic_extensions(scalar);
    extensions.is_empty() || cx.any_on(extensions, span)
}

/// Whether the extensions allow a conversion. With a storage extension alone, a narrow integer converts only to and
/// from integers, and a narrow float only to and from floats.
pub(super) fn storage_converts(cx: &Context, from: Scalar, to: Scalar, span: Span) -> bool {
    let same_family = from.is_integer() == to.is_integer() && from.is_float() == to.is_float();
    same_family || has_arithmetic(cx, from, span) && has_arithmetic(cx, to, span)
}

/// Reports `what` if `ty` holds a narrow type that has no arithmetic here.
#[inline]
pub(crate) fn require_arithmetic(cx: &Context, ty: TypeId, what: &str, span: Span) {
    if cx.scalar(ty).is_none_or(|scalar| scalar.bits() < 32) {
        require_arithmetic_of(cx, &[Scalar::F16, Scalar::I16, Scalar::U16, Scalar::I8, Scalar::U8], ty, what, span);
    }
}

fn require_arithmetic_of(cx: &Context, scalars: &[Scalar], ty: TypeId, what: &str, span: Span) {
    let lacking = |scalar| scalars.contains(&scalar) && !has_arithmetic(cx, scalar, span);
    if !cx.ir.types.contains_scalar(ty, lacking) || cx.innermost(ty).is_cooperative() {
        return;
    }
    let is_held = |scalar| cx.ir.types.contains_scalar(ty, |held| held == scalar);
    let Some(&scalar) = scalars.iter().find(|&&scalar| lacking(scalar) && is_held(scalar)) else { return };
    cx.require_extension(&arithmetic_extensions(scalar)[..1], &format!("{what} with `{}`", scalar.name()), span);
}

/// For a variable outside any block, which is neither a uniform nor a buffer.
pub(crate) fn check_variable(cx: &Context, ty: TypeId, storage: Storage, span: Span) {
    let stores_16_bits = cx.is_on(EXT_shader_16bit_storage, span);
    // Without a storage extension either, the name of the type has been reported already.
    if !stores_16_bits && !cx.is_on(EXT_shader_8bit_storage, span) && cx.error_count() > 0 {
        return;
    }
    // GL_EXT_shader_16bit_storage allows 16-bit inputs and outputs without arithmetic.
    let narrow: &[Scalar] = if storage.is_interface() && stores_16_bits {
        &[Scalar::I8, Scalar::U8]
    } else {
        &[Scalar::I8, Scalar::U8, Scalar::F16, Scalar::I16, Scalar::U16]
    };
    require_arithmetic_of(cx, narrow, ty, "a variable outside a block", span);
}
