//! The types of images, samplers and the other handles.

use glissa_language::{Dim, Format, Opaque, Sampler, SamplerKind, Scalar, SpirvVersion};
use glissa_spirv::{Capability, Id, ImageFormat, Op};

use crate::debug::descriptions;
use crate::module::Module;
use crate::quirks;
use crate::types::Context;

pub(super) fn sampler_type(module: &mut Module, sampler: Sampler, context: Context) -> Id {
    let Sampler { kind, scalar, dim, arrayed, shadow, multisample } = sampler;
    if kind == SamplerKind::Sampler {
        return quirks::sampler_type_described_anew(module);
    }
    let is_sampled = sampler.is_combined() || kind == SamplerKind::Texture;
    let format = context.format.map_or(ImageFormat::Unknown, Format::number);
    let shape = declare_image(module, sampler, format);
    let texel = module.scalar_type(scalar);

    // The values of the `Sampled` operand of `OpTypeImage`.
    const WITH_SAMPLER: u32 = 1;
    const WITHOUT_SAMPLER: u32 = 2;
    let operands = [
        texel,
        shape,
        (shadow || context.is_depth).into(),
        arrayed.into(),
        multisample.into(),
        if is_sampled { WITH_SAMPLER } else { WITHOUT_SAMPLER },
        format,
    ];
    let texture = if sampler.is_combined() { Sampler { kind: SamplerKind::Texture, ..sampler } } else { sampler };
    let image = image_type(module, Op::TypeImage, &operands, texture);
    // SPIR-V 1.6 has no sampled buffers.
    let stays_image = !sampler.is_combined() || dim == Dim::Buffer && module.input.version >= SpirvVersion::V1_6;
    if stays_image { image } else { image_type(module, Op::TypeSampledImage, &[image], sampler) }
}

fn image_type(module: &mut Module, op: Op, operands: &[u32], described: Sampler) -> Id {
    module.find_type(op, operands).unwrap_or_else(|| {
        let id = module.intern_type(op, operands);
        descriptions::describe_image_type(module, id, described);
        id
    })
}

/// Declares what an image type needs, and gives its `Dim`.
fn declare_image(module: &mut Module, sampler: Sampler, format: u32) -> u32 {
    let Sampler { kind, scalar, dim, arrayed, multisample, .. } = sampler;
    let is_sampled = sampler.is_combined() || kind == SamplerKind::Texture;
    let either = |sampled, storage| Some(if is_sampled { sampled } else { storage });
    let (shape, capability) = match (kind, dim) {
        (SamplerKind::Subpass, _) => (glissa_spirv::Dim::SubpassData, Some(Capability::InputAttachment)),
        (SamplerKind::Attachment, _) => (glissa_spirv::Dim::TileImageDataEXT, None),
        (_, Dim::D1) => (glissa_spirv::Dim::Dim1D, either(Capability::Sampled1D, Capability::Image1D)),
        (_, Dim::D2) => (glissa_spirv::Dim::Dim2D, None),
        (_, Dim::D3) => (glissa_spirv::Dim::Dim3D, None),
        (_, Dim::Cube) if arrayed => {
            (glissa_spirv::Dim::Cube, either(Capability::SampledCubeArray, Capability::ImageCubeArray))
        }
        (_, Dim::Cube) => (glissa_spirv::Dim::Cube, None),
        (_, Dim::Rect) => (glissa_spirv::Dim::Rect, either(Capability::SampledRect, Capability::ImageRect)),
        (_, Dim::Buffer) => (glissa_spirv::Dim::Buffer, either(Capability::SampledBuffer, Capability::ImageBuffer)),
    };
    let is_multisample_image = kind == SamplerKind::Image && multisample;
    let extended = [
        ImageFormat::Rg32f..=ImageFormat::R8Snorm,
        ImageFormat::Rg32i..=ImageFormat::R8i,
        ImageFormat::Rgb10a2ui..=ImageFormat::R8ui,
    ];
    let is_extended = extended.iter().any(|formats| formats.contains(&format));
    let capabilities = [
        capability,
        is_multisample_image.then_some(Capability::StorageImageMultisample),
        (is_multisample_image && arrayed).then_some(Capability::ImageMSArray),
        is_extended.then_some(Capability::StorageImageExtendedFormats),
    ];
    for capability in capabilities.into_iter().flatten() {
        module.capability(capability);
    }
    match scalar {
        Scalar::F16 => module.require(Capability::Float16ImageAMD, "SPV_AMD_gpu_shader_half_float_fetch"),
        Scalar::I64 | Scalar::U64 => module.require(Capability::Int64ImageEXT, "SPV_EXT_shader_image_int64"),
        _ => {}
    }
    shape
}

pub(super) fn opaque_type(module: &mut Module, opaque: Opaque) -> Id {
    let unit = module.input.unit;
    let op = match opaque {
        Opaque::AtomicUint => {
            module.capability(Capability::AtomicStorage);
            return module.scalar_type(Scalar::U32);
        }
        Opaque::AccelerationStructure => {
            if !unit.env.stage.is_ray_tracing() && unit.extensions.contains(glissa_language::Extension::EXT_ray_query) {
                module.require(Capability::RayQueryKHR, "SPV_KHR_ray_query");
            }
            Op::TypeAccelerationStructureKHR
        }
        Opaque::RayQuery => {
            module.require(Capability::RayQueryKHR, "SPV_KHR_ray_query");
            Op::TypeRayQueryKHR
        }
        Opaque::HitObjectNV => {
            module.require(Capability::ShaderInvocationReorderNV, "SPV_NV_shader_invocation_reorder");
            Op::TypeHitObjectNV
        }
        Opaque::HitObjectEXT => {
            module.require(Capability::ShaderInvocationReorderEXT, "SPV_EXT_shader_invocation_reorder");
            Op::TypeHitObjectEXT
        }
    };
    module.shared_type(op, &[])
}
