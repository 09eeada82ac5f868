//! Finds where a token ends. These functions see bytes alone: no state, no diagnostics.

use crate::TokenKind::{self, *};
use crate::literal::NARROW_SUFFIXES;

/// For each byte that alone is an operator: its kind, and whether a longer token can start with it.
static OPERATORS: [(Option<TokenKind>, bool); 256] = {
    let mut table = [(None, false); 256];
    let bytes = b"()[]{},;:?~.+-*/%=!<>&|^";
    let closed = b"()[]{},;:?~".len();
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = (Some(operator(&[bytes[index]]).0), index >= closed);
        index += 1;
    }
    table
};

#[inline(always)]
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'_')
}

/// The length of the name that `text` starts with. It tests 16 bytes at a time, to avoid a branch for each byte.
#[inline(always)]
pub fn word(text: &[u8]) -> usize {
    let mut length = 0;
    while let Some(&(mut others)) = text[length..].first_chunk::<16>() {
        for byte in &mut others {
            *byte = if is_word(*byte) { 0 } else { 0xff };
        }
        // The lowest set bit marks the first byte that is not part of the name.
        match u128::from_le_bytes(others) {
            0 => length += 16,
            others => return length + others.trailing_zeros() as usize / 8,
        }
    }
    run(text, length, is_word)
}

/// The operator that is `first` alone, if `second` cannot be part of it. It may miss one, but never gives `#`.
#[inline(always)]
pub fn single_operator(first: u8, second: u8) -> Option<TokenKind> {
    let (kind, is_open) = OPERATORS[usize::from(first)];
    let may_join = (second == first) | (second == b'=') | (second == b'*') | second.is_ascii_digit();
    if is_open & may_join { None } else { kind }
}

#[inline]
fn run(text: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    let mut at = from;
    while at < text.len() && accepts(text[at]) {
        at += 1;
    }
    at
}

/// The kind and length of the token that `text` starts with. For a comment, the length is that of its opening.
pub fn token(text: &[u8]) -> (TokenKind, usize) {
    match text {
        [] => (End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Identifier, word(text)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Number, number(text)),
        [b'"', ..] => (String, string(text)),
        [0x80..=0xff, ..] => (Stray, run(text, 1, |byte| byte >= 0x80)),
        _ => operator(text),
    }
}

const fn operator(text: &[u8]) -> (TokenKind, usize) {
    match text {
        [b'(', ..] => (LeftParen, 1),
        [b')', ..] => (RightParen, 1),
        [b'[', ..] => (LeftBracket, 1),
        [b']', ..] => (RightBracket, 1),
        [b'{', ..] => (LeftBrace, 1),
        [b'}', ..] => (RightBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b':', ..] => (Colon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        [b'+', b'+', ..] => (Increment, 2),
        [b'+', b'=', ..] => (PlusEqual, 2),
        [b'+', ..] => (Plus, 1),
        [b'-', b'-', ..] => (Decrement, 2),
        [b'-', b'=', ..] => (MinusEqual, 2),
        [b'-', ..] => (Minus, 1),
        [b'*', b'=', ..] => (StarEqual, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'/', ..] => (LineComment, 2),
        [b'/', b'*', ..] => (BlockComment, 2),
        [b'/', b'=', ..] => (SlashEqual, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b'=', ..] => (PercentEqual, 2),
        [b'%', ..] => (Percent, 1),
        [b'=', b'=', ..] => (EqualEqual, 2),
        [b'=', ..] => (Equal, 1),
        [b'!', b'=', ..] => (NotEqual, 2),
        [b'!', ..] => (Bang, 1),
        [b'<', b'<', b'=', ..] => (ShiftLeftEqual, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'<', ..] => (Less, 1),
        [b'>', b'>', b'=', ..] => (ShiftRightEqual, 3),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'>', ..] => (Greater, 1),
        [b'&', b'&', ..] => (AndAnd, 2),
        [b'&', b'=', ..] => (AmpersandEqual, 2),
        [b'&', ..] => (Ampersand, 1),
        [b'|', b'|', ..] => (OrOr, 2),
        [b'|', b'=', ..] => (BarEqual, 2),
        [b'|', ..] => (Bar, 1),
        [b'^', b'^', ..] => (XorXor, 2),
        [b'^', b'=', ..] => (CaretEqual, 2),
        [b'^', ..] => (Caret, 1),
        _ => (Stray, 1),
    }
}

fn number(text: &[u8]) -> usize {
    let optional = |at: usize, letters: &[u8]| at + usize::from(text.get(at).is_some_and(|b| letters.contains(b)));
    let integer_suffix = |at| optional(optional(at, b"uU"), b"lLsS");
    let digits = |at| run(text, at, |byte| byte.is_ascii_digit());
    if let [b'0', b'x' | b'X', ..] = text {
        return integer_suffix(run(text, 2, |byte| byte.is_ascii_hexdigit()));
    }
    let mut at = digits(0);
    // `5lf` is the 64-bit integer `5l` and a name, but `5f` and `5hf` are floats that lack their point.
    if !matches!(text[at..], [b'.' | b'e' | b'E' | b'f' | b'F', ..] | [b'h' | b'H', b'f' | b'F', ..]) {
        return integer_suffix(at);
    }
    if text[at] == b'.' {
        at = digits(at + 1);
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        at = digits(optional(at + 1, b"+-"));
    }
    match text[at..] {
        [b'l' | b'L' | b'h' | b'H', b'f' | b'F', ..] => at + 2,
        _ => match NARROW_SUFFIXES.iter().find(|row| text[at..].starts_with(row.0.as_bytes())) {
            Some(row) => at + row.0.len(),
            None => optional(at, b"fF"),
        },
    }
}

/// Stops before the line end or a continuation if there is no closing quote.
fn string(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n' | b'\r', ..] | [b'\\', b'\n' | b'\r', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// The length of the backslash and line end at `at`, or 0.
#[inline]
pub fn continuation(text: &[u8], at: usize) -> usize {
    match text.get(at..) {
        Some([b'\\', b'\r', b'\n', ..]) => 3,
        Some([b'\\', b'\n' | b'\r', ..]) => 2,
        _ => 0,
    }
}

/// The offset of the next line end, or of the end of the text.
pub fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |length| from + length)
}

/// The offset of the next line end that is not continued.
pub fn logical_line_end(text: &[u8], from: usize) -> usize {
    let mut end = line_end(text, from);
    while let length @ 1.. = continuation(text, end - 1) {
        end = line_end(text, end - 1 + length);
    }
    end
}

/// The offset after the `*/` that closes a comment whose content starts at `from`.
pub fn block_comment_end(text: &[u8], from: usize) -> Option<usize> {
    memchr::memchr_iter(b'*', &text[from..]).find_map(|star| {
        let mut at = from + star + 1;
        while let length @ 1.. = continuation(text, at) {
            at += length;
        }
        (text.get(at) == Some(&b'/')).then_some(at + 1)
    })
}

/// The offset of the next token, looking past line ends only if `across_lines`.
pub fn next_token(text: &[u8], mut at: usize, across_lines: bool) -> usize {
    loop {
        at = match text[at..] {
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => at + 1,
            [b'\n' | b'\r', ..] if across_lines => at + 1,
            [b'\\', b'\n' | b'\r', ..] => at + continuation(text, at),
            [b'/', b'/', ..] => logical_line_end(text, at),
            [b'/', b'*', ..] => block_comment_end(text, at + 2).unwrap_or(text.len()),
            _ => return at,
        }
    }
}

/// Where the content of a file starts, after any byte-order mark.
pub fn content_start(text: &[u8]) -> usize {
    if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
}
