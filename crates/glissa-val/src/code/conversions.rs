//! What the signatures cannot say of conversions and bit fields.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{AddressingModel, Capability, StorageClass};

use super::patterns::{self, INT, UINT};
use crate::check::{Check, Outcome};
use crate::module::{Scalar, Type};
use crate::options::Relaxation;

pub fn width(c: &Check) -> Outcome {
    let from = c.operand_type(0);
    let to = c.result_type();
    require!(c, from.width != to.width || from.encoding != to.encoding, "the conversion must change the width");
    Ok(())
}

pub fn bitcast(c: &Check) -> Outcome {
    let from = c.operand_type(0);
    let to = c.result_type();
    if from.is_pointer() || to.is_pointer() {
        for ty in [from, to] {
            let is_pair = ty.is_vector() && ty.has_integers() && ty.width == 32;
            let takes_pairs = c.is_at_least_spirv(1, 5) || c.features.has_extension("SPV_KHR_physical_storage_buffer");
            let fits = ty.is_pointer() || ty.op == Op::TypeInt || is_pair && takes_pairs;
            let has_bits = !c.is_logical_pointer(ty) || c.relaxes(Relaxation::LogicalPointer);
            require!(c, has_bits, "a logical pointer has no bits to cast");
            require!(c, fits, "a pointer can be cast to and from a pointer, an integer or a vector of 32-bit integers");
        }
        return Ok(());
    }
    if from.is_cooperative_matrix() || to.is_cooperative_matrix() {
        require!(c, patterns::has_same_size(c, from, to), "both must be cooperative matrices of the same shape");
        advise!(c, from.width == to.width, "the components must have the same width");
        return Ok(());
    }
    require!(c, from.is_numeric() && to.is_numeric(), "a cast is between scalars or vectors of numbers, or pointers");
    let is_open = |ty: &Type| ty.op == Op::TypeVectorIdEXT;
    require!(
        c,
        is_open(from) == is_open(to) || from.count != 0 && to.count != 0 && c.has(Capability::LongVectorEXT),
        "both types must be an OpTypeVectorIdEXT"
    );
    let bits = |ty: &Type| u64::from(ty.width) * u64::from(ty.count);
    require!(
        c,
        bits(from) == bits(to) || from.count == 0 || to.count == 0,
        "the two types must have the same number of bits"
    );
    Ok(())
}

/// `OpConvertPtrToU` and `OpConvertUToPtr`.
pub fn address(c: &Check) -> Outcome {
    let (pointer, number, pattern) = match c.inst.op {
        Op::ConvertPtrToU => (c.operand_type(0), c.result_type(), UINT),
        _ => (c.result_type(), c.operand_type(0), INT),
    };
    require!(c, pointer.is_pointer() && pattern.fits(c, number), "the conversion is between a pointer and {pattern}");
    require!(c, c.addressing != AddressingModel::Logical, "under logical addressing, a pointer has no address");
    if c.addressing == AddressingModel::PhysicalStorageBuffer64 {
        let has_address = pointer.storage == StorageClass::PhysicalStorageBuffer;
        require!(c, has_address, "only a pointer into PhysicalStorageBuffer storage has an address");
        vulkan!(c, "PhysicalStorageBuffer64-04710", number.width == 64, "an address has 64 bits");
    }
    Ok(())
}

/// The arrays of SPV_QCOM_cooperative_matrix_conversion.
pub fn array(c: &Check) -> Outcome {
    let from = c.operand_type(0);
    let to = c.result_type();
    for ty in [from, to] {
        let element = c.element(ty);
        let fits =
            element.is_number() && (element.width == 32 || element.width == 16 && element.scalar == Scalar::Float);
        require!(c, ty.op == Op::TypeArray && fits, "both must be arrays of 32-bit numbers or 16-bit floats");
    }
    if c.inst.op == Op::ExtractSubArrayQCOM {
        require!(c, from.element == to.element, "both arrays must have the same element type");
        return patterns::operand(c, 1, &INT);
    }
    let bits = |ty: &Type| u64::from(c.element(ty).width) * u64::from(ty.count);
    require!(c, bits(from) == bits(to) || from.count == 0 || to.count == 0, "both arrays must have the same size");
    Ok(())
}

pub fn bit_field(c: &Check) -> Outcome {
    let is_allowed = c.operand_type(0).width == 32 || c.relaxes(Relaxation::BitwiseOfAnyWidth);
    vulkan!(c, "VUID-RuntimeSpirv-None-10824", is_allowed, "without `maintenance9`, the base has 32 bits");
    Ok(())
}
