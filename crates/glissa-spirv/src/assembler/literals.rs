//! Numbers in assembly text, whose width and form come from a type.

use std::fmt;

use crate::Op;
use crate::floats::FloatFormat;

#[derive(Clone, Copy)]
pub enum NumberType {
    Unsigned(u32),
    Signed(u32),
    Float(u32, FloatFormat),
}

impl NumberType {
    pub const WORD: NumberType = NumberType::Unsigned(32);

    /// The type that an instruction declares, if literals of it can be written.
    pub fn declared_by(op: Op, operands: &[u32]) -> Option<NumberType> {
        match (op, operands) {
            (Op::TypeInt, &[width @ 1..=64, 0]) => Some(NumberType::Unsigned(width)),
            (Op::TypeInt, &[width @ 1..=64, _]) => Some(NumberType::Signed(width)),
            (Op::TypeFloat, &[width, ..]) => Some(NumberType::Float(width, FloatFormat::of(operands)?)),
            _ => None,
        }
    }

    /// The words of a literal, lowest first.
    pub fn words(self, text: &str) -> Option<impl Iterator<Item = u32> + use<>> {
        let (width, bits) = match self {
            NumberType::Float(width, format) => (width, format.parse(text)?),
            NumberType::Unsigned(width) => (width, integer(text).filter(|value| value >> width == 0)? as u64),
            NumberType::Signed(width) => {
                let value = integer(text)?;
                // The low `width` bits, with their sign extended.
                let extended = value << (128 - width) >> (128 - width);
                // In hexadecimal, the sign bit may be written as any other.
                let fits = extended == value || text.contains(['x', 'X']) && value >> width == 0;
                (width, fits.then_some(extended as u64)?)
            }
        };
        Some([bits as u32, (bits >> 32) as u32].into_iter().take(width.div_ceil(32) as usize))
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            NumberType::Unsigned(width) => write!(f, "an unsigned integer of {width} bits"),
            NumberType::Signed(width) => write!(f, "a signed integer of {width} bits"),
            NumberType::Float(width, _) => write!(f, "a finite float of {width} bits"),
        }
    }
}

/// Decimal, hexadecimal or octal, as in C.
pub(super) fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    // Rust would take a second sign.
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// A word whose type nothing says: an integer of either sign, or a float.
pub(super) fn untyped(text: &str) -> Option<u32> {
    match integer(text) {
        Some(_) => NumberType::WORD.words(text).or_else(|| NumberType::Signed(32).words(text))?.next(),
        None => float(text),
    }
}

pub(super) fn float(text: &str) -> Option<u32> {
    FloatFormat::of(&[32])?.parse(text).map(|bits| bits as u32)
}
