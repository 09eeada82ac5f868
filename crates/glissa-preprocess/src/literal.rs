//! The values of numbers and strings, and which versions and extensions have each suffix.

use glissa_language::Extension::{self, *};
use glissa_language::Scalar;
use glissa_source::{Code, Name, Span};

use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;
use crate::{Gate, TokenKind};

/// A floating-point literal keeps all the precision of its digits, whatever its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Int16(i16),
    Uint16(u16),
    Int64(i64),
    Uint64(u64),
    Float(f64),
    Float16(f64),
    Double(f64),
    /// A float of 8 bits or fewer, as `1.5fe2m1`.
    Narrow(Scalar, f64),
    /// With its escapes resolved.
    String(Name),
}

pub(crate) const NARROW_SUFFIXES: [(&str, Scalar, Extension); 5] = [
    ("fe2m1", Scalar::E2M1, EXT_float_e2m1),
    ("fe2m3", Scalar::E2M3, EXT_float_e2m3),
    ("fe3m2", Scalar::E3M2, EXT_float_e3m2),
    ("fue8m0", Scalar::UE8M0, EXT_float_ue8m0),
    ("fmxint8", Scalar::MxInt8, EXT_float_mxint8),
];

const STRINGS: Gate = Gate::extensions(&[EXT_debug_printf, EXT_spirv_intrinsics, EXT_abort]);
pub(crate) const FLOAT_SUFFIX: Gate = Gate::new(120, 300, &[]);
const UNSIGNED: Gate = Gate::new(130, 300, &[]);
const DOUBLE: Gate = Gate::desktop(400, &[ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit]);
const FLOAT16: Gate = Gate::extensions(&[
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types,
    AMD_gpu_shader_half_float,
]);
const INT16: Gate = Gate::extensions(&[
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types,
    AMD_gpu_shader_int16,
]);
const INT64: Gate = Gate::extensions(&[
    EXT_shader_explicit_arithmetic_types_int64,
    EXT_shader_explicit_arithmetic_types,
    ARB_gpu_shader_int64,
    NV_gpu_shader5,
]);

pub fn number(text: &str) -> Result<Literal, &'static str> {
    if let [b'0', b'x' | b'X', ..] = text.as_bytes() {
        let digits = text[2..].trim_end_matches(['u', 'U', 'l', 'L', 's', 'S']);
        return integer(digits, 16, &text[2 + digits.len()..]);
    }
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    if !matches!(rest.as_bytes().first(), Some(b'.' | b'e' | b'E' | b'f' | b'F' | b'h' | b'H')) {
        return integer(digits, if digits.starts_with('0') { 8 } else { 10 }, rest);
    }
    let float = |digits: &str| digits.parse().map_err(|_| "this exponent has no digits");
    if let Some(&(suffix, scalar, _)) = NARROW_SUFFIXES.iter().find(|row| text.ends_with(row.0)) {
        return Ok(Literal::Narrow(scalar, float(&text[..text.len() - suffix.len()])?));
    }
    let (suffix, kind): (usize, fn(f64) -> Literal) = match text.as_bytes() {
        [.., b'l' | b'L', b'f' | b'F'] => (2, Literal::Double),
        [.., b'h' | b'H', b'f' | b'F'] => (2, Literal::Float16),
        [.., b'f' | b'F'] => (1, Literal::Float),
        _ => (0, Literal::Float),
    };
    float(&text[..text.len() - suffix]).map(kind)
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Literal, &'static str> {
    use std::num::IntErrorKind;
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        IntErrorKind::Empty => "this hexadecimal number has no digits",
        IntErrorKind::InvalidDigit => "a number that starts with 0 is octal, and cannot have the digit 8 or 9",
        _ => "this number does not fit in 64 bits",
    })?;
    let narrow = u32::try_from(value).map_err(|_| "this number does not fit in 32 bits");
    let short = u16::try_from(value).map_err(|_| "this number does not fit in 16 bits");
    Ok(match suffix.as_bytes() {
        [] => Literal::Int(narrow? as i32),
        [b'l' | b'L'] => Literal::Int64(value as i64),
        [b's' | b'S'] => Literal::Int16(short? as i16),
        [_] => Literal::Uint(narrow?),
        [_, b'l' | b'L'] => Literal::Uint64(value),
        _ => Literal::Uint16(short?),
    })
}

