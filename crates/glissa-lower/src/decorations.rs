//! Qualifiers into decorations, for variables and members alike.

use crate::Lowerer;
use crate::emit::{is_relaxed, joined};
use glissa_ir::{Flags, Modes, Qualifiers, Slot};
use glissa_language::{Extension, Stage};
use glissa_spirv::{Capability, Decoration, Id, Op};

#[derive(Clone, Copy)]
pub enum Target {
    Id(Id),
    Member(Id, u32),
}

impl Lowerer<'_> {
    pub fn annotate(&mut self, target: Target, operands: &[u32]) {
        match target {
            Target::Id(id) => self.decorate(id, operands),
            Target::Member(ty, index) => self.module.decorate(Op::MemberDecorate, ty, &joined(&[index], operands)),
        }
    }

    pub fn decorate_slots(&mut self, target: Target, qualifiers: &Qualifiers, slots: &[(Slot, u32)]) {
        for &(slot, decoration) in slots {
            if let Some(value) = qualifiers.layout.get(slot) {
                self.annotate(target, &[decoration, value]);
            }
        }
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
        if qualifiers.builtin == Some("gl_Layer") {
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

    /// Under the Vulkan memory model, coherence is said at each access instead.
    pub fn decorate_memory(&mut self, target: Target, flags: Flags) {
        let is_old_model = !self.has_mode(Modes::USE_VULKAN_MEMORY_MODEL);
        for (applies, flag, decoration) in [
            (is_old_model, Flags::COHERENT | Flags::VOLATILE, Decoration::Coherent),
            (is_old_model, Flags::VOLATILE, Decoration::Volatile),
            (true, Flags::RESTRICT, Decoration::Restrict),
            (true, Flags::READONLY, Decoration::NonWritable),
            (true, Flags::WRITEONLY, Decoration::NonReadable),
        ] {
            if applies && flags.intersects(flag) {
                self.annotate(target, &[decoration]);
            }
        }
    }
}
