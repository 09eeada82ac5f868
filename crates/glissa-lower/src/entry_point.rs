//! The order of the whole walk, and the entry point with its interface.

use glissa_ir::{Modes, Slot, Storage};
use glissa_language::{Builtin, Extension, SpirvVersion, Stage};
use glissa_source::Span;
use glissa_spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Id, MemoryModel, Op, Section,
    StorageClass, Words, string_words,
};

use crate::Lowerer;

impl Lowerer<'_> {
    pub fn stage(&mut self) {
        let unit = self.unit;
        let entry = unit.entry_point.filter(|_| !self.options.library);
        let name = self.options.entry_point.unwrap_or("main");

        self.debug_sources();
        self.import("GLSL.std.450");

        if let Some(entry) = entry {
            self.declare_function(entry, name);
        } else if !self.options.library {
            self.unsupported(Span::NONE, "a stage without an entry point");
            return;
        }
        self.execution_modes();
        for &function in &unit.functions {
            if Some(function) == entry {
                self.debug_entry_point(function, name);
            } else {
                self.declare_function(function, &self.signature(&self.ir[function]));
            }
        }
        self.index_locations();
        if let Some(entry) = entry {
            self.resume_function(entry);
            self.global_initializers();
            self.functions.entry(entry).and_modify(|declared| declared.block = self.block);
        }
        unit.functions.iter().for_each(|&function| self.define_function(function));

        self.remaining_globals();

        self.declare_features();
        self.memory_model();
        if entry.is_some() {
            self.entry_point(name);
        }
    }

    /// With debug information, every global that the shader declares is made here too, in source order.
    fn global_initializers(&mut self) {
        let (ir, unit) = (self.ir, self.unit);
        let is_described = self.debug.set != 0;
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
    fn remaining_globals(&mut self) {
        let mut switch = None;
        for &variable in &self.unit.globals {
            if self.ir[variable].qualifiers.builtin == Some(Builtin::EnableOpacityMicromapEXT) {
                switch = Some(variable);
            } else if self.ir[variable].qualifiers.storage != Storage::Const {
                self.variable_id(variable);
            } else if !self.variables.was_computed.contains(&variable) && !self.is_computed(&self.ir[variable]) {
                self.outside_functions(|this| this.variable_id(variable));
            }
        }
        if let Some(switch) = switch {
            self.require(Capability::RayTracingOpacityMicromapExecutionModeKHR, "SPV_KHR_opacity_micromap");
            let switch = self.variable_id(switch);
            self.mode_with(Op::ExecutionModeId, &[Mode::OpacityMicromapIdKHR, switch]);
        }
    }

    fn index_locations(&mut self) {
        for &id in &self.unit.globals {
            let qualifiers = &self.ir[id].qualifiers;
            let kind = match qualifiers.storage {
                Storage::RayPayload | Storage::RayPayloadIn => Storage::RayPayload,
                Storage::CallableData | Storage::CallableDataIn => Storage::CallableData,
                Storage::HitObjectAttributeNV | Storage::HitObjectAttributeEXT => Storage::HitObjectAttributeEXT,
                _ => continue,
            };
            if let Some(location) = qualifiers.layout.get(Slot::Location) {
                self.variables.located.entry((kind, location)).or_insert(id);
            }
        }
    }

    pub fn entry_id(&self) -> Option<Id> {
        self.functions.get(&self.unit.entry_point?).filter(|_| !self.options.library).map(|declared| declared.id)
    }

    fn memory_model(&mut self) {
        let mut operands = [AddressingModel::Logical, MemoryModel::GLSL450];
        if self.has_mode(Modes::USE_PHYSICAL_STORAGE_BUFFER) || !self.types.references.is_empty() {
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
        self.module.add(Section::MemoryModel, Op::MemoryModel, 0, 0, &operands);
    }

    fn entry_point(&mut self, name: &str) {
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
        let mut operands = Words::from_slice(&[model, self.entry_id().unwrap_or(0)]);
        string_words(&mut operands, name);
        if self.version >= SpirvVersion::V1_4 {
            operands.extend(self.heaps.variables.iter().map(|heap| heap.1));
        }
        operands.extend(self.variables.interface.iter().copied());
        self.module.add(Section::EntryPoints, Op::EntryPoint, 0, 0, &operands);
        // Shared blocks all start at the same address.
        let shared =
            self.variables.interface.iter().copied().filter(|&id| self.storage_class_of(id) == StorageClass::Workgroup);
        let shared: Words = shared.collect();
        if shared.len() > 1 && self.module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR) {
            shared.into_iter().for_each(|id| self.decorate(id, &[Decoration::Aliased]));
        }
    }
}
