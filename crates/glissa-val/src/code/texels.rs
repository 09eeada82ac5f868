//! The instructions that sample, gather, fetch, read and write texels.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, Dim, GatherModes, ImageFormat};

use super::image_operands;
use super::images::{Image, Usage};
use super::patterns::{self, F32, FLOATS, I32, INTS, NUMBERS};
use crate::check::{Check, NO_VUID, Outcome};
use crate::module::{Stages, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ImplicitLod,
    ExplicitLod,
    Gather,
    Fetch,
    Read,
    Write,
}

/// What comes between the coordinate and the image operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extra {
    None,
    Reference,
    Component,
    ComponentAndMode,
    Texel,
}

fn row(op: Op) -> Option<(Access, Extra)> {
    Some(match op {
        Op::ImageSampleImplicitLod | Op::ImageSampleProjImplicitLod | Op::ImageSparseSampleImplicitLod => {
            (Access::ImplicitLod, Extra::None)
        }
        Op::ImageSampleExplicitLod | Op::ImageSampleProjExplicitLod | Op::ImageSparseSampleExplicitLod => {
            (Access::ExplicitLod, Extra::None)
        }
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleDrefImplicitLod => {
            (Access::ImplicitLod, Extra::Reference)
        }
        Op::ImageSampleDrefExplicitLod | Op::ImageSampleProjDrefExplicitLod | Op::ImageSparseSampleDrefExplicitLod => {
            (Access::ExplicitLod, Extra::Reference)
        }
        Op::ImageGather | Op::ImageSparseGather => (Access::Gather, Extra::Component),
        Op::ImageDrefGather | Op::ImageSparseDrefGather => (Access::Gather, Extra::Reference),
        Op::ImageGatherQCOM => (Access::Gather, Extra::ComponentAndMode),
        Op::ImageFetch | Op::ImageSparseFetch => (Access::Fetch, Extra::None),
        Op::ImageRead | Op::ImageSparseRead => (Access::Read, Extra::None),
        Op::ImageWrite => (Access::Write, Extra::Texel),
        _ => return None,
    })
}

pub fn instruction(c: &Check) -> Outcome {
    let Some((access, extra)) = row(c.inst.op) else { return Ok(()) };
    let uses_sampler = matches!(access, Access::ImplicitLod | Access::ExplicitLod | Access::Gather);
    let image = if uses_sampler { Image::sampled_operand(c, 0)? } else { Image::operand(c, 0)? };
    let texel = texel(c, access, extra, &image)?;
    match access {
        Access::Read | Access::Write => storage_image(c, access, &image)?,
        Access::Fetch => {
            require!(
                c,
                image.usage == Usage::Sampled && image.dim != Dim::Cube,
                "a fetch is from a sampled image that is no cube"
            );
        }
        _ => {
            require!(c, !image.is_multisampled, "a multisampled image cannot be sampled");
            let can_gather = matches!(image.dim, Dim::Dim2D | Dim::Cube | Dim::Rect);
            require!(c, access != Access::Gather || can_gather, "a gather is from a 2D, cube or rectangle image");
        }
    }
    coordinate(c, access, &image)?;
    // The image and the coordinate are the first two operands.
    let mask_index = match extra {
        Extra::None => 2,
        Extra::Texel => 3,
        Extra::Reference => {
            patterns::operand(c, 2, &F32)?;
            vulkan!(c, "OpImage-04777", image.dim != Dim::Dim3D, "a 3D image has no depth to compare");
            3
        }
        Extra::Component => {
            gather_component(c)?;
            3
        }
        Extra::ComponentAndMode => {
            gather_component(c)?;
            gather_mode(c)?;
            4
        }
    };
    image_operands::check(c, mask_index, access, &image, texel)
}

fn gather_component(c: &Check) -> Outcome {
    patterns::operand(c, 2, &I32)?;
    vulkan!(c, "OpImageGather-04664", c.is_constant(c.operand(2)), "the component must be a constant");
    Ok(())
}

fn gather_mode(c: &Check) -> Outcome {
    patterns::operand(c, 3, &patterns::Pattern::Constant(&I32))?;
    match c.integer(c.operand(3)).map(|mode| GatherModes(mode as u32)) {
        None => Ok(()),
        Some(GatherModes::Gather4x1QCOM) => c.needs(Capability::ImageGatherLinearQCOM, "this mode"),
        Some(mode) if mode > GatherModes::GatherV2QCOM => c.fail(format_args!("there is no mode {mode:?}")),
        Some(_) => c.needs(Capability::ImageGatherExtendedModesQCOM, "this mode"),
    }
}

