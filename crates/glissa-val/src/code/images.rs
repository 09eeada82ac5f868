//! Image types, and the instructions on images that move no texels.

use glissa_spirv::enumerants::{Decoration, Dim, ImageFormat, StorageClass};
use glissa_spirv::{Id, Op};

use super::memory;
use super::patterns::{self, FLOATS, INT, INTS, Pattern, Signature};
use crate::check::{Check, Outcome};
use crate::module::{Module, Type};

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub id: Id,
    pub texel: &'a Type,
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub usage: Usage,
    pub format: ImageFormat,
}

/// What an image's operand `Sampled` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// It is known only at run time.
    Unknown,
    Sampled,
    Storage,
    /// The number means nothing.
    Invalid,
}

impl<'a> Image<'a> {
    pub fn of(module: &'a Module, ty: &Type) -> Option<Image<'a>> {
        let (Op::TypeImage, &[texel, dim, _depth, arrayed, multisampled, sampled, format, ..]) =
            (ty.op, module.definition(ty.id).operands)
        else {
            return None;
        };
        Some(Image {
            id: ty.id,
            texel: module.ty(texel),
            dim: Dim(dim),
            is_arrayed: arrayed != 0,
            is_multisampled: multisampled != 0,
            usage: match sampled {
                0 => Usage::Unknown,
                1 => Usage::Sampled,
                2 => Usage::Storage,
                _ => Usage::Invalid,
            },
            format: ImageFormat(format),
        })
    }

    /// The type of an operand that must be an image.
    pub(super) fn operand(c: &Check<'a>, index: usize) -> Outcome<Image<'a>> {
        match Image::of(c.module, c.operand_type(index)) {
            Some(image) => Ok(image),
            None => c.fail(format_args!("%{} is no image", c.operand(index))),
        }
    }

    /// The image type of an operand that must be a sampled image.
    pub(super) fn sampled_operand(c: &Check<'a>, index: usize) -> Outcome<Image<'a>> {
        let ty = c.operand_type(index);
        match Image::of(c.module, c.element(ty)) {
            Some(image) if ty.op == Op::TypeSampledImage => Ok(image),
            _ => c.fail(format_args!("%{} is no sampled image", c.operand(index))),
        }
    }

    /// The number of coordinates within one layer.
    pub(super) fn plane(&self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// The number of integer coordinates of a texel. A cube's face and layer share one.
    pub(super) fn texel_coordinates(&self) -> u32 {
        self.plane() + u32::from(self.is_arrayed && self.dim != Dim::Cube)
    }

    pub fn may_be_sampled(&self) -> bool {
        matches!(self.usage, Usage::Unknown | Usage::Sampled)
    }

    pub(super) fn has_levels(&self) -> bool {
        self.dim <= Dim::Cube && !self.is_multisampled
    }
}

pub fn combine(c: &Check) -> Outcome {
    let ty = c.result_type();
    require!(c, ty.op == Op::TypeSampledImage, "the result must be a sampled image");
    let image = Image::operand(c, 0)?;
    // The two types may differ in Depth, which is operand 2.
    let operands = |id| c.definition(id).operands.iter().enumerate().filter(|(index, _)| *index != 2);
    require!(c, operands(image.id).eq(operands(ty.element)), "the image must have the result's image type");
    require!(c, image.may_be_sampled() && image.dim != Dim::SubpassData, "this image cannot be sampled");
    require!(c, c.operand_type(1).op == Op::TypeSampler, "%{} is no sampler", c.operand(1));
    Ok(())
}

pub fn split(c: &Check) -> Outcome {
    require!(c, Image::sampled_operand(c, 0)?.id == c.inst.ty, "the result must have the type of the operand's image");
    Ok(())
}

pub fn texel_pointer(c: &Check) -> Outcome {
    let is_untyped = c.inst.op == Op::UntypedImageTexelPointerEXT;
    let first = usize::from(is_untyped);
    let result = c.result_type();
    require!(c, result.storage == StorageClass::Image, "the result must point into Image storage");
    let pointer = memory::pointer(c, first)?;
    let Some(image) = Image::of(c, if is_untyped { c.ty(c.operand(0)) } else { c.element(pointer) }) else {
        return c.fail(format_args!("the operand must point to an image"));
    };
    let texel = c.element(result);
    let is_half_vector = texel.is_vector() && matches!(image.format, ImageFormat::Rg16f | ImageFormat::Rgba16f);
    require!(
        c,
        !texel.exists() || texel == image.texel || is_half_vector,
        "the result must point to the image's sampled type"
    );
    require!(c, !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT), "an attachment has no texel pointers");
    patterns::operand(c, first + 1, &INTS)?;
    let count = image.texel_coordinates();
    require!(c, c.operand_type(first + 1).count == count, "the coordinate must have {count} components");
    patterns::operand(c, first + 2, &INT)?;
    let is_first_sample = c.integer(c.operand(first + 2)) == Some(0);
    require!(c, image.is_multisampled || is_first_sample, "the sample must be the constant 0");
    use ImageFormat as F;
    let is_atomic = matches!(image.format, F::R64i | F::R64ui | F::R32f | F::R32i | F::R32ui);
    let vuid = if is_untyped { "OpUntypedImageTexelPointerEXT-11416" } else { "OpImageTexelPointer-04658" };
    vulkan!(c, vuid, is_atomic || is_half_vector, "the format {:?} has no atomic operations", image.format);
    Ok(())
}

pub fn query(c: &Check) -> Outcome {
    let op = c.inst.op;
    let image = if op == Op::ImageQueryLod { Image::sampled_operand(c, 0)? } else { Image::operand(c, 0)? };
    match op {
        Op::ImageQuerySize | Op::ImageQuerySizeLod => {
            patterns::check(c, signature![INTS; patterns::NOTHING, INT])?;
            // The size of a cube is that of one face.
            let count = image.plane() - u32::from(image.dim == Dim::Cube) + u32::from(image.is_arrayed);
            require!(c, c.result_type().count == count, "the result must have {count} components");
        }
        Op::ImageQueryLod => {
            patterns::check(c, signature![FLOATS.vector(2); patterns::NOTHING, FLOATS])?;
            require!(c, c.operand_type(1).count >= image.plane(), "the coordinate needs {} components", image.plane());
        }
        _ => patterns::check(c, signature![INT])?,
    }
    match op {
        Op::ImageQuerySize => {
            let has_one_size = !image.has_levels() || image.usage != Usage::Sampled;
            require!(c, has_one_size && image.dim <= Dim::Buffer, "this image has no size but that of a level");
        }
        Op::ImageQuerySamples => {
            require!(c, image.dim == Dim::Dim2D && image.is_multisampled, "the image must be 2D and multisampled");
        }
        _ => {
            let has_levels = if op == Op::ImageQuerySizeLod { image.has_levels() } else { image.dim <= Dim::Cube };
            require!(c, has_levels, "this image has no levels");
            vulkan!(c, "OpImageQuerySizeLod-04659", image.usage == Usage::Sampled, "a storage image has no levels");
        }
    }
    Ok(())
}

/// The filters of SPV_QCOM_image_processing, whose textures are marked for them.
pub fn processing(c: &Check) -> Outcome {
    const TEXTURE: Pattern = Pattern::Declared(Op::TypeSampledImage);
    let (signature, decoration, operands): (Signature, _, &[usize]) = match c.inst.op {
        Op::ImageBoxFilterQCOM => return patterns::advise(c, signature![FLOATS; TEXTURE, FLOATS, FLOATS]),
        Op::ImageSampleWeightedQCOM => {
            (signature![FLOATS; TEXTURE, FLOATS, TEXTURE], Decoration::WeightTextureQCOM, &[2])
        }
        _ => (signature![FLOATS; TEXTURE, INTS, TEXTURE, INTS, INTS], Decoration::BlockMatchTextureQCOM, &[0, 2]),
    };
    patterns::advise(c, signature)?;
    let is_marked = |loaded: Id, decoration| {
        let pointer = c.operand_of(loaded, 0);
        c.op(loaded) == Op::Load
            && [pointer, memory::root(c, pointer)].iter().any(|&id| c.decorations.has(id, decoration))
    };
    for &index in operands {
        let id = c.operand(index);
        let [image, sampler] =
            if c.op(id) == Op::SampledImage { [0, 1].map(|part| c.operand_of(id, part)) } else { [id; 2] };
        require!(
            c,
            is_marked(image, decoration),
            "the texture of %{id} must be loaded from a variable with {decoration:?}"
        );
        if matches!(c.inst.op, Op::ImageBlockMatchWindowSSDQCOM | Op::ImageBlockMatchWindowSADQCOM) {
            let is_marked = is_marked(sampler, Decoration::BlockMatchSamplerQCOM);
            require!(c, is_marked, "the sampler of %{id} must be loaded from a variable with BlockMatchSamplerQCOM");
        }
    }
    Ok(())
}
