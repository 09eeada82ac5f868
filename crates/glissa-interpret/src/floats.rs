//! Floats of 16, 32 and 64 bits as `f64`. That is wide enough to round their sums, products, quotients and roots once.

// A half has a sign, 5 bits of exponent and 10 of fraction.
const HALF_SIGN: u64 = 0x8000;
const HALF_INFINITY: u64 = 0x7c00;
const HALF_NAN: u64 = 0x7e00;
const HALF_FRACTION_BITS: i32 = 10;
/// That of the least normal half.
const HALF_LEAST_EXPONENT: i32 = -14;

const SINGLE_NAN: u64 = 0x7fc0_0000;
const DOUBLE_NAN: u64 = 0x7ff8 << 48;
const DOUBLE_FRACTION_BITS: u32 = 52;
const DOUBLE_BIAS: i32 = 1023;

pub fn decode(bits: u64, width: u32) -> f64 {
    match width {
        64 => f64::from_bits(bits),
        32 => f32::from_bits(bits as u32).into(),
        _ => decode_half(bits),
    }
}

fn decode_half(bits: u64) -> f64 {
    let biased = ((bits & HALF_INFINITY) >> HALF_FRACTION_BITS) as i32;
    let fraction = (bits % (1 << HALF_FRACTION_BITS)) as f64 * power_of_two(-HALF_FRACTION_BITS);
    let magnitude = match bits & HALF_INFINITY {
        0 => fraction * power_of_two(HALF_LEAST_EXPONENT),
        HALF_INFINITY if fraction == 0.0 => f64::INFINITY,
        HALF_INFINITY => f64::NAN,
        _ => (1.0 + fraction) * power_of_two(HALF_LEAST_EXPONENT + biased - 1),
    };
    if bits & HALF_SIGN != 0 { -magnitude } else { magnitude }
}

/// Rounds to the nearest, and to even. All NaNs of one width get the same bits.
pub fn encode(value: f64, width: u32) -> u64 {
    match width {
        64 if value.is_nan() => DOUBLE_NAN,
        32 if value.is_nan() => SINGLE_NAN,
        _ if value.is_nan() => HALF_NAN,
        64 => value.to_bits(),
        32 => (value as f32).to_bits().into(),
        _ => encode_half(value),
    }
}

fn encode_half(value: f64) -> u64 {
    // From here on, every number is infinite.
    let magnitude = value.abs().min(65536.0);
    let exponent = ((magnitude.to_bits() >> DOUBLE_FRACTION_BITS) as i32 - DOUBLE_BIAS).max(HALF_LEAST_EXPONENT);
    let units = (magnitude * power_of_two(HALF_FRACTION_BITS - exponent)).round_ties_even() as u64;
    // The leading one of a normal number is among the units, and carries into the exponent.
    let bits = (((exponent - HALF_LEAST_EXPONENT) as u64) << HALF_FRACTION_BITS) + units;
    let sign = if value.is_sign_negative() { HALF_SIGN } else { 0 };
    sign | bits.min(HALF_INFINITY)
}

/// A subnormal number becomes the zero of its sign.
pub fn flush(bits: u64, width: u32) -> u64 {
    let least_normal = match width {
        16 => power_of_two(HALF_LEAST_EXPONENT),
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    };
    if decode(bits, width).abs() < least_normal { bits & 1 << (width - 1) } else { bits }
}

pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + DOUBLE_BIAS) as u64) << DOUBLE_FRACTION_BITS)
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn halves_round_to_even() {
        assert!((0..0x1_0000).all(|bits| decode(bits, 16).is_nan() || encode(decode(bits, 16), 16) == bits));
        let values = [1.0, 2049.0, 2051.0, 65519.0, 65520.0, -1e-9];
        assert_eq!(values.map(|value| encode(value, 16)), [0x3c00, 0x6800, 0x6802, 0x7bff, 0x7c00, 0x8000]);
    }
}
