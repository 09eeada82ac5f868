//! Qualifiers into decorations, for variables and members alike.

use glissa_ir::{Flags, MatrixOrder, Modes, Qualifiers, Slot, Storage, Type, Variable};
use glissa_language::{Builtin, Extension, Opaque, SamplerKind, SpirvVersion, Stage};
use glissa_spirv::{Capability, Decoration, Id, Op, StorageClass};

use crate::input::Input;
use crate::interface::builtin_variables;
use crate::interface::builtin_variables::Mention;
use crate::memory_model;
use crate::module::Module;
use crate::module::marks::{Target, is_relaxed};
use crate::walk::{Walk, intrinsics};

pub fn decorate_slots(module: &mut Module, target: Target, qualifiers: &Qualifiers, slots: &[(Slot, u32)]) {
    for &(slot, decoration) in slots {
        if let Some(value) = qualifiers.layout.get(slot) {
            module.annotate(target, &[decoration, value]);
        }
    }
}

pub fn decorate_order(module: &mut Module, target: Target, order: MatrixOrder) {
    module
        .annotate(target, &[if order == MatrixOrder::RowMajor { Decoration::RowMajor } else { Decoration::ColMajor }]);
}

/// What holds for any variable or member.
pub fn decorate_common(walk: &mut Walk, target: Target, qualifiers: &Qualifiers) {
    if is_relaxed(qualifiers.precision) {
        walk.code.module.annotate(target, &[Decoration::RelaxedPrecision]);
    }
    if qualifiers.has(Flags::INVARIANT) {
        walk.code.module.annotate(target, &[Decoration::Invariant]);
    }
    if qualifiers.has(Flags::PASSTHROUGH) {
        walk.code.module.require(Capability::GeometryShaderPassthroughNV, "SPV_NV_geometry_shader_passthrough");
        walk.code.module.annotate(target, &[Decoration::PassthroughNV]);
    }
    if qualifiers.builtin == Some(Builtin::Layer) {
        if qualifiers.has(Flags::VIEWPORT_RELATIVE) {
            walk.code.module.require(Capability::ShaderViewportMaskNV, "SPV_NV_viewport_array2");
            walk.code.module.annotate(target, &[Decoration::ViewportRelativeNV]);
        }
        if let Some(offset) = qualifiers.layout.get(Slot::SecondaryViewOffset) {
            walk.code.module.require(Capability::ShaderStereoViewNV, "SPV_NV_stereo_view_rendering");
            walk.code.module.annotate(target, &[Decoration::SecondaryViewportRelativeNV, offset]);
        }
    }
    if let Some(list) = qualifiers.decorations {
        for annotation in &walk.input.ir.decorations[list] {
            intrinsics::intrinsic_decoration(walk, target, annotation);
        }
    }
}

pub fn decorate_interpolation(module: &mut Module, target: Target, qualifiers: &Qualifiers) {
    if !qualifiers
        .has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::PER_PRIMITIVE | Flags::PER_VIEW | Flags::PER_TASK)
    {
        return;
    }
    let first =
        |choices: &[(Flags, u32)]| choices.iter().find(|choice| qualifiers.has(choice.0)).map(|choice| choice.1);
    let interpolation = first(&[
        (Flags::NOPERSPECTIVE, Decoration::NoPerspective),
        (Flags::FLAT, Decoration::Flat),
        (Flags::EXPLICIT_INTERPOLATION, Decoration::ExplicitInterpAMD),
    ]);
    let place = first(&[
        (Flags::CENTROID, Decoration::Centroid),
        (Flags::PATCH, Decoration::Patch),
        (Flags::SAMPLE, Decoration::Sample),
    ]);
    let mesh = [
        (Flags::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
        (Flags::PER_VIEW, Decoration::PerViewNV),
        (Flags::PER_TASK, Decoration::PerTaskNV),
    ];
    // `smooth` is the default and has no decoration. It overrides what a member inherits from its block.
    let interpolation = if qualifiers.has(Flags::SMOOTH) { None } else { interpolation };
    for decoration in [interpolation, place].into_iter().chain(mesh.map(|choice| first(&[choice]))).flatten() {
        match decoration {
            Decoration::ExplicitInterpAMD => module.extension("SPV_AMD_shader_explicit_vertex_parameter"),
            Decoration::Sample => module.capability(Capability::SampleRateShading),
            Decoration::PerPrimitiveEXT if module.input.unit.env.stage == Stage::Fragment => {
                module.require_mesh_shading()
            }
            _ => {}
        }
        module.annotate(target, &[decoration]);
    }
}

