//! The entry point with its interface, and the memory model.

use glissa_ir::Modes;
use glissa_language::{Extension, SpirvVersion, Stage};
use glissa_spirv::{
    AddressingModel, Capability, Decoration, ExecutionModel, Gives, Id, MemoryModel, Op, Section, StorageClass, Words,
    string_words,
};

use crate::interface::heaps::Heaps;
use crate::interface::variables::Variables;
use crate::module::Module;

pub fn declare_memory_model(module: &mut Module) {
    let mut addressing = AddressingModel::Logical;
    let mut memory_model = MemoryModel::GLSL450;
    if module.input.has_mode(Modes::USE_PHYSICAL_STORAGE_BUFFER) || module.reference_types().next().is_some() {
        module.require_until(
            SpirvVersion::V1_5,
            Capability::PhysicalStorageBufferAddresses,
            "SPV_KHR_physical_storage_buffer",
        );
        addressing = AddressingModel::PhysicalStorageBuffer64;
    }
    if module.input.uses_vulkan_memory_model() || module.has_capability(Capability::VulkanMemoryModel) {
        module.require_until(SpirvVersion::V1_5, Capability::VulkanMemoryModel, "SPV_KHR_vulkan_memory_model");
        memory_model = MemoryModel::Vulkan;
    }
    module.add(Section::MemoryModel, Op::MemoryModel, Gives::Nothing, &[addressing, memory_model]);
}

pub fn declare_entry_point(module: &mut Module, variables: &Variables, heaps: &Heaps, id: Id, name: &str) {
    let unit = module.input.unit;
    let is_ext_mesh = unit.extensions.contains(Extension::EXT_mesh_shader);
    let model = match unit.env.stage {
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
    if module.input.version >= SpirvVersion::V1_4 {
        operands.extend(heaps.variables());
    }
    operands.extend(variables.interface());
    module.add(Section::EntryPoints, Op::EntryPoint, Gives::Nothing, &operands);
    // Shared blocks all start at the same address.
    let shared = variables.interface().filter(|&id| module.storage_class_of(id) == StorageClass::Workgroup);
    let shared: Words = shared.collect();
    if shared.len() > 1 && module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR) {
        for id in shared {
            module.decorate(id, &[Decoration::Aliased]);
        }
    }
}
