//! Which types each storage class can hold.

use glissa_ir::{Flags, Qualifiers, Storage, Type, TypeId};
use glissa_language::{Extension, Opaque, SamplerKind, Scalar, Stage};
use glissa_source::Span;

use crate::context::Context;
use crate::expr::narrow_types;
use crate::features;
use crate::scopes::Scopes;

/// For a variable outside any block.
pub(super) fn check_storage(cx: &Context, scopes: &Scopes, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let storage = qualifiers.storage;
    let shape = cx.innermost(ty);
    let is_plain = matches!(shape, Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..));
    if !is_plain {
        check_handle_storage(cx, ty, qualifiers, span);
    }

    let is_loose = storage == Storage::Uniform && cx.env.is_vulkan() && !cx.env.target.relaxed_vulkan;
    let has_data = || {
        cx.ir.types.contains(ty, |part| {
            !matches!(
                part,
                Type::Array(..)
                    | Type::Struct(_)
                    | Type::Sampler(_)
                    | Type::Opaque(_)
                    | Type::Tensor(..)
                    | Type::Spirv(_)
                    | Type::Error
            )
        })
    };
    if is_loose && has_data() {
        let problem = problem!(BadInterface, span, "Vulkan keeps uniforms that are not opaque in blocks");
        cx.report(problem.help("wrap it: `layout(binding = 0) uniform Params { … };`"));
    }
    rules!(cx, BadQualifier, span;
        shape == Type::Void => "a variable cannot be `void`";
        matches!(storage, Storage::Const | Storage::ReadOnly) && matches!(shape, Type::Reference(_))
            => "a buffer reference cannot be `const`";
        storage == Storage::Shared && cx.ir.types.contains_scalar(ty, |scalar| scalar.bits() < 8)
            => "a type narrower than a byte cannot be `shared`";
    );
    let may_be_narrow = !is_plain || cx.innermost_scalar(ty).is_some_and(|scalar| scalar.bits() < 32);
    if may_be_narrow && !storage.is_uniform_or_buffer() {
        narrow_types::check_variable(cx, ty, storage, span);
    }
    if scopes.is_global() {
        check_qualified_type(cx, ty, qualifiers, span);
    }
}

/// The rules at file scope that hold even where no variable is declared, as in `out struct S { … };`.
pub(super) fn check_qualified_type(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let storage = qualifiers.storage;
    let shape = cx.innermost(ty);
    let takes_memory = match shape {
        Type::Sampler(sampler) if sampler.kind == SamplerKind::Image => true,
        Type::Sampler(_) => !qualifiers.has(Flags::MEMORY - Flags::NONPRIVATE),
        Type::Tensor(..) | Type::Reference(_) | Type::Error => true,

        _ => storage == Storage::Buffer,
    };
    rules!(cx, BadQualifier, span;
        qualifiers.has(Flags::MEMORY) && !takes_memory => "memory qualifiers are for images and buffer blocks";
        storage == Storage::Buffer || storage.is_heap() => "`{}` is only for blocks", storage.keyword();
        qualifiers.has(Flags::PER_TASK) => "`taskNV` is only for blocks";
        qualifiers.has(Flags::PATCH) && qualifiers.has(Flags::INTERPOLATION)
            => "a `patch` variable is not interpolated";
    );
    if storage.is_interface() && ty != TypeId::ERROR {
        check_interface_type(cx, ty, qualifiers, span);
    }
}

fn check_handle_storage(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let types = &cx.ir.types;
    let storage = qualifiers.storage;
    let is_bindless = cx.is_on(Extension::ARB_bindless_texture, span);
    let is_attachment = types.sampler_of(ty).is_some_and(|sampler| sampler.kind == SamplerKind::Attachment);
    let is_descriptor = types.contains(ty, |part| match part {
        Type::Sampler(_) => !is_bindless && !is_attachment,
        _ => matches!(part, Type::Opaque(Opaque::AtomicUint | Opaque::AccelerationStructure) | Type::Tensor(..)),
    });
    let is_private = matches!(storage, Storage::Temporary | Storage::Global);
    let is_state = cx.innermost(ty).is_ray_object();
    let is_cooperative = types.contains(ty, Type::is_cooperative);
    let has_hit = types.contains(ty, |part| matches!(part, Type::Opaque(Opaque::HitObjectNV | Opaque::HitObjectEXT)));
    let is_matrix = types.contains(ty, |part| matches!(part, Type::CoopMatrix(_)));
    rules!(cx, BadQualifier, span;
        is_descriptor && storage != Storage::Uniform
            => "`{}` is or holds an opaque type, so it must be a uniform or a parameter", cx.spell(ty);
        is_attachment != (storage == Storage::TileImage) => "`attachmentEXT` and `tileImageEXT` go together";
        has_hit && !is_state => "a structure cannot hold a hit object";
        is_state && !is_private => "`{}` cannot be `{}`", cx.spell(ty), storage.keyword();
        is_matrix && storage == Storage::Shared
            || is_cooperative
                && !is_private
                && !matches!(storage, Storage::Const | Storage::ReadOnly | Storage::Shared)
            => "a cooperative type cannot be `{}`", storage.keyword();
    );
}

