//! The parts of a text that the formatter never looks into: tokens, comments and whole directives.

use glissa_preprocess::TokenKind;
use glissa_preprocess::raw::{self, RawToken};

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// That of the first token.
    pub kind: TokenKind,
    /// The word after the `#`, if this is a directive.
    pub directive: Option<&'a [u8]>,
    pub text: &'a [u8],
    pub start: usize,
    /// The space before it.
    pub gap: &'a [u8],
}

pub fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Piece<'_> {
    pub fn is_comment(&self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }

    pub fn is_code(&self) -> bool {
        self.directive.is_none() && !self.is_comment()
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Number | TokenKind::String)
    }

    /// Whether it is no part of GLSL, as the `$` of a template is. What the space around it means is not known.
    pub fn is_foreign(&self) -> bool {
        let is_open_string = self.kind == TokenKind::String && !self.text[1..].ends_with(b"\"");
        self.is_code() && matches!(self.kind, TokenKind::Stray | TokenKind::Hash | TokenKind::HashHash)
            || is_open_string
    }

    pub fn follows_line_end(&self) -> bool {
        self.kind == TokenKind::End || self.gap.iter().any(is_line_end)
    }

    pub fn line_ends_before(&self) -> usize {
        let pairs = self.gap.windows(2).filter(|pair| pair == b"\r\n").count();
        self.gap.iter().filter(|byte| is_line_end(byte)).count() - pairs
    }

    /// The part of the gap that is on the piece's own line.
    pub fn indentation(&self) -> &[u8] {
        self.gap.rsplit(is_line_end).next().unwrap_or_default()
    }
}

/// The last piece is empty, and of the kind `End`.
pub fn split(text: &[u8]) -> Vec<Piece<'_>> {
    let tokens: Vec<RawToken> = raw::tokens(text).collect();
    let mut pieces = Vec::with_capacity(tokens.len() + 1);
    let mut previous_end = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let mut add = |kind, directive, start, end| {
        pieces.push(Piece { kind, directive, text: &text[start..end], start, gap: &text[previous_end..start] });
        previous_end = end;
    };
    for run in raw::runs(&tokens) {
        match (raw::directive_name(run), run) {
            (Some(name), [first, .., last] | [first @ last]) => {
                add(first.kind, Some(name), first.start, visible_end(last))
            }
            _ => {
                for token in run {
                    add(token.kind, None, token.start, visible_end(token));
                }
            }
        }
    }
    add(TokenKind::End, None, text.len(), text.len());
    pieces
}

/// The space at the end of a `//` comment goes, unless that would let a backslash continue the comment.
fn visible_end(token: &RawToken) -> usize {
    let visible = token.text.trim_ascii_end();
    if token.kind == TokenKind::LineComment && !visible.ends_with(b"\\") {
        token.start + visible.len()
    } else {
        token.end()
    }
}
