//! Indexing, and the run-time sizes and features that it needs.

use glissa_ir::{ExprFlags, ExprId, ExprKind, Flags, Length, Qualifiers, Storage, Type, TypeId};
use glissa_language::{Builtin, Extension, Opaque, Stage};
use glissa_source::Span;

use crate::body::{CurrentFunction, restricted_loops};
use crate::builtins::redeclarations;
use crate::context::Context;
use crate::expr::{access, names, narrow_types, references};
use crate::features;
use crate::interface::Interface;

pub(super) fn index(
    cx: &mut Context,
    interface: &mut Interface,
    current: &mut CurrentFunction,
    base: ExprId,
    index: ExprId,
    at: Span,
    span: Span,
) -> ExprId {
    let ty = cx.type_of(base);
    let index_type = cx.type_of(index);
    let widest = if cx.is_on(Extension::EXT_shader_64bit_indexing, at) { 64 } else { 32 };
    if !matches!(cx.shape(index_type), Type::Scalar(scalar) if scalar.is_integer() && scalar.bits() <= widest) {
        rules!(cx, BadIndex, cx.span_of(index);
            index_type != TypeId::ERROR => "an index must be an integer, not `{}`", cx.spell(index_type);
        );
        return cx.invalid(span);
    }
    if matches!(cx.shape(ty), Type::Reference(_)) {
        return references::index_reference(cx, base, index, at, span);
    }
    let Some(element) = cx.ir.types.element(ty) else {
        rules!(cx, BadIndex, at;
            ty != TypeId::ERROR => "`{}` cannot be indexed: it is no array, vector or matrix", cx.spell(ty);
        );
        return cx.invalid(span);
    };
    let element = names::with_current_size(cx, element);
    if let ExprKind::Variable(id) = cx.ir[base].kind {
        interface.note_elements_matter(id);
    }
    if matches!(cx.shape(ty), Type::Vector(..)) {
        narrow_types::require_arithmetic(cx, ty, "indexing a vector", at);
    }
    match cx.ir.constant_integer(index) {
        Some(position) => {
            let position = check_constant_index(cx, ty, position, cx.span_of(index));
            interface.workgroup_reads.narrow(base, || 1u8.checked_shl(position as u32));
            // The index gives an array without a size its least size, which for some built-ins has a limit.
            if cx.ir.types.is_unsized(ty)
                && let Some(builtin) = access::qualifiers_of(cx, base).builtin
            {
                let count = position.min(i32::MAX as usize) as u32 + 1;
                redeclarations::check_builtin_size(cx, builtin, count, at);
                if matches!(builtin, Builtin::SampleMask | Builtin::SampleMaskIn) && !cx.env.is_es() {
                    redeclarations::check_sample_mask_size(cx, count, at);
                }
            }
            let size = if cx.ir.constant(base).is_some() { cx.ir.types.components(element) } else { 0 };
            // A constant cooperative matrix holds one value for all its elements.
            let each = if matches!(cx.shape(ty), Type::CoopMatrix(_)) { 0 } else { size };
            if let Some(part) = access::constant_selection(cx, base, element, position.saturating_mul(each), span) {
                return part;
            }
        }
        None => check_variable_index(cx, current, base, index, at),
    }
    let node = access::selection(cx, ExprKind::Index(base, index), base, element, span);
    cx.ir[node].at = at;
    cx.ir[node].constness = cx.constness(&[base, index]);
    let chooses_descriptor = cx.ir.types.is_opaque(ty)
        || cx.ir.types.is_block(ty) && access::qualifiers_of(cx, base).storage.is_uniform_or_buffer();
    if chooses_descriptor && is_made_of_nonuniform(cx, index) {
        cx.ir[index].flags |= ExprFlags::NONUNIFORM;
    }
    cx.inherit_nonuniform(node, index);
    node
}

/// Whether `nonuniformEXT` reaches the value of `expr`, also through `?:`, `,`, constructors and conversions.
/// glslang loses it there, which matters only to the index of a descriptor.
fn is_made_of_nonuniform(cx: &Context, expr: ExprId) -> bool {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        match cx.ir[expr].kind {
            _ if cx.ir[expr].flags.contains(ExprFlags::NONUNIFORM) => return true,
            // The result of a function is what its declaration says.
            ExprKind::Call(..) | ExprKind::Builtin(..) => {}
            ExprKind::Comma(_, value) | ExprKind::Assign(None, _, value) => pending.push(value),
            _ => pending.extend(cx.ir.operands(expr)),
        }
    }
    false
}