/// The type of what is read or written.
fn texel<'a>(c: &Check<'a>, access: Access, extra: Extra, image: &Image) -> Outcome<&'a Type> {
    let op = c.inst.op;
    let texel = if access == Access::Write {
        c.operand_type(2)
    } else if (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseRead).contains(&op) {
        match *c.members(c.result_type()) {
            [code, texel] if c.op(code) == Op::TypeInt => c.module.ty(texel),
            _ => return c.fail(format_args!("the result must be a structure of an integer and a texel")),
        }
    } else {
        c.result_type()
    };
    let pattern = match access {
        Access::Read | Access::Write => NUMBERS,
        Access::ImplicitLod | Access::ExplicitLod if extra == Extra::Reference => NUMBERS.scalar(),
        _ => NUMBERS.vector(4),
    };
    require!(c, pattern.fits(c, texel), "the texel must be {pattern}");
    vulkan!(c, "Result-04780", access != Access::Read || texel.count == 4, "a read gives a vector of 4 components");
    let is_any = image.texel.op == Op::TypeVoid && extra != Extra::Reference;
    require!(c, is_any || texel.element == image.texel.id, "the texel's components must have the image's sampled type");
    Ok(texel)
}

fn coordinate(c: &Check, access: Access, image: &Image) -> Outcome {
    let is_projective = (Op::ImageSampleProjImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&c.inst.op);
    if is_projective {
        let is_plain = matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect) && !image.is_arrayed;
        require!(c, is_plain, "a projection is for an image that is no cube, buffer or array");
    }
    let (pattern, count) = match access {
        Access::Fetch | Access::Read | Access::Write => (INTS, image.texel_coordinates()),
        _ => (FLOATS, image.plane() + u32::from(image.is_arrayed) + u32::from(is_projective)),
    };
    // `spirv-val` takes floats for the coordinate of a read or a write.
    let is_tolerated = matches!(access, Access::Read | Access::Write) && FLOATS.fits(c, c.operand_type(1));
    c.advise_if(is_tolerated, |c| patterns::operand(c, 1, &pattern))?;
    require!(c, c.operand_type(1).count >= count, "the coordinate needs {count} components");
    Ok(())
}

fn storage_image(c: &Check, access: Access, image: &Image) -> Outcome {
    require!(c, image.usage != Usage::Sampled, "the image is for sampling, and no storage image");
    require!(c, image.dim != Dim::TileImageDataEXT, "a tile image is read with OpColorAttachmentReadEXT");
    if image.dim == Dim::SubpassData {
        require!(c, c.inst.op == Op::ImageRead, "an input attachment can only be read with OpImageRead");
        let coordinate = c.definition(c.operand(1));
        let is_zero = |&id: &u32| c.integer(id) == Some(0);
        let is_origin =
            matches!(coordinate.op, Op::ConstantNull | Op::ConstantComposite | Op::ConstantCompositeReplicateEXT)
                && coordinate.operands.iter().all(is_zero);
        vulkan!(c, "SubpassData-04660", is_origin, "an input attachment is read at the constant (0, 0)");
        return c.only_in(Stages::FRAGMENT, NO_VUID, "an input attachment");
    }
    let needs = [
        (image.dim == Dim::Dim1D, Capability::Image1D),
        (image.dim == Dim::Rect, Capability::ImageRect),
        (image.dim == Dim::Buffer, Capability::ImageBuffer),
        (image.dim == Dim::Cube && image.is_arrayed, Capability::ImageCubeArray),
        (image.is_multisampled && image.is_arrayed, Capability::ImageMSArray),
    ];
    for (applies, capability) in needs {
        if applies && image.usage == Usage::Storage {
            c.needs(capability, "a storage image of this kind")?;
        }
    }
    if image.format == ImageFormat::Unknown && c.is_vulkan() {
        let capability = match access {
            Access::Read => Capability::StorageImageReadWithoutFormat,
            _ => Capability::StorageImageWriteWithoutFormat,
        };
        c.needs(capability, "an image without a format")?;
    }
    Ok(())
}
