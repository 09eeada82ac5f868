//! What lowering reads and never changes.

use glissa_ir::{Ir, Modes, Unit};
use glissa_language::{Extension, SpirvVersion};
use glissa_source::{Names, Sources};
use glissa_spirv::Scope;

use crate::Options;
use crate::memory_model::Model;

pub struct Input<'a> {
    pub ir: &'a Ir,
    pub unit: &'a Unit,
    pub names: &'a Names,
    pub sources: &'a Sources,
    pub options: &'a Options<'a>,
    pub version: SpirvVersion,
    pub memory_model: Model,
}

impl Input<'_> {
    pub fn has_mode(&self, mode: Modes) -> bool {
        self.unit.layout.modes.intersects(mode)
    }

    /// The function that the module starts in. A library has none.
    pub fn entry_function(&self) -> Option<glissa_ir::FunctionId> {
        if self.options.library { None } else { self.unit.entry_point }
    }

    pub fn uses_vulkan_memory_model(&self) -> bool {
        self.memory_model == Model::Vulkan
    }

    /// The scope that stands for "the whole device" when the source names none.
    pub fn default_scope(&self) -> u32 {
        if self.uses_vulkan_memory_model() { Scope::QueueFamily } else { Scope::Device }
    }

    pub fn uses_storage_buffers(&self) -> bool {
        self.version >= SpirvVersion::V1_3
            || self.has_mode(Modes::USE_STORAGE_BUFFER)
            || self.unit.extensions.contains(Extension::ARM_tensors)
    }
}
