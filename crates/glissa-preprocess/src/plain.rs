//! A fast path for most of a shader. Names that are not macros, operators and simple numbers go straight from the file
//! to the parser.

use glissa_source::ExpansionId;

use crate::define::Meaning;
use crate::lexer::LONGEST_TOKEN;
use crate::literal::FLOAT_SUFFIX;
use crate::preprocessor::{MOST_TOKENS, Preprocessor};
use crate::{Literal, Token, TokenKind, scan};

/// This many digits are exact in an `f64`, and so is such a power of ten. Their quotient is then rounded correctly.
const MOST_DIGITS: usize = 15;

impl Preprocessor<'_> {
    /// Emits tokens, and stops before the first that needs the general path.
    #[inline(never)]
    pub(crate) fn emit_plain_tokens(&mut self) {
        let file = self.reader.text.clone();
        let start = self.reader.at;
        // Each token takes at least one byte, so stopping here keeps to the limit on tokens.
        let most = start + MOST_TOKENS.saturating_sub(self.tokens.len());
        let text = &file[..self.reader.next_backslash(start).min(self.reader.next_string).min(most)];
        let allows_suffix = self.allows(&FLOAT_SUFFIX);
        let mut at = start;
        let mut end = start;
        loop {
            while text.get(at).is_some_and(|&byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')) {
                at += 1;
            }
            let Some(rest @ &[first, second, ..]) = text.get(at..) else { break };
            let (kind, length, value) = if let Some(kind) = scan::single_operator(first, second) {
                (kind, 1, 0)
            } else if first.is_ascii_digit() {
                let Some((literal, length)) = plain_number(rest, allows_suffix) else { break };
                self.literals.push(literal);
                (TokenKind::Literal, length, self.literals.len() - 1)
            } else if scan::is_word(first) {
                let length = scan::word(rest);
                // A name that reaches the end of this slice may go on after a continuation.
                if length > LONGEST_TOKEN || length == rest.len() {
                    break;
                }
                let name = self.names.intern_prefix(rest, length);
                if self.meaning(name) != Meaning::Plain {
                    break;
                }
                (TokenKind::Identifier, length, name.index())
            } else {
                match scan::token(rest) {
                    (TokenKind::Hash | TokenKind::HashHash, _) => break,
                    (kind, length) if kind.is_punctuator() && length + 1 < rest.len() => (kind, length, 0),
                    _ => break,
                }
            };
            end = at + length;
            let position = self.sources.mark(at as u32, end as u32, ExpansionId::NONE).position();
            self.tokens.push(Token { kind, value: value as u32, position });
            at = end;
        }
        self.reader.at_line_start &= end == start;
        self.reader.at = end;
    }
}

/// The value and length of a number such as `12`, `0.5` or `0.5f`, if the text goes on after it.
#[inline]
fn plain_number(text: &[u8], allows_suffix: bool) -> Option<(Literal, usize)> {
    let mut value = 0u64;
    let mut length = 0;
    let mut scale = None;
    loop {
        if length > MOST_DIGITS {
            return None;
        }
        match *text.get(length)? {
            digit @ b'0'..=b'9' => {
                value = value * 10 + u64::from(digit - b'0');
                scale = scale.map(|scale: u64| scale * 10);
            }
            b'.' if scale.is_none() => scale = Some(1),
            _ => break,
        }
        length += 1;
    }
    let literal = match scale {
        Some(scale) => Literal::Float(value as f64 / scale as f64),
        // A leading 0 makes it octal.
        None if length > 1 && text[0] == b'0' => return None,
        None => Literal::Int(i32::try_from(value).ok()?),
    };
    length += usize::from(scale.is_some() && allows_suffix && text[length] == b'f');
    (!scan::is_word(*text.get(length)?)).then_some((literal, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_number_has_the_value_that_the_general_path_gives() {
        for text in ["0", "2147483647", "0.1", "1.", "007.5", "3.1415926535897", "0.0000000000001", "0.3f"] {
            let general = crate::literal::number(text).ok().map(|literal| (literal, text.len()));
            assert_eq!(plain_number(format!("{text};").as_bytes(), true), general, "{text}");
        }
    }

    #[test]
    fn any_other_number_is_left_to_it() {
        for text in
            ["010;", "2147483648;", "1u;", "1e3;", "1.0lf;", "1f;", "0x1;", "0.1234567890123456;", "1.5fe2m1;", "1"]
        {
            assert_eq!(plain_number(text.as_bytes(), true), None, "{text}");
        }
        assert_eq!(plain_number(b"1.0f;", false), None);
    }
}
