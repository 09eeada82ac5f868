//! Floats of 16, 32 and 64 bits as `f64`. That is wide enough to round their sums, products, quotients and roots once.

const HALF_INFINITY: u64 = 0x7c00;

pub fn decode(bits: u64, width: u32) -> f64 {
    match width {
        64 => f64::from_bits(bits),
        32 => f32::from_bits(bits as u32).into(),
        _ => {
            let exponent = (bits >> 10 & 31) as i32;
            let fraction = (bits & 1023) as f64;
            let magnitude = match exponent {
                0 => fraction * power_of_two(-24),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                _ => (fraction + 1024.0) * power_of_two(exponent - 25),
            };
            if bits & 0x8000 != 0 { -magnitude } else { magnitude }
        }
    }
}

/// Rounds to the nearest, and to even.
pub fn encode(value: f64, width: u32) -> u64 {
    match width {
        64 if value.is_nan() => 0x7ff8 << 48,
        32 if value.is_nan() => 0x7fc0 << 16,
        _ if value.is_nan() => 0x7e00,
        64 => value.to_bits(),
        32 => (value as f32).to_bits().into(),
        _ => {
            let magnitude = value.abs().min(65536.0);
            let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
            let units = (magnitude * power_of_two(10 - exponent)).round_ties_even() as u64;
            u64::from(value.is_sign_negative()) << 15 | ((((exponent + 14) as u64) << 10) + units).min(HALF_INFINITY)
        }
    }
}

/// A subnormal number becomes the zero of its sign.
pub fn flush(bits: u64, width: u32) -> u64 {
    let least_normal = power_of_two(match width {
        16 => -14,
        32 => -126,
        _ => -1022,
    });
    if decode(bits, width).abs() < least_normal { bits & 1 << (width - 1) } else { bits }
}

pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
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
