//! What may be written, and what may be read.

use glissa_ir::{Constness, ExprFlags, ExprId, ExprKind, Flags, Modes, Storage, Type, Unit, VariableId};
use glissa_language::{Builtin, Extension, Stage};
use glissa_source::{Name, Span};

use crate::context::Context;
use crate::quirks;

/// Reports a target that cannot be written.
pub(super) fn check_writable(cx: &Context, unit: &mut Unit, target: ExprId, at: Span) -> bool {
    if cx.is_error(target) {
        return true;
    }
    let Some(reason) = why_read_only(cx, unit, target, at) else { return true };
    let (problem, declared) = match declaration_of(cx, target) {
        Some((name, declared)) => {
            (problem!(NotAssignable, at, "cannot write to `{}`: {reason}", cx.text(name)), declared)
        }
        None => (problem!(NotAssignable, at, "cannot write to this: {reason}"), Span::NONE),
    };
    cx.report(problem.label(cx.span_of(target), "written here").label(declared, "declared here"));
    false
}

/// The name that `expr` starts with, and where that is declared.
fn declaration_of(cx: &Context, mut expr: ExprId) -> Option<(Name, Span)> {
    let mut member = None;
    loop {
        expr = match cx.ir[expr].kind {
            ExprKind::Variable(id) if cx.ir[id].name == Name::EMPTY => return member,
            ExprKind::Variable(id) => return Some((cx.ir[id].name, cx.ir[id].span)),
            ExprKind::Member(base, index) => {
                member = cx.member(cx.type_of(base), index).map(|member| (member.name, member.span));
                base
            }
            ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
            _ => return None,
        };
    }
}

fn why_read_only(cx: &Context, unit: &mut Unit, target: ExprId, at: Span) -> Option<&'static str> {
    let mut part = target;
    let mut flags = Flags::empty();
    if cx.scalar(cx.type_of(target)).is_none() {
        let shape = cx.innermost(cx.type_of(target));
        let is_bindless = matches!(shape, Type::Sampler(_)) && cx.is_on(Extension::ARB_bindless_texture, at);
        if matches!(shape, Type::Sampler(_) | Type::Opaque(_) | Type::Void) && !is_bindless {
            return Some("its type is opaque");
        }
    }
    loop {
        // Go from the target towards its variable. Any step on the way can make it read-only.
        part = match cx.ir[part].kind {
            ExprKind::Swizzle(base, swizzle) => {
                let lanes = swizzle.lanes();
                if (1..lanes.len()).any(|lane| lanes[..lane].contains(&lanes[lane])) {
                    return Some("the swizzle repeats a component");
                }
                base
            }
            ExprKind::Index(base, index) => {
                check_own_vertex(cx, base, index);
                base
            }
            ExprKind::Member(base, index) => {
                flags |= cx.member(cx.type_of(base), index)?.qualifiers.flags;
                if quirks::ignores_readonly(cx, base) {
                    return None;
                } else if flags.contains(Flags::READONLY) {
                    return Some("it is `readonly`");
                } else if is_buffer_in_heap(cx, base) {
                    return None;
                }
                base
            }
            ExprKind::Variable(id) => return why_variable_is_read_only(cx, unit, id),
            _ if cx.ir[part].constness != Constness::Runtime => return Some("it is a constant"),
            _ => return Some("it is a value, not a variable"),
        };
    }
}

/// The heap holds only the descriptor of such a block.
fn is_buffer_in_heap(cx: &Context, expr: ExprId) -> bool {
    let block = cx.ir.types.struct_of(cx.type_of(expr)).and_then(|definition| definition.block.as_ref());
    block.is_some_and(|block| block.has(Flags::BUFFER_TYPE) && block.storage == Storage::Buffer)
}

