//! Qualifiers into decorations, for variables and members alike.

use glissa_ir::{Flags, MatrixOrder, Modes, Qualifiers, Slot, Storage, Type, Variable};
use glissa_language::{Builtin, Extension, Opaque, Stage};
use glissa_spirv::{Capability, Decoration, Id, Op, joined};

use crate::builtin_variables::Mention;
use crate::emit::is_relaxed;
use crate::{Lowerer, memory_model};

#[derive(Clone, Copy)]
pub enum Target {
    Id(Id),
    Member(Id, u32),
}

impl Lowerer<'_> {
    pub fn annotate(&mut self, target: Target, operands: &[u32]) {
        match target {
            Target::Id(id) => self.decorate(id, operands),
            Target::Member(ty, index) => {
                self.module.add_decoration(Op::MemberDecorate, ty, &joined(&[index], operands))
            }
        }
    }

    pub fn decorate_slots(&mut self, target: Target, qualifiers: &Qualifiers, slots: &[(Slot, u32)]) {
        for &(slot, decoration) in slots {
            if let Some(value) = qualifiers.layout.get(slot) {
                self.annotate(target, &[decoration, value]);
            }
        }
    }

    pub fn decorate_order(&mut self, target: Target, order: MatrixOrder) {
        self.annotate(
            target,
            &[if order == MatrixOrder::RowMajor { Decoration::RowMajor } else { Decoration::ColMajor }],
        );
    }

    /// What holds for any variable or member.
    pub fn decorate_common(&mut self, target: Target, qualifiers: &Qualifiers) {
        if is_relaxed(qualifiers.precision) {
            self.annotate(target, &[Decoration::RelaxedPrecision]);
        }
        if qualifiers.has(Flags::INVARIANT) {
            self.annotate(target, &[Decoration::Invariant]);
        }
        if qualifiers.has(Flags::PASSTHROUGH) {
            self.require(Capability::GeometryShaderPassthroughNV, "SPV_NV_geometry_shader_passthrough");
            self.annotate(target, &[Decoration::PassthroughNV]);
        }
        if qualifiers.builtin == Some(Builtin::Layer) {
            if qualifiers.has(Flags::VIEWPORT_RELATIVE) {
                self.require(Capability::ShaderViewportMaskNV, "SPV_NV_viewport_array2");
                self.annotate(target, &[Decoration::ViewportRelativeNV]);
            }
            if let Some(offset) = qualifiers.layout.get(Slot::SecondaryViewOffset) {
                self.require(Capability::ShaderStereoViewNV, "SPV_NV_stereo_view_rendering");
                self.annotate(target, &[Decoration::SecondaryViewportRelativeNV, offset]);
            }
        }
        if let Some(list) = qualifiers.decorations {
            self.ir.decorations[list].iter().for_each(|annotation| self.intrinsic_decoration(target, annotation));
        }
    }

    pub fn decorate_interpolation(&mut self, target: Target, qualifiers: &Qualifiers) {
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
        let interpolation = interpolation.filter(|_| !qualifiers.has(Flags::SMOOTH));
        for decoration in [interpolation, place].into_iter().chain(mesh.map(|choice| first(&[choice]))).flatten() {
            match decoration {
                Decoration::ExplicitInterpAMD => self.module.extension("SPV_AMD_shader_explicit_vertex_parameter"),
                Decoration::Sample => self.module.capability(Capability::SampleRateShading),
                Decoration::PerPrimitiveEXT if self.unit.env.stage == Stage::Fragment => self.require_mesh_shading(),
                _ => {}
            }
            self.annotate(target, &[decoration]);
        }
    }

    pub fn require_mesh_shading(&mut self) {
        if self.unit.extensions.contains(Extension::EXT_mesh_shader) {
            self.require(Capability::MeshShadingEXT, "SPV_EXT_mesh_shader");
        } else {
            self.require(Capability::MeshShadingNV, "SPV_NV_mesh_shader");
        }
    }

    /// Under the Vulkan memory model, coherence is said at each access  instead.
    pub fn decorate_memory(&mut self, target: Target, flags: Flags) {
        if flags.intersects(memory_model::coherent_flags(self.unit)) && !self.uses_vulkan_memory_model() {
            self.annotate(target, &[Decoration::Coherent]);
            if flags.contains(Flags::VOLATILE) {
                self.annotate(target, &[Decoration::Volatile]);
            }
        }
        for (flag, decoration) in [
            (Flags::RESTRICT, Decoration::Restrict),
            (Flags::READONLY, Decoration::NonWritable),
            (Flags::WRITEONLY, Decoration::NonReadable),
        ] {
            if flags.contains(flag) {
                self.annotate(target, &[decoration]);
            }
        }
    }

    pub fn decorate_variable(&mut self, id: Id, variable: &Variable) {
        let (target, qualifiers, types) = (Target::Id(id), &variable.qualifiers, &self.ir.types);
        let is_block = types.is_block(variable.ty);
        self.decorate_common(target, qualifiers);
        self.decorate_memory(target, qualifiers.flags);
        // A structure with references in it counts only in a function.
        if self.module.op(id) == Op::Variable
            && self.holds_references(self.pointee_of(id))
            && (types.struct_id(variable.ty).is_none() || !self.module.is_global(id))
        {
            let is_restrict = qualifiers.has(Flags::RESTRICT);
            self.decorate(id, &[if is_restrict { Decoration::RestrictPointer } else { Decoration::AliasedPointer }]);
        }
        if matches!(qualifiers.storage, Storage::Temporary | Storage::Global) {
            return;
        }
        if !is_block {
            self.decorate_interpolation(target, qualifiers);
            let slots = [
                (Slot::ConstantId, Decoration::SpecId),
                (Slot::Component, Decoration::Component),
                (Slot::Index, Decoration::Index),
                (Slot::Offset, Decoration::Offset),
            ];
            self.decorate_slots(target, qualifiers, &slots);
        }
        if !self.is_located_by_call(qualifiers.storage) {
            self.decorate_slots(target, qualifiers, &[(Slot::Location, Decoration::Location)]);
        }
        if self.has_mode(Modes::MULTI_STREAM) && qualifiers.layout.has(Slot::Stream) {
            self.module.capability(Capability::GeometryStreams);
            self.decorate_slots(target, qualifiers, &[(Slot::Stream, Decoration::Stream)]);
        }
        if qualifiers.builtin == Some(Builtin::FragColor) {
            self.decorate(id, &[Decoration::Location, 0]);
        }
        self.decorate_resource(id, variable);
        self.decorate_transform_feedback(id, qualifiers);

        self.decorate_builtin(target, qualifiers, Mention::Variable);
        if qualifiers.has(Flags::PER_VERTEX | Flags::PER_VERTEX_NV) {
            let is_nv = qualifiers.has(Flags::PER_VERTEX_NV);
            let extension =
                if is_nv { "SPV_NV_fragment_shader_barycentric" } else { "SPV_KHR_fragment_shader_barycentric" };
            self.require(Capability::FragmentBarycentricKHR, extension);
            self.decorate(id, &[Decoration::PerVertexKHR]);
        }
    }

    /// GL_EXT_ray_tracing's instructions name these variables, so their locations stay out of the module.
    fn is_located_by_call(&self, storage: Storage) -> bool {
        use Storage::*;
        matches!(
            storage,
            RayPayload | RayPayloadIn | CallableData | CallableDataIn | HitObjectAttributeNV | HitObjectAttributeEXT
        ) && [
            Extension::EXT_ray_tracing,
            Extension::NV_shader_invocation_reorder,
            Extension::EXT_shader_invocation_reorder,
        ]
        .into_iter()
        .any(|extension| self.unit.extensions.contains(extension))
    }

    fn decorate_resource(&mut self, id: Id, variable: &Variable) {
        let (qualifiers, types) = (&variable.qualifiers, &self.ir.types);
        let is_descriptor = qualifiers.storage.is_uniform_or_buffer()
            && match types[types.innermost(variable.ty)] {
                Type::Struct(_) => {
                    types.is_block(variable.ty) && !qualifiers.has(Flags::SHADER_RECORD | Flags::PUSH_CONSTANT)
                }
                ty => matches!(ty, Type::Sampler(_) | Type::Opaque(Opaque::AccelerationStructure) | Type::Tensor(..)),
            };
        for (slot, decoration) in [(Slot::Set, Decoration::DescriptorSet), (Slot::Binding, Decoration::Binding)] {
            if let Some(number) = qualifiers.layout.get(slot).or(is_descriptor.then_some(0)) {
                self.decorate(id, &[decoration, number]);
            }
        }

        let banks = [(Slot::Bank, Decoration::BankNV), (Slot::MemberOffset, Decoration::MemberOffsetNV)];
        if qualifiers.layout.has_any(&[Slot::Bank, Slot::MemberOffset]) {
            self.require(Capability::PushConstantBanksNV, "SPV_NV_push_constant_bank");
            self.decorate_slots(Target::Id(id), qualifiers, &banks);
        }
        self.decorate_slots(
            Target::Id(id),
            qualifiers,
            &[(Slot::InputAttachmentIndex, Decoration::InputAttachmentIndex)],
        );
    }

    fn decorate_transform_feedback(&mut self, id: Id, qualifiers: &Qualifiers) {
        if !self.has_mode(Modes::XFB) {
            return;
        }
        if let Some(buffer) =
            qualifiers.layout.get(Slot::XfbBuffer).or((qualifiers.storage == Storage::Out).then_some(0))
        {
            self.decorate(id, &[Decoration::XfbBuffer, buffer]);
            let stride = self.unit.layout.xfb_buffers.get(&buffer).and_then(|buffer| buffer.stride);
            self.decorate(id, &[Decoration::XfbStride, stride.unwrap_or(0)]);
        }
        self.decorate_slots(Target::Id(id), qualifiers, &[(Slot::XfbOffset, Decoration::Offset)]);
    }
}
