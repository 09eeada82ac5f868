//! The optional operands of an instruction that moves texels.

use glissa_spirv::bits;
use glissa_spirv::enumerants::{Capability, Dim, ImageFormat, ImageOperands as Operands};

use super::images::Image;
use super::patterns::{self, FLOAT, FLOATS, INT, INTS, Pattern};
use super::scopes;
use super::texels::Access;
use crate::check::{Check, Outcome};
use crate::module::{Scalar, Type};
use crate::options::Relaxation;

const FOUR_OFFSETS: Pattern = Pattern::Array(4, &INTS.vector(2));

/// `index` is that of the mask, which may be left out.
pub fn check(c: &Check, index: usize, access: Access, image: &Image, texel: &Type) -> Outcome {
    let mask = Operands(c.operand(index));
    combination(c, mask, access, image)?;
    signedness(c, mask, image, texel)?;
    values(c, mask, index + 1, access, image)
}

/// Which operands go together, and with this image.
fn combination(c: &Check, mask: Operands, access: Access, image: &Image) -> Outcome {
    let has = |bits| mask.intersects(bits);
    require!(c, has(Operands::Sample) == image.is_multisampled, "a multisampled image, and no other, takes a Sample");
    let offsets = Operands::Offset | Operands::ConstOffset | Operands::ConstOffsets | Operands::Offsets;
    require!(c, (mask.0 & offsets.0).count_ones() <= 1, "the instruction can have only one kind of offset");
    require!(c, !has(offsets) || image.dim != Dim::Cube, "a cube takes no offset");
    require!(c, !(has(Operands::Lod) && has(Operands::Grad)), "the instruction cannot have both Lod and Grad");
    require!(
        c,
        access != Access::ExplicitLod || has(Operands::Lod | Operands::Grad),
        "the instruction needs Lod or Grad"
    );
    let needs_levels = has(Operands::Bias | Operands::Lod | Operands::MinLod);
    require!(c, !needs_levels || image.has_levels(), "this image has no levels");
    Ok(())
}

fn signedness(c: &Check, mask: Operands, image: &Image, texel: &Type) -> Outcome {
    let has = |bits| mask.intersects(bits);
    if has(Operands::SignExtend | Operands::ZeroExtend) {
        advise!(c, texel.has_integers(), "only integers can be extended");
        require!(
            c,
            !has(Operands::ZeroExtend) || texel.scalar == Scalar::Unsigned,
            "ZeroExtend is for an unsigned texel"
        );
    }
    if image.format != ImageFormat::Unknown && texel.has_integers() {
        let is_signed = has(Operands::SignExtend) || !has(Operands::ZeroExtend) && image.texel.scalar == Scalar::Signed;
        let has_signed_format =
            (ImageFormat::Rgba32i..=ImageFormat::R8i).contains(&image.format) || image.format == ImageFormat::R64i;
        vulkan!(
            c,
            "Image-04965",
            is_signed == has_signed_format,
            "the access and the format {:?} differ in signedness",
            image.format
        );
    }
    Ok(())
}

/// The values of the operands start at `next`, and are in the order of their bits.
fn values(c: &Check, mask: Operands, mut next: usize, access: Access, image: &Image) -> Outcome {
    let has = |bits| mask.intersects(bits);
    let is_amd_gather = access == Access::Gather && c.has(Capability::ImageGatherBiasLodAMD);
    let is_storage = matches!(access, Access::Read | Access::Write);
    for bit in bits(mask.0).map(Operands) {
        let (is_allowed, patterns): (bool, &[Pattern]) = match bit {
            Operands::Bias => (access == Access::ImplicitLod || is_amd_gather, &[FLOAT]),
            Operands::Lod if is_storage => (c.has(Capability::ImageReadWriteLodAMD), &[INT]),
            Operands::Lod if access == Access::Fetch => (true, &[INT]),
            Operands::Lod => (access == Access::ExplicitLod || is_amd_gather, &[FLOAT]),
            Operands::Grad => (access == Access::ExplicitLod, &[FLOATS, FLOATS]),
            Operands::ConstOffset => (true, &[Pattern::Constant(&INTS)]),
            Operands::Offset => {
                let is_relaxed =
                    c.relaxes(Relaxation::OffsetTextureOperand) || c.relaxes(Relaxation::BeforeHlslLegalization);
                let vuid = "VUID-RuntimeSpirv-Offset-10213";
                vulkan!(
                    c,
                    vuid,
                    access == Access::Gather || is_relaxed,
                    "without `maintenance8`, only a gather takes Offset"
                );
                (true, &[INTS])
            }
            Operands::ConstOffsets => (access == Access::Gather, const { &[Pattern::Constant(&FOUR_OFFSETS)] }),
            Operands::Offsets => (access == Access::Gather, &[FOUR_OFFSETS]),
            Operands::Sample => (true, &[INT]),
            Operands::MinLod => (access == Access::ImplicitLod || has(Operands::Grad), &[FLOAT]),
            Operands::MakeTexelAvailable | Operands::MakeTexelVisible => {
                require!(c, has(Operands::NonPrivateTexel), "{bit:?} needs NonPrivateTexel");
                scopes::memory_scope(c, next)?;
                let proper = if bit == Operands::MakeTexelVisible { Access::Read } else { Access::Write };
                (access == proper, &[Pattern::Unchecked])
            }
            _ => (true, &[]),
        };
        require!(c, is_allowed, "this instruction takes no {bit:?}");
        for pattern in patterns {
            patterns::operand(c, next, pattern)?;
            if bit.intersects(Operands::Grad | Operands::ConstOffset | Operands::Offset) {
                let count = image.plane();
                require!(c, c.operand_type(next).count == count, "{bit:?} must have {count} components");
            }
            next += 1;
        }
    }
    Ok(())
}