/// Also records writes to the depth and the stencil reference, which need execution modes.
fn why_variable_is_read_only(cx: &Context, unit: &mut Unit, id: VariableId) -> Option<&'static str> {
    let qualifiers = &cx.ir[id].qualifiers;
    let modes = &mut unit.layout.modes;
    match qualifiers.storage {
        Storage::Const | Storage::ReadOnly => Some("it is a constant"),
        Storage::Uniform => Some("it is a uniform"),
        Storage::In => Some("it is an input"),
        Storage::ResourceHeap | Storage::SamplerHeap => Some("a heap is read-only"),
        Storage::Buffer if qualifiers.has(Flags::READONLY) => Some("it is `readonly`"),
        Storage::Buffer if qualifiers.has(Flags::SHADER_RECORD) => Some("a shader record is read-only"),
        Storage::HitAttribute if cx.env.stage != Stage::Intersect => {
            Some("only an intersection shader sets hit attributes")
        }
        Storage::TaskPayloadShared if cx.env.stage == Stage::Mesh => Some("only a task shader sets the payload"),
        Storage::Out if qualifiers.builtin == Some(Builtin::FragStencilRefARB) => {
            *modes |= Modes::STENCIL_REPLACING;
            None
        }
        Storage::Out if matches!(qualifiers.builtin, Some(Builtin::FragDepth | Builtin::FragDepthEXT)) => {
            *modes |= Modes::DEPTH_REPLACING;
            (cx.env.is_es() && modes.contains(Modes::EARLY_FRAGMENT_TESTS)).then_some("the depth test has already run")
        }
        _ => None,
    }
}

/// A tessellation control shader writes only the outputs of its own vertex.
fn check_own_vertex(cx: &Context, base: ExprId, index: ExprId) {
    let ExprKind::Variable(array) = cx.ir[base].kind else { return };
    let qualifiers = &cx.ir[array].qualifiers;
    if cx.env.stage == Stage::TessControl && qualifiers.storage == Storage::Out && !qualifiers.has(Flags::PATCH) {
        let is_invocation = |id: VariableId| cx.ir[id].qualifiers.builtin == Some(Builtin::InvocationID);
        let is_own = matches!(cx.ir[index].kind, ExprKind::Variable(id) if is_invocation(id));
        rules!(cx, NotAssignable, cx.span_of(index);
            !is_own => "a per-vertex output is written only at `[gl_InvocationID]`";
        );
    }
}

#[inline]
pub(super) fn check_workgroup_size_is_known(cx: &Context, value: ExprId) {
    if cx.ir[value].flags.contains(ExprFlags::TOO_EARLY) {
        let problem = problem!(NotReadable, cx.span_of(value), "`gl_WorkGroupSize` has no value yet");
        cx.report(problem.help("declare `layout(local_size_x = …) in;` above this"));
    }
}

/// Reports a value that cannot be read.
#[inline]
pub(crate) fn check_readable(cx: &Context, value: ExprId, at: Span) {
    check_workgroup_size_is_known(cx, value);
    let mut part = value;
    let mut flags = Flags::empty();
    loop {
        part = match cx.ir[part].kind {
            ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
            ExprKind::Member(base, index) => {
                flags |= cx.member(cx.type_of(base), index).map_or(Flags::empty(), |member| member.qualifiers.flags);
                if matches!(cx.shape(cx.type_of(base)), Type::Reference(_)) {
                    break;
                }
                base
            }
            ExprKind::Variable(id) => {
                // `__explicitInterpAMD` forbids only the read of the whole variable.
                let explicit = if part == value { Flags::empty() } else { Flags::EXPLICIT_INTERPOLATION };
                flags = (flags - Flags::EXPLICIT_INTERPOLATION) | (cx.ir[id].qualifiers.flags - explicit);
                break;
            }
            _ => break,
        };
    }
    rules!(cx, NotReadable, at;
        flags.contains(Flags::WRITEONLY) => "cannot read what is `writeonly`";
        flags.contains(Flags::EXPLICIT_INTERPOLATION)
            => "an `__explicitInterpAMD` input is read with `interpolateAtVertexAMD`";
    );
}