fn unescape(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut value = Vec::with_capacity(text.len());
    let numeric = |text: &[u8], radix, most| {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u32, 0), |(sum, count), digit| (sum.wrapping_mul(radix).wrapping_add(digit), count + 1))
    };
    loop {
        let (byte, length) = match *text {
            [] => return Some(value),
            [b'\\', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let (byte, count) = numeric(&text[2..], 16, usize::MAX);
                (byte as u8, 2 + count)
            }
            [b'\\', b'0'..=b'7', ..] => {
                let (byte, count) = numeric(&text[1..], 8, 3);
                (byte as u8, 1 + count)
            }
            [b'\\', letter, ..] => {
                let index = b"'\"?\\abfnrtv".iter().position(|&each| each == letter)?;
                (b"'\"?\\\x07\x08\x0c\n\r\t\x0b"[index], 2)
            }
            [byte, ..] => (byte, 1),
        };
        value.push(byte);
        text = &text[length..];
    }
}

impl Preprocessor<'_> {
    /// The value of a token that reaches the parser. A string that is not allowed gives nothing.
    pub(crate) fn literal(&mut self, lexeme: Lexeme, span: Span) -> Option<Literal> {
        match lexeme.kind {
            TokenKind::String => self.string(lexeme.name, span),
            _ => {
                let literal = number(self.names.text(lexeme.name)).unwrap_or_else(|problem| {
                    self.error(span, Code::BadLiteral, problem);
                    Literal::Int(1)
                });
                match literal {
                    Literal::Int(_) | Literal::Float(_) => {}
                    Literal::Uint(_) if self.text.is_none() => self.require(&UNSIGNED, span, "the suffix `u`"),
                    _ => self.require_width(literal, span),
                }
                Some(literal)
            }
        }
    }

    fn require_width(&mut self, literal: Literal, span: Span) {
        match literal {
            Literal::Float16(_)
                if self.text.is_some() && self.extension_state().on.contains(EXT_shader_16bit_storage) => {}
            Literal::Float16(_) => self.require(&FLOAT16, span, "the suffix `hf`"),
            _ if self.text.is_some() => {}
            Literal::Narrow(scalar, _) => {
                for &(suffix, _, extension) in NARROW_SUFFIXES.iter().filter(|row| row.1 == scalar) {
                    self.require(&Gate::extensions(&[extension]), span, &format!("the suffix `{suffix}`"));
                }
            }
            Literal::Double(_) => self.require(&DOUBLE, span, "the suffix `lf`"),
            Literal::Int16(_) | Literal::Uint16(_) => self.require(&INT16, span, "the suffix `s`"),
            Literal::Int64(_) | Literal::Uint64(_) => {
                let gate =
                    if self.environment.desktop_at_least(400) { INT64 } else { Gate::desktop(400, &[NV_gpu_shader5]) };
                self.require(&gate, span, "the suffix `l`")
            }
            _ => {}
        }
    }

    fn string(&mut self, raw: Name, span: Span) -> Option<Literal> {
        // As in glslang, a string inside an `#if` needs no extension.
        if self.conditionals.is_empty() {
            self.require(&STRINGS, span, "a string");
            if !self.allows(&STRINGS) {
                return None;
            }
        }
        let Some(value) = unescape(self.names.text(raw).as_bytes()) else {
            self.error(span, Code::BadLiteral, "this string has an unknown escape sequence");
            return Some(Literal::String(raw));
        };
        Some(Literal::String(self.names.intern_bytes(&value)))
    }

    /// Checks the suffix `f` where a number is written, even in an unused macro. As in glslang, not inside an `#if`.
    pub(crate) fn check_written_suffix(&mut self, number: Name, start: usize) {
        let text = self.names.text(number);
        if !text.ends_with(['f', 'F']) || text.contains(['x', 'X']) || !self.conditionals.is_empty() {
            return;
        }
        // Desktop drivers take `1.0f` in every version.
        let is_overlooked = || !self.environment.is_es() && (self.options.relaxed_errors || self.is_legacy());
        if !text.contains(['.', 'e', 'E']) {
            self.error_from(start, Code::BadLiteral, "a floating-point number needs a point or an exponent");
        } else if !self.allows(&FLOAT_SUFFIX) && !is_overlooked() {
            let span = self.mark(start, self.reader.at);
            self.require(&FLOAT_SUFFIX, span, "the suffix `f`");
        }
    }
}
