//! What built-in functions ask of their arguments, beyond their types.

use glissa_builtins::{BuiltinFunction as F, Form, Overload, Traits};
use glissa_ir::{Constness, ExprId, ExprKind, Flags, Interlock, Modes, Slot, Storage, Type, Unit};
use glissa_language::{Extension, Scalar, SpirvVersion, Stage};
use glissa_source::{Diagnostic, Hint, Span};

use crate::body::CurrentFunction;
use crate::context::Context;
use crate::expr::{access, cooperative_rules, memory_rules, narrow_types, texture_rules};
use crate::features;

/// The functions that name a variable by its location, and the storage that it may have.
const LOCATED: [(Traits, [Storage; 2]); 3] = [
    (Traits::PAYLOAD, [Storage::RayPayload, Storage::RayPayloadIn]),
    (Traits::CALLABLE, [Storage::CallableData, Storage::CallableDataIn]),
    (Traits::ATTRIBUTE, [Storage::HitObjectAttributeNV, Storage::HitObjectAttributeEXT]),
];

pub(super) fn check_arguments(
    cx: &mut Context,
    unit: &mut Unit,
    current: &mut CurrentFunction,
    overload: &Overload,
    arguments: &[ExprId],
    at: Span,
) {
    let lowering = glissa_builtins::lowering(overload.id);
    let function = F::of(overload.id);
    let sampler = arguments.first().and_then(|&first| cx.ir.types.sampler_of(cx.type_of(first)));
    if let Some(sampler) = sampler
        && glissa_builtins::is_texturing(overload.id)
    {
        texture_rules::check_texturing(cx, overload.id, sampler, arguments, at);
    }
    if overload.requires.is_empty() && cx.scalar(overload.result).is_some() {
        narrow_types::require_arithmetic(cx, overload.result, "calling a built-in function", at);
    }
    if lowering.has(Traits::CLUSTERED) {
        let size = arguments.last().and_then(|&size| cx.ir.constant_integer(size));
        rules!(cx, BadArgument, at;
            size.is_none_or(|size| size.count_ones() != 1) => "a cluster size is a constant power of two";
        );
    }
    // The location is the last argument that must be constant.
    if let Some((_, storages)) = LOCATED.into_iter().find(|row| lowering.has(row.0)) {
        let location = overload.params.iter().zip(arguments).rfind(|pair| pair.0.constant);
        if let Some((_, &location)) = location {
            check_declared_at(cx, unit, storages, location, at);
        }
    }
    if cx.env.is_spirv() && !cx.env.spirv_at_least(SpirvVersion::V1_3) && lowering.has(Traits::SPIRV_1_3) {
        let problem = problem!(WrongTarget, at, "`{function}` needs SPIR-V 1.3");
        cx.report(problem.hint(Hint::VulkanVersion { minor: 1 }));
    }
    if matches!(lowering.form, Form::Atomic | Form::ImageAtomic | Form::Barrier | Form::ScopedBarrier) {
        // Lowering searches for scopes and semantics only in a unit with this mode.
        unit.layout.modes |= Modes::SYNCHRONIZES;
    }
    match (lowering.form, function) {
        (Form::Cooperative | Form::Tensor | Form::Saturate, _) | (_, F::TensorSizeARM) => {
            cooperative_rules::check_cooperative(cx, overload.id, arguments, at)
        }
        (Form::Footprint, _) if let Some(sampler) = sampler => {
            texture_rules::check_footprint(cx, function, sampler, arguments, at)
        }
        (Form::Printf, _) => {
            let has_format = arguments.first().is_some_and(|&first| matches!(cx.ir[first].kind, ExprKind::String(_)));
            rules!(cx, BadArgument, at; !has_format => "`{function}` takes a string first";);
        }
        _ if lowering.has(Traits::STORES) => cooperative_rules::check_array_conversion(cx, function, arguments, at),
        (Form::Atomic, _) => memory_rules::check_atomic(cx, overload.id, arguments, at),
        (Form::ScopedBarrier, _) if !arguments.is_empty() => {
            memory_rules::check_semantics(cx, overload.id, arguments, at)
        }
        (_, F::SetMeshOutputsEXT) => {
            let exceeds = |(&count, most): (&ExprId, Option<u32>)| {
                cx.ir.constant_integer(count).zip(most).is_some_and(|(count, most)| count > most.into())
            };
            if cx.env.is_spirv() && arguments.iter().zip([unit.layout.vertices, unit.layout.primitives]).any(exceeds) {
                cx.warn(Diagnostic::invalid_module(at, "this is more than `max_vertices` or `max_primitives`"));
            }
        }
        (_, F::Barrier) if cx.env.stage == Stage::TessControl => check_unconditional(cx, unit, current, function, at),
        (_, F::BeginInvocationInterlockARB | F::EndInvocationInterlockARB) => {
            check_interlock(cx, unit, current, function, at)
        }
        (_, F::SubgroupBroadcast | F::SubgroupQuadBroadcast) if !cx.env.spirv_at_least(SpirvVersion::V1_5) => {
            rules!(cx, NotConstant, at;
                cx.ir[arguments[1]].constness == Constness::Runtime
                    => "before SPIR-V 1.5, the invocation must be a constant";
            );
        }
        (_, F::EmitStreamVertex | F::EndStreamPrimitive) => {
            unit.layout.modes |= Modes::MULTI_STREAM;
            rules!(cx, NotConstant, at;
                cx.env.is_spirv() && cx.constness(arguments) == Constness::Runtime => "the stream must be a constant";
            );
        }
        (_, F::SubgroupClusteredRotate) if cx.env.is_spirv() => {
            let size = arguments[2];
            let is_fit = cx.ir.constant_integer(size).is_none_or(|size| size.count_ones() == 1);
            if !is_fit || cx.ir[size].constness == Constness::Runtime {
                cx.warn(Diagnostic::invalid_module(at, "a cluster size is a constant power of two"));
            }
        }
        (_, F::TextureSamples | F::ImageSamples) => cx.require(&features::SAMPLE_COUNT, at),
        (_, F::Fma | F::Frexp | F::Ldexp) if overload.params.iter().all(|it| cx.scalar(it.ty) != Some(Scalar::F64)) => {
            cx.require_as(&features::FLOAT_PARTS, || format!("`{function}`"), at)
        }
        (_, F::TextureQueryLod | F::TextureQueryLOD) => check_derivative(cx, unit, function, at),
        // The derivative of a constant is folded.
        _ if lowering.has(Traits::DERIVATIVE) && cx.constness(arguments) != Constness::Constant => {
            check_derivative(cx, unit, function, at)
        }
        _ if lowering.has(Traits::INTERPOLATES) => check_interpolant(cx, function, arguments[0], at),
        _ => {}
    }
}