fn check_interface_type(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let types = &cx.ir.types;
    let stage = cx.env.stage;
    let is_input = qualifiers.storage == Storage::In;
    let is_discrete = |scalar: Scalar| scalar.is_integer() || scalar == Scalar::F64;
    let has_discrete = types.contains_scalar(ty, is_discrete);
    let is_unfit = |part| match part {
        Type::LongVector(_, length) => types.count_of(length) > Some(4),
        _ => matches!(part, Type::Reference(_)),
    };
    if types.contains(ty, is_unfit) || types.contains_scalar(ty, |it| it == Scalar::Bool || it.is_storage_float()) {
        return error!(cx, BadInterface, span, "`{}` cannot be an input or output", cx.spell(ty));
    }
    if cx.innermost_scalar(ty).is_some_and(is_discrete) {
        cx.require(&features::INTEGER_INTERFACE, span);
    }
    let is_flat =
        qualifiers.has(Flags::FLAT | Flags::EXPLICIT_INTERPOLATION | Flags::PER_VERTEX | Flags::PER_VERTEX_NV);
    // ESSL 3.00 demands `flat` on the vertex output too. Later versions demand it only on the fragment input.
    let is_interpolated = if is_input {
        stage == Stage::Fragment
    } else {
        stage == Stage::Vertex && cx.env.is_es() && cx.env.version == 300
    };
    if has_discrete && is_interpolated && !is_flat {
        cx.report(problem!(BadInterface, span, "`{}` cannot be interpolated", cx.spell(ty)).help("declare it `flat`"));
    }
    check_interface_of_stage(cx, ty, qualifiers, span);
}

fn check_interface_of_stage(cx: &Context, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
    let types = &cx.ir.types;
    let stage = cx.env.stage;
    let shape = cx.innermost(ty);
    let scalar = cx.innermost_scalar(ty);
    let dimensions = types.dimensions(ty).count();
    let is_struct = matches!(shape, Type::Struct(_));
    let is_array = dimensions > 0;
    let is_aggregate = |member: &glissa_ir::Member| matches!(types[member.ty], Type::Struct(_) | Type::Array(..));
    let is_nested = types.struct_of(ty).is_some_and(|of| of.members.iter().any(is_aggregate));
    let is_qualified = qualifiers.has(Flags::INTERPOLATION | Flags::AUXILIARY);
    match (stage, qualifiers.storage == Storage::In) {
        (Stage::Vertex, true) => {
            if is_array {
                cx.require(&features::VERTEX_INPUT_ARRAY, span);
            }
            if scalar == Some(Scalar::F64) {
                cx.require(&features::DOUBLE_VERTEX_INPUT, span);
            }
            rules!(cx, BadInterface, span;
                is_struct => "a vertex input cannot be a structure";
                is_qualified || qualifiers.has(Flags::MEMORY)
                    => "a vertex input takes no interpolation or memory qualifier";
            );
        }
        (Stage::Fragment, false) => rules!(cx, BadInterface, span;
            is_struct
                || matches!(shape, Type::Matrix(..))
                || scalar.is_some_and(|scalar| scalar.bits() == 64)
                || dimensions > 1 && cx.env.is_es()
                => "a fragment output cannot be `{}`", cx.spell(ty);
            is_qualified => "a fragment output is not interpolated, and takes no such qualifier";
        ),
        (Stage::Vertex, false) | (Stage::Fragment, true) => {
            if is_struct {
                cx.require(&features::STRUCT_INTERFACE, span);
            }
            let is_complex = is_nested || is_struct && is_array || dimensions > 1 && !qualifiers.is_arrayed_io(stage);
            rules!(cx, BadInterface, span;
                is_complex && cx.env.is_es()
                    => "ESSL does not pass nested structures or arrays between these stages";
            );
        }
        (Stage::Compute, _) => {
            error!(cx, BadInterface, span, "a compute shader has no inputs or outputs of its own")
        }
        (Stage::TessControl, true) | (Stage::TessEvaluation, false) => {
            rules!(cx, BadInterface, span;
                qualifiers.has(Flags::PATCH) => "`patch` data goes from the control stage to the evaluation stage";
            );
        }
        (Stage::Task, _) | (Stage::Mesh, true) => {
            rules!(cx, BadInterface, span;
                cx.is_on(Extension::EXT_mesh_shader, span) => "this stage has no such inputs or outputs";
            );
        }
        _ => {}
    }
}
