//! Capabilities, extensions, imports and the memory model.

use glissa_spirv::enumerants::{Capability, MemoryModel};
use glissa_spirv::{Op, string_bytes};

use crate::check::{Check, Outcome};

/// The capabilities of the core specification that no version of Vulkan has.
const NOT_IN_VULKAN: [Capability; 19] = [
    Capability::Addresses,
    Capability::Linkage,
    Capability::Kernel,
    Capability::Vector16,
    Capability::Float16Buffer,
    Capability::ImageBasic,
    Capability::ImageReadWrite,
    Capability::ImageMipmap,
    Capability::Pipes,
    Capability::DeviceEnqueue,
    Capability::LiteralSampler,
    Capability::AtomicStorage,
    Capability::ImageRect,
    Capability::SampledRect,
    Capability::GenericPointer,
    Capability::SubgroupDispatch,
    Capability::NamedBarrier,
    Capability::PipeStorage,
    Capability::UniformDecoration,
];

/// The extensions that are written against a later version than 1.0, with its minor number.
const EXTENSION_VERSIONS: [(&str, u8); 11] = [
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_QCOM_cooperative_matrix_conversion", 3),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
    ("SPV_EXT_mesh_shader", 4),
    ("SPV_KHR_opacity_micromap", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_EXT_shader_invocation_reorder", 4),
    ("SPV_NV_cluster_acceleration_structure", 4),
    ("SPV_NV_linear_swept_spheres", 4),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_QCOM_image_processing2", 4),
];

pub fn capability(c: &Check) -> Outcome {
    let capability = Capability(c.operand(0));
    let is_foreign = NOT_IN_VULKAN.contains(&capability)
        || capability == Capability::Groups && !c.features.has_extension("SPV_AMD_shader_ballot");
    vulkan!(c, "VUID-VkShaderModuleCreateInfo-pCode-08739", !is_foreign, "Vulkan has no capability {capability:?}");
    if c.has(Capability::Shader)
        && matches!(capability, Capability::CooperativeMatrixKHR | Capability::CooperativeVectorNV)
    {
        c.needs(Capability::VulkanMemoryModel, "in a shader, this")?;
    }
    Ok(())
}

pub fn extension(c: &Check) -> Outcome {
    let is_named = |row: &&(&str, u8)| string_bytes(c.inst.operands).eq(row.0.bytes());
    if let Some(&(name, minor)) = EXTENSION_VERSIONS.iter().find(is_named) {
        require!(c, c.is_at_least_spirv(1, minor), "{name} needs SPIR-V 1.{minor}");
    }
    Ok(())
}

pub fn import(c: &Check) -> Outcome {
    let is_allowed = c.is_at_least_spirv(1, 6) || c.features.has_extension("SPV_KHR_non_semantic_info");
    let name = c.inst.text(0);
    require!(
        c,
        is_allowed || !name.starts_with("NonSemantic."),
        "a non-semantic set needs SPIR-V 1.6 or SPV_KHR_non_semantic_info"
    );
    if let Some(version) = name.strip_prefix("NonSemantic.Shader.DebugInfo.") {
        require!(c, version.parse().is_ok_and(|version: u32| version >= 100), "this set's versions start at 100");
    }
    Ok(())
}

pub fn memory_model(c: &Check) -> Outcome {
    require!(
        c,
        c.memory_model == MemoryModel::Vulkan || !c.has(Capability::VulkanMemoryModel),
        "the capability VulkanMemoryModel needs the memory model Vulkan"
    );
    let is_logical = c.has_logical_addressing();
    vulkan!(c, "None-04635", is_logical, "the addressing model must be Logical or PhysicalStorageBuffer64");
    require!(
        c,
        !c.entry_points.list.is_empty() || c.has(Capability::Linkage) || c.has(Capability::GraphARM),
        "a module without the capability Linkage needs an entry point"
    );
    if c.has(Capability::BindlessTextureNV) {
        let is_stated = c.view.declarations().any(|inst| inst.op == Op::SamplerImageAddressingModeNV);
        require!(c, is_stated, "the capability BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    }
    Ok(())
}

pub fn handle_width(c: &Check) -> Outcome {
    require!(c, matches!(c.operand(0), 32 | 64), "a handle has 32 or 64 bits");
    Ok(())
}

pub fn continued_source(c: &Check, previous: Op) -> Outcome {
    require!(
        c,
        matches!(previous, Op::Source | Op::SourceContinued),
        "this must follow an OpSource or OpSourceContinued"
    );
    Ok(())
}

pub fn source(c: &Check) -> Outcome {
    advise!(c, !c.has_operand(2) || c.op(c.operand(2)) == Op::String, "the file must be an OpString");
    Ok(())
}