fn check_declared_at(cx: &Context, unit: &Unit, storages: [Storage; 2], location: ExprId, at: Span) {
    let Some(location) = cx.ir.constant_integer(location) else { return };
    let is_declared = unit.globals.iter().map(|&id| &cx.ir[id].qualifiers).any(|qualifiers| {
        storages.contains(&qualifiers.storage) && qualifiers.layout.get(Slot::Location).map(i64::from) == Some(location)
    });
    rules!(cx, BadArgument, at; !is_declared => "no `{}` is declared at this location", storages[0].keyword(););
}

fn check_interlock(cx: &Context, unit: &mut Unit, current: &mut CurrentFunction, function: F, at: Span) {
    check_unconditional(cx, unit, current, function, at);
    let is_due =
        if function == F::BeginInvocationInterlockARB { current.begin_interlock() } else { current.end_interlock() };
    rules!(cx, MisplacedCall, at; !is_due => "an interlock begins once and then ends once";);
    unit.layout.interlock.get_or_insert(Interlock::PixelOrdered);
}

fn check_derivative(cx: &Context, unit: &Unit, function: F, at: Span) {
    let needs_group = matches!(cx.env.stage, Stage::Compute | Stage::Task | Stage::Mesh)
        && cx.is_on(Extension::KHR_compute_shader_derivatives, at);
    let has_group = unit.layout.modes.intersects(Modes::DERIVATIVE_GROUPS);
    rules!(cx, MissingLayout, at; needs_group && !has_group => "`{function}` needs a `derivative_group_…` layout";);
}

fn check_unconditional(cx: &Context, unit: &Unit, current: &CurrentFunction, function: F, at: Span) {
    let is_misplaced = !current.is_unconditional() || current.function() != unit.entry_point;
    rules!(cx, MisplacedCall, at;
        is_misplaced => "`{function}` belongs in `main`, outside all control flow and before any `return`";
    );
}

fn check_interpolant(cx: &Context, function: F, interpolant: ExprId, at: Span) {
    let qualifiers = access::qualifiers_of(cx, interpolant);
    // Before GLSL 4.40, the interpolant cannot be a component. In ESSL it cannot be a member of a structure either.
    let is_lane = match cx.ir[interpolant].kind {
        ExprKind::Index(base, _) => {
            !cx.is_array(cx.type_of(base)) && !matches!(cx.shape(cx.type_of(base)), Type::Matrix(..))
        }
        ExprKind::Member(base, _) => cx.env.is_es() && !cx.ir.types.is_block(cx.type_of(base)),
        kind => matches!(kind, ExprKind::Swizzle(..)),
    };
    rules!(cx, BadArgument, at;
        qualifiers.storage != Storage::In || is_lane && !cx.env.desktop_at_least(440)
            => "`{function}` takes an input, or an element of one";
        function == F::InterpolateAtVertexAMD && !qualifiers.has(Flags::EXPLICIT_INTERPOLATION)
            => "`{function}` takes an `__explicitInterpAMD` input";
    );
}
