//! The bits of a float as a number, and back. Only the numbers that every device treats alike are taken.

use glissa_ssa::Scalar;

// A half has a sign, 5 bits of exponent and 10 of fraction. A double has 11 and 52.
const HALF_SIGN_BIT: u32 = 15;
const HALF_FRACTION_BITS: u32 = 10;
const HALF_FRACTION_MASK: u64 = 0x3ff;
const HALF_EXPONENT_MASK: u64 = 0x1f;
const DOUBLE_SIGN_BIT: u32 = 63;
const DOUBLE_FRACTION_BITS: u32 = 52;
const DOUBLE_EXPONENT_MASK: u64 = 0x7ff;
const EXTRA_FRACTION_BITS: u32 = DOUBLE_FRACTION_BITS - HALF_FRACTION_BITS;
/// The bias of a double's exponent, less that of a half's.
const EXTRA_BIAS: u64 = 1023 - 15;

/// Only zero and normal numbers: a device may flush the others, or assume that they never occur.
pub fn decode(bits: u64, ty: Scalar) -> Option<f64> {
    let value = match ty.width {
        16 => {
            let sign = bits >> HALF_SIGN_BIT << DOUBLE_SIGN_BIT;
            match (bits >> HALF_FRACTION_BITS & HALF_EXPONENT_MASK, bits & HALF_FRACTION_MASK) {
                (0, 0) => f64::from_bits(sign),
                (0 | HALF_EXPONENT_MASK, _) => return None,
                (exponent, fraction) => f64::from_bits(
                    sign | (exponent + EXTRA_BIAS) << DOUBLE_FRACTION_BITS | fraction << EXTRA_FRACTION_BITS,
                ),
            }
        }
        32 => match f32::from_bits(bits as u32) {
            single if single.is_subnormal() => return None,
            single => single.into(),
        },
        _ => f64::from_bits(bits),
    };
    (value.is_normal() || value == 0.0).then_some(value)
}

/// The bits of a float, if they are zero or a normal number. A half must be exact, as devices often compute halves in
/// single precision.
pub fn encode(value: f64, ty: Scalar) -> Option<u64> {
    let double = value.to_bits();
    let half_sign = double >> DOUBLE_SIGN_BIT << HALF_SIGN_BIT;
    let bits = match ty.width {
        _ if !ty.is_float() => return None,
        16 if value == 0.0 => half_sign,
        // What does not fit is cut off, and then fails the test below.
        16 => {
            let exponent = (double >> DOUBLE_FRACTION_BITS & DOUBLE_EXPONENT_MASK).wrapping_sub(EXTRA_BIAS);
            half_sign
                | (exponent & HALF_EXPONENT_MASK) << HALF_FRACTION_BITS
                | double >> EXTRA_FRACTION_BITS & HALF_FRACTION_MASK
        }
        32 => (value as f32).to_bits().into(),
        _ => double,
    };
    let rounded = decode(bits, ty)?;
    (ty.width != 16 || rounded == value).then_some(bits)
}
