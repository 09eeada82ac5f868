//! Reads the tokens of the current file: white space, comments and line continuations end here.

use std::cell::OnceCell;
use std::sync::Arc;

use glissa_language::Extension;
use glissa_source::{Code, Name, Segment};

use crate::cache::Outline;
use crate::preprocessor::Preprocessor;
use crate::token::{Lexeme, Origin};
use crate::{Gate, TokenKind, scan};

pub const LONGEST_TOKEN: usize = 1024;
pub const CONTINUATION: Gate = Gate::new(420, 300, &[Extension::ARB_shading_language_420pack]);

/// A file being read.
pub struct Reader {
    pub text: Arc<[u8]>,
    /// The offset after the last token read.
    pub at: usize,
    pub at_line_start: bool,
    pub segment: Segment,
    /// The offset of a backslash, or of the end. No other lies between `at` and it, unless `at` has passed it.
    backslash: usize,
    /// The offset at which another source string starts. It is past the end if none does.
    pub next_string: usize,
    /// What the cache has of the file. It is looked up at the first group that is skipped.
    pub outline: OnceCell<Option<Arc<Outline>>>,
}

impl Reader {
    pub fn new(text: Arc<[u8]>, segment: Segment) -> Reader {
        Reader {
            at: scan::content_start(&text),
            text,
            at_line_start: true,
            segment,
            backslash: 0,
            next_string: usize::MAX,
            outline: OnceCell::new(),
        }
    }

    /// The offset of the first backslash from `at` on, or the end of the text. `at` never goes back.
    #[inline]
    pub fn next_backslash(&mut self, at: usize) -> usize {
        if self.backslash <= at {
            self.backslash = memchr::memchr(b'\\', &self.text[at..]).map_or(self.text.len(), |length| at + length);
        }
        self.backslash
    }
}