/// Reports a constant index that is out of range. Gives the index, or 0 after an error.
fn check_constant_index(cx: &mut Context, ty: TypeId, index: i64, span: Span) -> usize {
    let length = match cx.shape(ty) {
        Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(Length::Fixed(count.into())),
        Type::Array(_, length) | Type::LongVector(_, length) | Type::CoopVector(_, length) => Some(length),
        _ => None,
    };
    let count = match length {
        Some(Length::Implicit(id)) => {
            // The largest constant index decides the size of an array that has none.
            let used = &mut cx.ir.types.implicit[id].used;
            *used = (*used).max(index.clamp(0, i32::MAX.into()) as u32 + 1);
            None
        }
        // Of the specialized sizes, only an array's plain constant is checked against its default.
        Some(Length::Specialized { expr, .. })
            if !cx.is_array(ty) || !matches!(cx.ir[expr].kind, ExprKind::Variable(_)) =>
        {
            None
        }
        _ => length.and_then(|length| cx.ir.types.count_of(length)),
    };
    if index < 0 || count.is_some_and(|count| index >= count.into()) {
        error!(cx, BadIndex, span, "index {index} is outside `{}`", cx.spell(ty));
        return 0;
    }
    index as usize
}

fn check_variable_index(cx: &mut Context, current: &mut CurrentFunction, base: ExprId, index: ExprId, at: Span) {
    let ty = cx.type_of(base);
    restricted_loops::restrict_index(cx, current, base, index);
    let qualifiers = access::qualifiers_of(cx, base);
    if let Type::Array(_, Length::Implicit(id)) = cx.shape(ty) {
        check_runtime_sizable(cx, base, &qualifiers, at);
        cx.ir.types.implicit[id].variably_indexed = true;
    }
    if cx.ir.types.is_block(ty) {
        match qualifiers.storage {
            Storage::Buffer if cx.env.is_es() => {
                error!(cx, Unavailable, at, "a run-time index into an array of buffer blocks is not part of ESSL");
            }
            Storage::Uniform if cx.env.desktop_at_least(150) || cx.env.es_at_least(100) => {
                cx.require(&features::VARIABLE_BLOCK_INDEX, at)
            }
            _ => {}
        }
    } else if cx.env.stage == Stage::Fragment
        && qualifiers.storage == Storage::Out
        && qualifiers.builtin != Some(Builtin::SampleMask)
        && matches!(cx.ir[base].kind, ExprKind::Variable(_))
    {
        cx.require(&features::VARIABLE_OUTPUT_INDEX, at);
    } else if cx.ir.types.sampler_of(ty).is_some() && cx.env.version >= 130 {
        cx.require(&features::VARIABLE_SAMPLER_INDEX, at);
    }
}

/// For an array without a size and an index that is not constant. That is allowed only where the array's size can stay
/// open until run time.
fn check_runtime_sizable(cx: &Context, base: ExprId, qualifiers: &Qualifiers, at: Span) {
    let ty = cx.type_of(base);
    let is_heap = qualifiers.has(Flags::DESCRIPTOR_HEAP) || qualifiers.storage.is_heap();
    if is_runtime_array(cx, base)
        || is_heap
        || matches!(qualifiers.builtin, Some(Builtin::SampleMask | Builtin::SampleMaskIn))
    {
        return;
    }
    if qualifiers.storage == Storage::Uniform && is_last_member(cx, base) {
        return cx.require_extension(
            &[Extension::EXT_uniform_buffer_unsized_array],
            "a run-time array in a uniform block",
            at,
        );
    }
    let is_handle = matches!(
        cx.innermost(ty),
        Type::Sampler(_) | Type::Tensor(..) | Type::Opaque(Opaque::AccelerationStructure | Opaque::RayQuery)
    );
    if is_handle || cx.ir.types.is_block(ty) && qualifiers.storage.is_uniform_or_buffer() {
        return cx.require_extension(
            &[Extension::EXT_nonuniform_qualifier],
            "a run-time index into descriptors without a size",
            at,
        );
    }
    let problem = problem!(BadIndex, at, "an array needs a size before it takes a run-time index");
    cx.report(problem.help("give the size in the declaration, or declare the layout that sets it first"));
}

fn is_last_member(cx: &Context, expr: ExprId) -> bool {
    let ExprKind::Member(base, index) = cx.ir[expr].kind else { return false };
    cx.member(cx.type_of(base), index + 1).is_none()
}

pub(super) fn is_runtime_array(cx: &Context, expr: ExprId) -> bool {
    is_last_member(cx, expr) && access::qualifiers_of(cx, expr).storage == Storage::Buffer
}
