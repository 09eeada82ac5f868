//! The floating-point formats of SPIR-V, and their literals in assembly text.

use crate::FPEncoding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatFormat {
    /// A sign, an exponent and a fraction. `largest` is the bits of the largest finite number.
    Binary { exponent_bits: u32, fraction_bits: u32, largest: u64 },
    /// Eight bits of exponent, and nothing else.
    PowerOfTwo,
    /// A signed byte, in sixty-fourths.
    Fixed,
}

/// The bias of the exponent that is all of a `PowerOfTwo`.
const POWER_BIAS: i64 = 127;
/// The bits of a `Fixed` that lie after its point.
const FIXED_FRACTION_BITS: i64 = 6;
const DOUBLE_FRACTION_BITS: u32 = 52;

fn bias(exponent_bits: u32) -> i64 {
    (1 << (exponent_bits - 1)) - 1
}

/// `mantissa` × 2^`exponent`.
struct Magnitude {
    mantissa: u64,
    exponent: i64,
}

impl FloatFormat {
    /// From the operands of an `OpTypeFloat`.
    pub fn of(operands: &[u32]) -> Option<FloatFormat> {
        let (exponent_bits, fraction_bits, largest) = match *operands {
            [64] => (11, 52, f64::MAX.to_bits()),
            [32] => (8, 23, f32::MAX.to_bits().into()),
            [16] => (5, 10, 0x7bff),
            [16, FPEncoding::BFloat16KHR] => (8, 7, 0x7f7f),
            [8, FPEncoding::Float8E4M3EXT] => (4, 3, 0x7e),
            [8, FPEncoding::Float8E5M2EXT] => (5, 2, 0x7b),
            [6, FPEncoding::Float6E2M3EXT] => (2, 3, 0x1f),
            [6, FPEncoding::Float6E3M2EXT] => (3, 2, 0x1f),
            [4, FPEncoding::Float4E2M1EXT] => (2, 1, 0x7),
            [8, FPEncoding::Float8UnsignedE8M0EXT] => return Some(FloatFormat::PowerOfTwo),
            [8, FPEncoding::MXInt8EXT] => return Some(FloatFormat::Fixed),
            _ => return None,
        };
        Some(FloatFormat::Binary { exponent_bits, fraction_bits, largest })
    }

    /// As C's `%a`, with subnormal numbers normalized. Infinity and NaN have the exponent after the largest.
    pub fn hexadecimal(self, bits: u64) -> String {
        let (exponent_bits, fraction_bits) = match self {
            FloatFormat::Binary { exponent_bits, fraction_bits, .. } => (exponent_bits, fraction_bits),
            FloatFormat::PowerOfTwo => return format!("0x1p{:+}", i64::from(bits as u8) - POWER_BIAS),
            FloatFormat::Fixed => return (f32::from(bits as i8) / (1 << FIXED_FRACTION_BITS) as f32).to_string(),
        };
        let sign = if bits >> (exponent_bits + fraction_bits) & 1 != 0 { "-" } else { "" };
        let mut exponent = (bits >> fraction_bits & ((1 << exponent_bits) - 1)) as i64;
        // The fraction goes to the top of the word, so that its hexadecimal digits start at the point.
        let mut fraction = bits << (64 - fraction_bits);
        if exponent == 0 {
            if fraction == 0 {
                return format!("{sign}0x0p+0");
            }
            // The first one of a subnormal number moves before the point.
            exponent = -i64::from(fraction.leading_zeros());
            fraction = fraction << fraction.leading_zeros() << 1;
        }
        let digits = format!(".{fraction:016x}");
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        format!("{sign}0x1{digits}p{:+}", exponent - bias(exponent_bits))
    }