impl Preprocessor<'_> {
    fn has_continuations(&self) -> bool {
        // Desktop drivers take them in every version.
        let is_overlooked = self.options.reading == crate::Reading::AlwaysDriver && !self.environment.is_es();
        is_overlooked || self.allows(&CONTINUATION)
    }

    /// The next token of the file. Within a directive, the line end is a token, and stays unread.
    pub(crate) fn lex(&mut self) -> Lexeme {
        let from = self.reader.at;
        loop {
            let text = &*self.reader.text;
            let mut start = self.reader.at;
            loop {
                match text.get(start) {
                    Some(b' ' | b'\t' | 0x0b | 0x0c) => {}
                    Some(b'\n' | b'\r') if self.in_directive => {
                        self.reader.at = start;
                        return self.lexeme(TokenKind::Newline, Name::EMPTY, start, from);
                    }
                    Some(b'\n' | b'\r') => self.reader.at_line_start = true,
                    _ => break,
                }
                start += 1;
            }
            if start >= self.reader.next_string {
                self.enter_next_string();
                continue;
            }
            let (kind, length) = scan::token(&text[start..]);
            let end = start + length;
            self.reader.at = end;
            // A token may look one byte past its end, as `1.0l` does for an `f`.
            let near_backslash = text.get(end) == Some(&b'\\') || text.get(end + 1) == Some(&b'\\');
            // Common tokens get their name here. `None` sends the others to the slower `lex_unusual`.
            let name = match kind {
                _ if near_backslash || length > LONGEST_TOKEN => None,
                TokenKind::Identifier => Some(self.names.intern_bytes(&text[start..end])),
                TokenKind::Number if length == 1 || text[end - 1].is_ascii_digit() => {
                    Some(self.names.intern_bytes(&text[start..end]))
                }
                TokenKind::Number
                | TokenKind::String
                | TokenKind::Stray
                | TokenKind::LineComment
                | TokenKind::BlockComment => None,
                _ => Some(Name::EMPTY),
            };
            if let Some((kind, name)) = name.map(|name| (kind, name)).or_else(|| self.lex_unusual(start)) {
                let lexeme = self.lexeme(kind, name, start, from);
                self.reader.at_line_start = false;
                return lexeme;
            }
        }
    }

    #[inline(always)]
    fn lexeme(&self, kind: TokenKind, name: Name, start: usize, from: usize) -> Lexeme {
        let origin = if self.reader.at_line_start { Origin::StartOfLine } else { Origin::WithinLine };
        Lexeme { kind, after_space: start > from, origin, frozen: false, name, start: start as u32 }
    }

    /// Reads a token that the fast path in `lex` does not handle. The result is `None` for a comment or a continuation.
    #[inline(never)]
    fn lex_unusual(&mut self, start: usize) -> Option<(TokenKind, Name)> {
        let text = self.reader.text.clone();
        if let length @ 1.. = scan::continuation(&text, start) {
            self.check_continuation(start);
            self.reader.at = start + length;
            return None;
        }
        let (mut kind, length) = scan::token(&text[start..]);
        let mut spelling = &text[start..start + length];
        let joined;
        let is_comment = matches!(kind, TokenKind::LineComment | TokenKind::BlockComment);
        if !is_comment && (0..2).any(|past| scan::continuation(&text, start + length + past) > 0) {
            (kind, joined) = self.join_lines(&text, start);
            spelling = &joined;
        }
        match kind {
            TokenKind::LineComment => self.skip_line_comment(),
            TokenKind::BlockComment => self.skip_block_comment(start),
            TokenKind::Identifier | TokenKind::Number | TokenKind::String | TokenKind::Stray => {
                return Some((kind, self.intern_spelling(kind, spelling, start)));
            }
            _ => return Some((kind, Name::EMPTY)),
        }
        None
    }

    fn intern_spelling(&mut self, kind: TokenKind, mut spelling: &[u8], start: usize) -> Name {
        if kind == TokenKind::String {
            match spelling {
                [_, content @ .., b'"'] => spelling = content,
                _ => {
                    spelling = &spelling[1..];
                    self.error_from(start, Code::UnterminatedString, "this string has no closing quote on its line");
                }
            }
        }
        if spelling.len() > LONGEST_TOKEN && kind != TokenKind::Stray {
            self.error_from(start, Code::TokenTooLong, format!("a token may have at most {LONGEST_TOKEN} characters"));
            spelling = &spelling[..LONGEST_TOKEN];
        }
        let name = self.names.intern_bytes(spelling);
        if kind == TokenKind::Number {
            self.check_written_suffix(name, start);
        }
        name
    }

    /// Reads the token at `start` as if the continuations near it were not there.
    fn join_lines(&mut self, text: &[u8], start: usize) -> (TokenKind, Vec<u8>) {
        let mut joined = Vec::new();
        let mut ends = Vec::new();
        let mut at = start;
        let mut window = 8;
        // The token's length is not known yet. Join a window of bytes, and double it until the token ends well inside.
        let (kind, length) = loop {
            while joined.len() < window && at < text.len() {
                match scan::continuation(text, at) {
                    0 => {
                        joined.push(text[at]);
                        at += 1;
                        ends.push(at);
                    }
                    length => at += length,
                }
            }
            let (kind, length) = scan::token(&joined);
            if length + 2 < window {
                break (kind, length);
            }
            window *= 2;
        };
        self.reader.at = ends[length - 1];
        self.check_continuations(start);
        joined.truncate(length);
        (kind, joined)
    }

    /// Checks each continuation between `from` and the reader.
    fn check_continuations(&mut self, from: usize) {
        if !self.has_continuations() {
            let text = self.reader.text.clone();
            (from..self.reader.at)
                .filter(|&at| scan::continuation(&text, at) > 0)
                .for_each(|at| self.check_continuation(at));
        }
    }

    pub(crate) fn check_continuation(&mut self, at: usize) {
        if !self.has_continuations() && self.text.is_none() {
            let span = self.mark(at, at + 1);
            let refusal = CONTINUATION.refusal(&self.environment, span, "a line continuation");
            self.push_relaxable(refusal);
        }
    }

    pub(crate) fn skip_line_comment(&mut self) {
        loop {
            let text = &*self.reader.text;
            let end = scan::line_end(text, self.reader.at);
            let length = if end > self.reader.at { scan::continuation(text, end - 1) } else { 0 };
            self.reader.at = end;
            if length == 0 {
                return;
            }
            let in_character = !text[end - 2].is_ascii();
            let span = self.mark(end - 1, end);
            if !self.has_continuations() {
                let message = "this version has no line continuations, so the comment ends here";
                return self.warn(span, Code::CommentContinuation, message);
            }
            let mut warning = glissa_source::Diagnostic::new(
                Code::CommentContinuation,
                span,
                "this backslash makes the next line part of the comment",
            )
            .with_severity(glissa_source::Severity::Warning);
            if in_character {
                warning = warning.note("the byte may be half of a character, as in Shift-JIS; add a space after it");
            }
            self.diagnostics.push(warning);
            self.reader.at = end - 1 + length;
        }
    }

    pub(crate) fn skip_block_comment(&mut self, start: usize) {
        let text = &self.reader.text;
        let from = self.reader.at;
        let mut end = scan::block_comment_end(text, from);
        // In a version without continuations, a backslash and a line end between `*` and `/` are part of the comment.
        let is_split = end.is_some_and(|end| !text[..end].ends_with(b"*/"));
        if is_split && !self.has_continuations() && !self.options.relaxed_errors {
            end = memchr::memmem::find(&text[from..], b"*/").map(|star| from + star + "*/".len());
        }
        match end {
            Some(end) => self.reader.at = end,
            None => {
                self.error_from(start, Code::UnterminatedComment, "this comment has no closing `*/`");
                self.reader.at = self.reader.text.len();
                self.truncated = true;
            }
        }
    }
}
