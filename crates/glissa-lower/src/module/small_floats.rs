//! Encodes the floats of 16 bits and fewer. Constants are rounded towards zero.

use glissa_language::Scalar;

/// What the largest exponent stands for.
#[derive(PartialEq)]
enum Top {
    InfinityAndNan,
    /// Numbers, except with all bits of the fraction set.
    OneNan,
    Numbers,
}

pub fn encode(scalar: Scalar, value: f32) -> u32 {
    match scalar {
        Scalar::F16 => narrow(value, 5, 10, Top::InfinityAndNan),
        Scalar::E5M2 => narrow(value, 5, 2, Top::InfinityAndNan),
        Scalar::E4M3 => narrow(value, 4, 3, Top::OneNan),
        Scalar::E2M1 => narrow(value, 2, 1, Top::Numbers),
        Scalar::E2M3 => narrow(value, 2, 3, Top::Numbers),
        Scalar::E3M2 => narrow(value, 3, 2, Top::Numbers),
        Scalar::BF16 => value.to_bits() >> 16,
        Scalar::UE8M0 if value < 0.0 => 0,
        Scalar::UE8M0 => value.to_bits() >> 23 & 0xff,
        Scalar::MxInt8 => u32::from((value * 64.0).clamp(-127.0, 127.0) as i8 as u8),
        _ => value.to_bits(),
    }
}

fn narrow(value: f32, exponent_bits: u32, fraction_bits: u32, top: Top) -> u32 {
    let sign = u32::from(value.is_sign_negative()) << (exponent_bits + fraction_bits);
    let all_ones = (1 << (exponent_bits + fraction_bits)) - 1;
    let infinity = all_ones >> fraction_bits << fraction_bits;
    // An `f32` has 23 bits of fraction and an exponent bias of 127. Move the exponent to the narrow format's bias.
    let fraction = value.to_bits() & 0x7f_ffff;
    let exponent = (value.to_bits() >> 23 & 0xff) as i32 - 127 + (1 << (exponent_bits - 1)) - 1;
    let magnitude = match exponent {
        1.. => (exponent as u32) << fraction_bits | fraction >> (23 - fraction_bits),
        // The result is subnormal, so the implicit leading 1 is shifted into the fraction.
        _ => (fraction | 1 << 23).checked_shr((24 - fraction_bits as i32 - exponent) as u32).unwrap_or(0),
    };
    sign | match top {
        // A NaN keeps at least one bit of its fraction, or it would turn into infinity.
        Top::InfinityAndNan if value.is_nan() => infinity | (fraction >> (23 - fraction_bits)).max(1),
        Top::InfinityAndNan => magnitude.min(infinity),
        Top::OneNan | Top::Numbers => magnitude.min(all_ones),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_cut_towards_zero() {
        let halves = [0.0, -2.0, 0.1, 65504.0, 1e9, 6e-8].map(|value| encode(Scalar::F16, value));
        assert_eq!(halves, [0, 0xc000, 0x2e66, 0x7bff, 0x7c00, 1]);
    }

    #[test]
    fn formats_without_infinity_saturate() {
        assert_eq!([0.5, 6.0, 100.0].map(|value| encode(Scalar::E2M1, value)), [1, 7, 7]);
    }
}