/// Under the Vulkan memory model, coherence is said at each access instead.
pub fn decorate_memory(module: &mut Module, target: Target, flags: Flags) {
    if flags.intersects(memory_model::coherent_flags(module.input.unit)) && !module.input.uses_vulkan_memory_model() {
        module.annotate(target, &[Decoration::Coherent]);
        if flags.contains(Flags::VOLATILE) {
            module.annotate(target, &[Decoration::Volatile]);
        }
    }
    for (flag, decoration) in [
        (Flags::RESTRICT, Decoration::Restrict),
        (Flags::READONLY, Decoration::NonWritable),
        (Flags::WRITEONLY, Decoration::NonReadable),
    ] {
        if flags.contains(flag) {
            module.annotate(target, &[decoration]);
        }
    }
}

/// The memory qualifiers of a variable or a parameter. glslang also writes those that SPIR-V does not allow on it,
/// as in `void f(const readonly float x)`.
pub fn decorate_declared_memory(module: &mut Module, id: Id, variable: &Variable) {
    let mut flags = variable.qualifiers.flags;
    let types = &module.input.ir.types;
    if !flags.intersects(Flags::MEMORY) || module.op(module.type_of(id)) != Op::TypePointer {
        return;
    }
    let class = module.storage_class_of(id);
    let is_resource = match types[types.innermost(variable.ty)] {
        Type::Sampler(sampler) => matches!(sampler.kind, SamplerKind::Image | SamplerKind::Subpass),
        Type::Tensor(..) | Type::Spirv(_) => true,
        _ => matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer),
    };
    if !is_resource {
        let may_be_read_only = module.input.version >= SpirvVersion::V1_4
            && module.op(id) == Op::Variable
            && matches!(class, StorageClass::Function | StorageClass::Private);
        flags -= if may_be_read_only { Flags::WRITEONLY } else { Flags::WRITEONLY | Flags::READONLY };
    }
    decorate_memory(module, Target::Id(id), flags);
}

/// Whether `id` may have a decoration that is only for some storage classes. `fits` names those classes. glslang also
/// decorates `uniform flat sampler2D s;` and `layout(set = 1) in vec4 v;`, which is invalid under Vulkan.
fn may_decorate(module: &Module, id: Id, storage: Storage, fits: fn(Storage) -> bool) -> bool {
    fits(storage)
        || module.op(id) == Op::Variable && (!module.input.unit.env.is_vulkan() || matches!(storage, Storage::Spirv(_)))
}

pub(super) fn decorate_variable(walk: &mut Walk, id: Id, variable: &Variable) {
    let target = Target::Id(id);
    let qualifiers = &variable.qualifiers;
    let types = &walk.input.ir.types;
    let is_block = types.is_block(variable.ty);
    decorate_common(walk, target, qualifiers);
    decorate_declared_memory(&mut walk.code.module, id, variable);
    // A variable that holds buffer references must say whether they alias. glslang leaves out global structures.
    if walk.code.module.op(id) == Op::Variable
        && walk.code.module.holds_references(walk.code.module.pointee_of(id))
        && (types.struct_id(variable.ty).is_none() || !walk.code.module.is_global(id))
    {
        let is_restrict = qualifiers.has(Flags::RESTRICT);
        let aliasing = if is_restrict { Decoration::RestrictPointer } else { Decoration::AliasedPointer };
        walk.code.module.decorate(id, &[aliasing]);
    }
    if matches!(qualifiers.storage, Storage::Temporary | Storage::Global) {
        return;
    }
    // For a block, these decorations go on the members.
    if !is_block {
        if may_decorate(&walk.code.module, id, qualifiers.storage, Storage::is_interface) {
            decorate_interpolation(&mut walk.code.module, target, qualifiers);
        }
        let slots = [
            (Slot::ConstantId, Decoration::SpecId),
            (Slot::Component, Decoration::Component),
            (Slot::Index, Decoration::Index),
            (Slot::Offset, Decoration::Offset),
        ];
        decorate_slots(&mut walk.code.module, target, qualifiers, &slots);
    }
    if qualifiers.layout.has(Slot::Location) && !is_located_by_call(walk.input, qualifiers.storage) {
        if qualifiers.storage.is_uniform_or_buffer() && walk.input.unit.env.is_vulkan() {
            walk.code.module.warn(variable.span, "under Vulkan, a uniform or a buffer has no `location`");
        }
        decorate_slots(&mut walk.code.module, target, qualifiers, &[(Slot::Location, Decoration::Location)]);
    }
    if walk.input.has_mode(Modes::MULTI_STREAM) && qualifiers.layout.has(Slot::Stream) {
        walk.code.module.capability(Capability::GeometryStreams);
        decorate_slots(&mut walk.code.module, target, qualifiers, &[(Slot::Stream, Decoration::Stream)]);
    }
    if qualifiers.builtin == Some(Builtin::FragColor) {
        walk.code.module.decorate(id, &[Decoration::Location, 0]);
    }
    decorate_resource(&mut walk.code.module, id, variable);
    decorate_transform_feedback(&mut walk.code.module, id, qualifiers);

    builtin_variables::decorate_builtin(&mut walk.code.module, target, qualifiers, Mention::Variable);
    if qualifiers.has(Flags::PER_VERTEX | Flags::PER_VERTEX_NV) {
        let is_nv = qualifiers.has(Flags::PER_VERTEX_NV);
        let extension =
            if is_nv { "SPV_NV_fragment_shader_barycentric" } else { "SPV_KHR_fragment_shader_barycentric" };
        walk.code.module.require(Capability::FragmentBarycentricKHR, extension);
        walk.code.module.decorate(id, &[Decoration::PerVertexKHR]);
    }
}

