//! Storage classes, and what it takes to keep narrow numbers in them.

use glissa_ir::{Flags, Qualifiers, Storage, Type, TypeId, Variable};
use glissa_language::{Opaque, SamplerKind, SpirvVersion};
use glissa_spirv::{Capability, Id, StorageClass};

use crate::module::Module;
use crate::module::shapes::{FLOAT16, INT8, INT16};

pub fn storage_class(module: &mut Module, ty: TypeId, qualifiers: &Qualifiers) -> u32 {
    let types = &module.input.ir.types;
    let innermost = types[types.innermost(ty)];
    let is_parameter = matches!(qualifiers.storage, Storage::Parameter(_) | Storage::ReadOnly);
    // The order of the arms matters: a type or a layout can override the storage qualifier.
    match (qualifiers.storage, innermost) {
        _ if innermost.is_ray_object() => StorageClass::Private,
        _ if is_parameter && qualifiers.has(Flags::SPIRV_BY_REFERENCE) => StorageClass::Function,
        (Storage::In, _) => StorageClass::Input,
        (Storage::Out, _) => StorageClass::Output,
        (Storage::Spirv(class), _) => class,
        _ if qualifiers.storage == Storage::TileImage
            || types.sampler_of(ty).is_some_and(|sampler| sampler.kind == SamplerKind::Attachment) =>
        {
            module.require(Capability::TileImageColorReadAccessEXT, "SPV_EXT_shader_tile_image");
            StorageClass::TileImageEXT
        }
        _ if qualifiers.has(Flags::TILE_ATTACHMENT) => {
            module.require(Capability::TileShadingQCOM, "SPV_QCOM_tile_shading");
            StorageClass::TileAttachmentQCOM
        }
        (_, Type::Opaque(Opaque::AtomicUint)) => StorageClass::AtomicCounter,
        _ if !types.is_block(ty) && types.contains_opaque(ty) => {
            let holds_query = types.contains(ty, |part| part == Type::Opaque(Opaque::RayQuery));
            if holds_query { StorageClass::Private } else { StorageClass::UniformConstant }
        }
        _ if qualifiers.has(Flags::SHADER_RECORD) => StorageClass::ShaderRecordBufferKHR,
        _ if qualifiers.has(Flags::PUSH_CONSTANT) => StorageClass::PushConstant,
        (Storage::Buffer, _) if module.input.uses_storage_buffers() => {
            module.extension_until(SpirvVersion::V1_3, "SPV_KHR_storage_buffer_storage_class");
            StorageClass::StorageBuffer
        }
        (Storage::Uniform | Storage::Buffer, _) if types.is_block(ty) => StorageClass::Uniform,
        (Storage::Uniform | Storage::Buffer | Storage::ResourceHeap | Storage::SamplerHeap, _) => {
            StorageClass::UniformConstant
        }
        (Storage::Shared, _) => {
            if types.is_block(ty) {
                module
                    .require(Capability::WorkgroupMemoryExplicitLayoutKHR, "SPV_KHR_workgroup_memory_explicit_layout");
            }
            StorageClass::Workgroup
        }
        (Storage::Global, _) => StorageClass::Private,
        (Storage::RayPayload, _) => StorageClass::RayPayloadKHR,
        (Storage::RayPayloadIn, _) => StorageClass::IncomingRayPayloadKHR,
        (Storage::HitAttribute, _) => StorageClass::HitAttributeKHR,
        (Storage::CallableData, _) => StorageClass::CallableDataKHR,
        (Storage::CallableDataIn, _) => StorageClass::IncomingCallableDataKHR,
        (Storage::HitObjectAttributeNV, _) => StorageClass::HitObjectAttributeNV,
        (Storage::HitObjectAttributeEXT, _) => StorageClass::HitObjectAttributeEXT,
        (Storage::TaskPayloadShared, _) => StorageClass::TaskPayloadWorkgroupEXT,
        _ => StorageClass::Function,
    }
}

/// Declares what it takes to keep 8-bit and 16-bit numbers in a storage class.
pub(super) fn declare_narrow_storage(module: &mut Module, ty: Id, class: u32, variable: &Variable) {
    let scalars = module.scalars_in(ty);
    let is_shared_block = class == StorageClass::Workgroup && module.input.ir.types.is_block(variable.ty);
    if scalars & (INT16 | FLOAT16) != 0 {
        let capability = match class {
            StorageClass::Input | StorageClass::Output => Some(Capability::StorageInputOutput16),
            StorageClass::Uniform if variable.qualifiers.storage == Storage::Uniform => {
                Some(Capability::UniformAndStorageBuffer16BitAccess)
            }
            StorageClass::Uniform | StorageClass::StorageBuffer => Some(Capability::StorageBuffer16BitAccess),
            StorageClass::PushConstant => Some(Capability::StoragePushConstant16),
            _ => None,
        };
        match capability {
            Some(capability) => module.require_until(SpirvVersion::V1_3, capability, "SPV_KHR_16bit_storage"),
            None if is_shared_block => module.capability(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
            None => module.declare_arithmetic(scalars & !INT8),
        }
    }
    if scalars & INT8 != 0 {
        let capability = match class {
            StorageClass::PushConstant => Capability::StoragePushConstant8,
            StorageClass::Uniform => Capability::UniformAndStorageBuffer8BitAccess,
            StorageClass::StorageBuffer => Capability::StorageBuffer8BitAccess,
            _ if is_shared_block => {
                return module.capability(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR);
            }
            _ => return module.capability(Capability::Int8),
        };
        module.require_until(SpirvVersion::V1_5, capability, "SPV_KHR_8bit_storage");
    }
}
