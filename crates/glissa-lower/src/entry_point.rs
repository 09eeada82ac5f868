//! The order of the whole walk, and the entry point with its interface.

use glissa_ir::{Modes, Storage};
use glissa_language::{Builtin, Extension, SpirvVersion, Stage};
use glissa_source::Span;
use glissa_spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Gives, Id, MemoryModel, Op,
    Section, StorageClass, Words, string_words,
};

use crate::Lowerer;

impl Lowerer<'_> {
    pub fn stage(&mut self) {
        let unit = self.unit;
        let entry = self.entry_function();
        let name = self.options.entry_point.unwrap_or("main");

        self.debug_sources();
        self.import("GLSL.std.450");

        if entry.is_none() && !self.options.library {
            self.unsupported(Span::NONE, "a stage without an entry point");
            return;
        }
        let entry_id = entry.map(|entry| self.declare_function(entry, name));
        self.execution_modes(entry_id);
        for &function in &unit.functions {
            if Some(function) == entry {
                let declared = self.declared(function);
                self.debug_entry_point(function, &declared, name);
            } else {
                self.declare_function(function, &self.signature(&self.ir[function]));
            }
        }

        if let Some(entry) = entry {
            self.resume_function(entry);
            self.global_initializers();
            self.functions.pause(entry, self.block());
        }
        unit.functions.iter().for_each(|&function| self.define_function(function));

        self.remaining_globals(entry_id);

        self.declare_features();
        self.memory_model();
        if let Some(id) = entry_id {
            self.entry_point(id, name);
        }
    }

    /// With debug information, every global that the shader declares is made here too, in source order.
    fn global_initializers(&mut self) {
        let (ir, unit) = (self.ir, self.unit);
        let is_described = self.debug.is_describing();
        let mut declared = unit.globals.iter().filter(|&&global| is_described && !ir[global].span.is_none()).peekable();
        for initializer in &unit.initializers {
            while let Some(&global) =
                declared.next_if(|&&global| ir[global].span.position() < initializer.span.position())
            {
                self.debug_declaration(global);
            }
            self.statements(std::slice::from_ref(initializer));
        }
        declared.for_each(|&global| self.debug_declaration(global));
    }

    /// Makes the globals that no code has named. The switch for opacity micromaps comes last, with its mode.
    fn remaining_globals(&mut self, entry: Option<Id>) {
        let mut switch = None;
        for &variable in &self.unit.globals {
            if self.ir[variable].qualifiers.builtin == Some(Builtin::EnableOpacityMicromapEXT) {
                switch = Some(variable);
            } else if self.ir[variable].qualifiers.storage != Storage::Const {
                self.variable_id(variable);
            } else if !self.variables.was_computed(variable) && !self.is_computed(&self.ir[variable]) {
                self.outside_functions(|this| this.variable_id(variable));
            }
        }
        if let Some(switch) = switch {
            self.require(Capability::RayTracingOpacityMicromapExecutionModeKHR, "SPV_KHR_opacity_micromap");
            let switch = self.variable_id(switch);
            self.add_mode(entry, Op::ExecutionModeId, &[Mode::OpacityMicromapIdKHR, switch]);
        }
    }

    fn memory_model(&mut self) {
        let mut operands = [AddressingModel::Logical, MemoryModel::GLSL450];
        if self.has_mode(Modes::USE_PHYSICAL_STORAGE_BUFFER) || self.reference_types().next().is_some() {
            self.require_until(
                SpirvVersion::V1_5,
                Capability::PhysicalStorageBufferAddresses,
                "SPV_KHR_physical_storage_buffer",
            );
            operands[0] = AddressingModel::PhysicalStorageBuffer64;
        }
        if self.uses_vulkan_memory_model() || self.module.has_capability(Capability::VulkanMemoryModel) {
            self.require_until(SpirvVersion::V1_5, Capability::VulkanMemoryModel, "SPV_KHR_vulkan_memory_model");
            operands[1] = MemoryModel::Vulkan;
        }
        self.module.add(Section::MemoryModel, Op::MemoryModel, Gives::Nothing, &operands);
    }

    fn entry_point(&mut self, id: Id, name: &str) {
        let is_ext_mesh = self.unit.extensions.contains(Extension::EXT_mesh_shader);
        let model = match self.unit.env.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => ExecutionModel::TessellationControl,
            Stage::TessEvaluation => ExecutionModel::TessellationEvaluation,
            Stage::Geometry => ExecutionModel::Geometry,
            Stage::Fragment => ExecutionModel::Fragment,
            Stage::Compute => ExecutionModel::GLCompute,
            Stage::RayGen => ExecutionModel::RayGenerationKHR,
            Stage::Intersect => ExecutionModel::IntersectionKHR,
            Stage::AnyHit => ExecutionModel::AnyHitKHR,
            Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
            Stage::Miss => ExecutionModel::MissKHR,
            Stage::Callable => ExecutionModel::CallableKHR,
            Stage::Task if is_ext_mesh => ExecutionModel::TaskEXT,
            Stage::Task => ExecutionModel::TaskNV,
            Stage::Mesh if is_ext_mesh => ExecutionModel::MeshEXT,
            Stage::Mesh => ExecutionModel::MeshNV,
        };
        let mut operands = Words::from_slice(&[model, id]);
        string_words(&mut operands, name);
        if self.version >= SpirvVersion::V1_4 {
            operands.extend(self.heaps.variables());
        }
        operands.extend(self.variables.interface());
        self.module.add(Section::EntryPoints, Op::EntryPoint, Gives::Nothing, &operands);
        // Shared blocks all start at the same address.
        let shared = self.variables.interface().filter(|&id| self.storage_class_of(id) == StorageClass::Workgroup);
        let shared: Words = shared.collect();
        if shared.len() > 1 && self.module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR) {
            shared.into_iter().for_each(|id| self.decorate(id, &[Decoration::Aliased]));
        }
    }
}
