//! A formatter for GLSL. It reads the raw tokens of one file, and changes only the space between them.
//!
//! `pieces` splits the text. `structure` follows brackets and statements, and knows the indentation of a line.
//! `spacing` knows the space between two tokens on a line. `layout` puts these together.

mod layout;
mod pieces;
mod spacing;
mod structure;

use std::ops::Range;

/// One level of indentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indentation {
    /// This many spaces.
    Spaces(u8),
    /// A tab. Lines are still aligned with spaces.
    Tab,
}

/// Space in a text, and what the formatter puts in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Respacing {
    /// The bytes to replace.
    pub bytes: Range<usize>,
    /// Spaces, tabs and line ends.
    pub replacement: String,
}

impl Indentation {
    /// What a text uses in its first block, or else four spaces.
    pub fn of(text: &[u8]) -> Indentation {
        layout::first_indentation(text).unwrap_or(Indentation::Spaces(4))
    }
}

/// The changes that format a text, in order. The text may have any errors.
pub fn respacings(text: &[u8], indentation: Indentation) -> Vec<Respacing> {
    layout::respacings(text, indentation)
}

/// Formats a text, which may have any errors.
pub fn format(text: &[u8], indentation: Indentation) -> Vec<u8> {
    let mut formatted = Vec::with_capacity(text.len());
    let mut copied = 0;
    for Respacing { bytes, replacement } in respacings(text, indentation) {
        formatted.extend_from_slice(&text[copied..bytes.start]);
        formatted.extend_from_slice(replacement.as_bytes());
        copied = bytes.end;
    }
    formatted.extend_from_slice(&text[copied..]);
    formatted
}
