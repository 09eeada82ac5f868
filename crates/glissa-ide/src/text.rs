//! What the text before the cursor tells, without a compile.

use glissa_preprocess::{TokenKind, raw};

pub fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Splits off the word that a text ends in, which may be empty.
pub(crate) fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().rposition(|byte| !is_word_byte(byte)).map_or(0, |at| at + 1))
}

/// A call whose `)` has not come yet.
pub(crate) struct OpenCall<'a> {
    pub name: &'a [u8],
    /// Where the name is.
    pub start: usize,
    /// How many commas have followed the `(`.
    pub commas: u32,
}

/// The innermost call that is open at the end of a text.
pub(crate) fn open_call(text: &[u8]) -> Option<OpenCall<'_>> {
    let mut depth = 0;
    let mut commas = 0;
    for (at, byte) in text.iter().enumerate().rev() {
        match byte {
            b')' => depth += 1,
            b'(' if depth > 0 => depth -= 1,
            b'(' => match split_last_word(text[..at].trim_ascii_end()) {
                // A `(` without a name is only grouping. The commas inside it are not the call's.
                (_, []) => commas = 0,
                (before, name) => return Some(OpenCall { name, start: before.len(), commas }),
            },
            b',' if depth == 0 => commas += 1,
            b';' | b'{' | b'}' => break,
            _ => {}
        }
    }
    None
}

pub(crate) fn ends_in_comment(text: &[u8]) -> bool {
    let Some(last) = raw::tokens(text).last() else { return false };
    match last.kind {
        TokenKind::LineComment => last.end() == text.len(),
        TokenKind::BlockComment => !last.text["/*".len()..].ends_with(b"*/"),
        _ => false,
    }
}
