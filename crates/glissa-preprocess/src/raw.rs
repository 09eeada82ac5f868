//! The tokens of one file as they are written: with comments, and before any directive or macro has an effect.
//!
//! Any bytes give tokens. A line continuation counts as space, so a token that one splits is two tokens here.

use crate::{TokenKind, scan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Code,
    /// The `#` that begins a directive.
    DirectiveStart,
    InDirective,
}

#[derive(Clone, Copy, Debug)]
pub struct RawToken<'a> {
    pub kind: TokenKind,
    pub role: Role,
    pub start: usize,
    pub text: &'a [u8],
}

impl RawToken<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }
}

pub struct RawTokens<'a> {
    text: &'a [u8],
    at: usize,
    /// Whether the line has had only comments so far.
    is_line_empty: bool,
    is_in_directive: bool,
}

pub fn tokens(text: &[u8]) -> RawTokens<'_> {
    RawTokens { text, at: scan::content_start(text), is_line_empty: true, is_in_directive: false }
}

/// The tokens without the comments.
pub fn words(text: &[u8]) -> impl Iterator<Item = RawToken<'_>> {
    tokens(text).filter(|token| !token.is_comment())
}

/// Splits tokens into the directives, each from its `#`, and the runs of code between them.
pub fn runs<'a, 't>(tokens: &'a [RawToken<'t>]) -> impl Iterator<Item = &'a [RawToken<'t>]> {
    tokens.chunk_by(|before, token| match token.role {
        Role::Code => before.role == Role::Code,
        Role::DirectiveStart => false,
        Role::InDirective => true,
    })
}

/// The word after the `#` of a run that is a directive.
pub fn directive_name<'t>(run: &[RawToken<'t>]) -> Option<&'t [u8]> {
    let (hash, rest) = run.split_first()?;
    let name = rest.iter().find(|token| !token.is_comment()).map_or(&[][..], |token| token.text);
    (hash.role == Role::DirectiveStart).then_some(name)
}

impl RawTokens<'_> {
    fn skip_space(&mut self) {
        loop {
            self.at += match self.text[self.at..] {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
                [b'\\', b'\n' | b'\r', ..] => scan::continuation(self.text, self.at),
                [b'\n' | b'\r', ..] => {
                    self.is_line_empty = true;
                    self.is_in_directive = false;
                    1
                }
                _ => return,
            };
        }
    }
}

impl<'a> Iterator for RawTokens<'a> {
    type Item = RawToken<'a>;

    fn next(&mut self) -> Option<RawToken<'a>> {
        self.skip_space();
        let start = self.at;
        let (kind, length) = scan::token(&self.text[start..]);
        self.at = match kind {
            TokenKind::End => return None,
            TokenKind::LineComment => scan::logical_line_end(self.text, start),
            TokenKind::BlockComment => scan::block_comment_end(self.text, start + length).unwrap_or(self.text.len()),
            _ => start + length,
        };
        let role = if self.is_in_directive {
            Role::InDirective
        } else if kind == TokenKind::Hash && self.is_line_empty {
            Role::DirectiveStart
        } else {
            Role::Code
        };
        let token = RawToken { kind, role, start, text: &self.text[start..self.at] };
        self.is_in_directive = role != Role::Code;
        self.is_line_empty &= token.is_comment();
        Some(token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directive_runs_to_the_first_line_end_outside_comments_and_continuations() {
        let text = b"\xef\xbb\xbfa # b\r\n/**/ # define X /*\n*/ 1 \\\n 2\n#\nc // d\\\ne\nf";
        let all: Vec<_> = tokens(text).collect();
        let spell =
            |run: &[RawToken]| run.iter().map(|it| it.text.escape_ascii().to_string()).collect::<Vec<_>>().join(" ");
        let expected = ["a # b /**/", "# define X /*\\n*/ 1 2", "#", "c // d\\\\\\ne f"];
        assert_eq!(runs(&all).map(spell).collect::<Vec<_>>(), expected);
    }
}
