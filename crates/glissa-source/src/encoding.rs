//! Which bytes can be read as text: UTF-8, or any encoding that agrees with it on ASCII.

use crate::{Code, Diagnostic, Span};

/// The most bytes of one file.
pub const LARGEST_FILE: usize = 1 << 28;

/// Whether a text has a byte-order mark of UTF-16, or starts as ASCII does in that encoding.
fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..])
}

/// The error for a file that cannot be read at all. It has no span yet.
pub fn refusal_of_text(text: &[u8]) -> Option<Diagnostic> {
    if is_utf16(text) {
        Some(Diagnostic::new(Code::Encoding, Span::NONE, "this file is encoded as UTF-16").help("save it as UTF-8"))
    } else if text.len() > LARGEST_FILE {
        let message = format!("a file may have at most {} MiB", LARGEST_FILE >> 20);
        Some(Diagnostic::new(Code::LimitExceeded, Span::NONE, message))
    } else {
        None
    }
}
