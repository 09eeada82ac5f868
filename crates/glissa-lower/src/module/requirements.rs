//! The capabilities and extensions that the module declares.

use glissa_language::{Extension, SpirvVersion};
use glissa_spirv::{Capability, Id};

use crate::module::Module;
use crate::module::shapes::{FLOAT16, INT8, INT16};

impl Module<'_> {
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

    /// Declares an extension, unless the target is the version that took it in, or a later one.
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
