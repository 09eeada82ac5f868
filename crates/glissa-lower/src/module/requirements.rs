//! The capabilities and extensions that the module declares.

use glissa_language::{Extension, SpirvVersion};
use glissa_spirv::{Capability, Id, Op};

use crate::module::Module;
use crate::module::shapes::{FLOAT16, INT8, INT16};

/// The extensions that are written against a later version than 1.0, and that glslang declares for any.
const LATE_EXTENSIONS: [(&str, SpirvVersion); 11] = [
    ("SPV_EXT_mesh_shader", SpirvVersion::V1_4),
    ("SPV_EXT_shader_invocation_reorder", SpirvVersion::V1_4),
    ("SPV_KHR_opacity_micromap", SpirvVersion::V1_4),
    ("SPV_KHR_workgroup_memory_explicit_layout", SpirvVersion::V1_4),
    ("SPV_NV_cluster_acceleration_structure", SpirvVersion::V1_4),
    ("SPV_NV_linear_swept_spheres", SpirvVersion::V1_4),
    ("SPV_NV_shader_invocation_reorder", SpirvVersion::V1_4),
    ("SPV_QCOM_image_processing", SpirvVersion::V1_4),
    ("SPV_QCOM_image_processing2", SpirvVersion::V1_4),
    ("SPV_KHR_vulkan_memory_model", SpirvVersion::V1_3),
    ("SPV_QCOM_cooperative_matrix_conversion", SpirvVersion::V1_3),
];

impl Module<'_> {
    /// Finds a feature that the module uses and its SPIR-V version lacks. Gives its name, and the version that it
    /// needs.
    pub(super) fn beyond_version(&self) -> Option<(&'static str, SpirvVersion)> {
        let is_later = |version| self.input.version < version;
        let extension = LATE_EXTENSIONS.into_iter().find(|&(name, since)| is_later(since) && self.has_extension(name));
        if extension.is_some() {
            extension
        } else if is_later(SpirvVersion::V1_3) && self.has_capability(Capability::GroupNonUniform) {
            Some(("a subgroup variable", SpirvVersion::V1_3))
        } else {
            let has_id = || self.decorations().any(|decoration| decoration.0 == Op::DecorateId);
            let lacks_ids = is_later(SpirvVersion::V1_2) && !self.has_extension("SPV_GOOGLE_hlsl_functionality1");
            (lacks_ids && has_id()).then_some(("a decoration by a constant", SpirvVersion::V1_2))
        }
    }

    pub fn require_mesh_shading(&mut self) {
        if self.input.unit.extensions.contains(Extension::EXT_mesh_shader) {
            self.require(Capability::MeshShadingEXT, "SPV_EXT_mesh_shader");
        } else {
            self.require(Capability::MeshShadingNV, "SPV_NV_mesh_shader");
        }
    }

    pub fn require(&mut self, capability: u32, extension: &'static str) {
        self.capability(capability);
        self.extension(extension);
    }

    /// Declares an extension, unless the target is at least `version`, where it became part of core SPIR-V.
    pub fn extension_until(&mut self, version: SpirvVersion, extension: &'static str) {
        if self.input.version < version {
            self.extension(extension);
        }
    }

    pub fn require_until(&mut self, version: SpirvVersion, capability: u32, extension: &'static str) {
        self.capability(capability);
        self.extension_until(version, extension);
    }

    pub fn declare_arithmetic(&mut self, scalars: u32) {
        for (mask, capability) in [(INT8, Capability::Int8), (INT16, Capability::Int16), (FLOAT16, Capability::Float16)]
        {
            if scalars & mask != 0 {
                self.capability(capability);
            }
        }
    }

    pub fn declare_arithmetic_on(&mut self, ty: Id) {
        self.declare_arithmetic(self.scalars_in(ty));
    }
}