    /// The bits of a decimal or hexadecimal literal. As in `spirv-as`, a decimal is rounded to 64 bits or else to
    /// 32, and what still does not fit is cut off.
    pub fn parse(self, text: &str) -> Option<u64> {
        let is_negative = text.starts_with('-');
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        let hexadecimal = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"));
        let magnitude = match hexadecimal {
            Some(digits) => Magnitude::hexadecimal(digits)?,
            // Rust would take `inf`, `nan` and a second sign.
            None if !digits.starts_with(|first: char| first == '.' || first.is_ascii_digit()) => return None,
            None if matches!(self, FloatFormat::Binary { fraction_bits: DOUBLE_FRACTION_BITS, .. }) => {
                Magnitude::of(digits.parse().ok()?)?
            }
            None => Magnitude::of(digits.parse::<f32>().ok()?.into())?,
        };
        match self {
            FloatFormat::Binary { exponent_bits, fraction_bits, largest } => {
                let sign = 1 << (exponent_bits + fraction_bits);
                let bits = magnitude.encode(exponent_bits, fraction_bits)?;
                // Only hexadecimal can spell an infinity or a NaN.
                if bits > largest && hexadecimal.is_none() {
                    return None;
                }
                Some(if is_negative { bits | sign } else { bits })
            }
            FloatFormat::PowerOfTwo if is_negative || !magnitude.mantissa.is_power_of_two() => None,
            FloatFormat::PowerOfTwo => u8::try_from(magnitude.order() + POWER_BIAS).ok().map(u64::from),
            // Its range is from -2 to just under 2.
            FloatFormat::Fixed if magnitude.order() > 1 => None,
            FloatFormat::Fixed => {
                let units = magnitude.in_units(-FIXED_FRACTION_BITS) as i16;
                i8::try_from(if is_negative { -units } else { units }).ok().map(|byte| u64::from(byte as u8))
            }
        }
    }
}

impl Magnitude {
    fn of(value: f64) -> Option<Magnitude> {
        if !value.is_finite() {
            return None;
        }
        let biased = (value.to_bits() >> DOUBLE_FRACTION_BITS) as i64;
        let fraction = value.to_bits() & ((1 << DOUBLE_FRACTION_BITS) - 1);
        // A subnormal number has no leading one, and has the exponent of the least normal one.
        let mantissa = fraction | u64::from(biased != 0) << DOUBLE_FRACTION_BITS;
        let exponent = biased.max(1) - i64::from(f64::MAX_EXP - 1) - i64::from(DOUBLE_FRACTION_BITS);
        Some(Magnitude { mantissa, exponent })
    }

    /// What follows `0x` in `0x1.8p+3`.
    fn hexadecimal(text: &str) -> Option<Magnitude> {
        let (digits, exponent) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let mut mantissa = 0u64;
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = u64::from(digit.to_digit(16)?);
            // The digits that do not fit are cut off.
            if mantissa.leading_zeros() >= 4 {
                mantissa = mantissa << 4 | digit;
            } else {
                exponent += 4;
            }
        }
        (whole.len() + fraction.len() > 0).then_some(Magnitude { mantissa, exponent })
    }

    /// The exponent of the highest bit. That of zero is less than any other.
    fn order(&self) -> i64 {
        self.mantissa.checked_ilog2().map_or(i32::MIN.into(), |top| self.exponent + i64::from(top))
    }

    /// How many whole times 2^`unit` goes into it. That must fit in 64 bits.
    fn in_units(&self, unit: i64) -> u64 {
        let distance = (self.exponent - unit).unsigned_abs().min(64) as u32;
        if self.exponent < unit { self.mantissa.unbounded_shr(distance) } else { self.mantissa.unbounded_shl(distance) }
    }

    /// The bits without a sign. `None` if the exponent is too great even for an infinity.
    fn encode(&self, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
        let bias = bias(exponent_bits);
        let order = self.order().max(1 - bias);
        if order > bias + 1 {
            return None;
        }
        // The exponent is one too low, since the leading one of a normal number carries into it.
        let exponent = (order + bias - 1) as u64;
        Some((exponent << fraction_bits) + self.in_units(order - i64::from(fraction_bits)))
    }
}