/// GL_EXT_ray_tracing's instructions name these variables, so their locations stay out of the module.
fn is_located_by_call(input: &Input, storage: Storage) -> bool {
    use Storage::*;
    matches!(
        storage,
        RayPayload | RayPayloadIn | CallableData | CallableDataIn | HitObjectAttributeNV | HitObjectAttributeEXT
    ) && [Extension::EXT_ray_tracing, Extension::NV_shader_invocation_reorder, Extension::EXT_shader_invocation_reorder]
        .into_iter()
        .any(|extension| input.unit.extensions.contains(extension))
}

fn decorate_resource(module: &mut Module, id: Id, variable: &Variable) {
    let qualifiers = &variable.qualifiers;
    let types = &module.input.ir.types;
    let is_descriptor = qualifiers.storage.is_uniform_or_buffer()
        && match types[types.innermost(variable.ty)] {
            Type::Struct(_) => {
                types.is_block(variable.ty) && !qualifiers.has(Flags::SHADER_RECORD | Flags::PUSH_CONSTANT)
            }
            ty => matches!(ty, Type::Sampler(_) | Type::Opaque(Opaque::AccelerationStructure) | Type::Tensor(..)),
        };
    // A descriptor must have a set and a binding. Both default to 0.
    for (slot, decoration) in [(Slot::Set, Decoration::DescriptorSet), (Slot::Binding, Decoration::Binding)] {
        if let Some(number) = qualifiers.layout.get(slot).or(is_descriptor.then_some(0))
            && (slot == Slot::Binding || may_decorate(module, id, qualifiers.storage, Storage::is_uniform_or_buffer))
        {
            module.decorate(id, &[decoration, number]);
        }
    }

    let banks = [(Slot::Bank, Decoration::BankNV), (Slot::MemberOffset, Decoration::MemberOffsetNV)];
    if qualifiers.layout.has_any(&[Slot::Bank, Slot::MemberOffset]) {
        module.require(Capability::PushConstantBanksNV, "SPV_NV_push_constant_bank");
        decorate_slots(module, Target::Id(id), qualifiers, &banks);
    }
    decorate_slots(
        module,
        Target::Id(id),
        qualifiers,
        &[(Slot::InputAttachmentIndex, Decoration::InputAttachmentIndex)],
    );
}

fn decorate_transform_feedback(module: &mut Module, id: Id, qualifiers: &Qualifiers) {
    if !module.input.has_mode(Modes::XFB) {
        return;
    }
    if let Some(buffer) = qualifiers.layout.get(Slot::XfbBuffer).or((qualifiers.storage == Storage::Out).then_some(0)) {
        module.decorate(id, &[Decoration::XfbBuffer, buffer]);
        let stride = module.input.unit.layout.xfb_buffers.get(&buffer).and_then(|buffer| buffer.stride);
        module.decorate(id, &[Decoration::XfbStride, stride.unwrap_or(0)]);
    }
    decorate_slots(module, Target::Id(id), qualifiers, &[(Slot::XfbOffset, Decoration::Offset)]);
}
