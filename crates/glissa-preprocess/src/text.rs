//! Preprocessed text, as `-E` prints it. Each token stays on the line that it came from.

use std::ops::Range;

use glissa_source::Span;

use crate::TokenKind::{self, *};
use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;

/// `#line` can open a gap of any size.
const LONGEST_GAP: i32 = 1 << 20;

/// The text of one shader, which knows where its parts are.
#[derive(Debug, Default)]
pub struct Text {
    all: std::string::String,
    preamble_end: usize,
    /// The `#version` line, without its line end.
    version: Option<Range<usize>>,
}

impl Text {
    /// What the preamble gave. It stands above `#version`.
    pub fn preamble(&self) -> &str {
        &self.all[..self.preamble_end]
    }

    /// The shader's own text: what stands before the `#version` line, that line, and what follows it.
    pub fn around_version(&self) -> [&str; 3] {
        let version = self.version.clone().unwrap_or(self.preamble_end..self.preamble_end);
        [self.preamble_end..version.start, version.clone(), version.end..self.all.len()].map(|range| &self.all[range])
    }

    pub fn into_string(self) -> std::string::String {
        self.all
    }
}

pub struct TextWriter {
    output: std::string::String,
    preamble_end: usize,
    version: Option<Range<usize>>,
    /// The source line that the end of the output stands for.
    line: i32,
    /// The last token on that line.
    previous: Option<TokenKind>,
}

impl Default for TextWriter {
    fn default() -> TextWriter {
        TextWriter { output: Default::default(), preamble_end: 0, version: None, line: 1, previous: None }
    }
}

impl TextWriter {
    fn move_to(&mut self, line: i32) {
        if line > self.line {
            self.output.extend(std::iter::repeat_n('\n', line.saturating_sub(self.line).min(LONGEST_GAP) as usize));
            (self.line, self.previous) = (line, None);
        }
    }

    /// Starts a fresh line, which stands for `line`.
    fn restart_at(&mut self, line: i32) {
        if !self.output.is_empty() && !self.output.ends_with('\n') {
            self.output.push('\n');
        }
        (self.line, self.previous) = (line, None);
    }

    pub fn end_preamble(&mut self) {
        self.restart_at(1);
        (self.preamble_end, self.version) = (self.output.len(), None);
    }

    pub fn finish(mut self) -> Text {
        self.output.push('\n');
        Text { all: self.output, preamble_end: self.preamble_end, version: self.version }
    }
}

/// Whether a space keeps two tokens apart or makes them easier to read.
fn needs_space(previous: TokenKind, next: Lexeme) -> bool {
    match (previous, next.kind) {
        (Number, Dot) | (Dot, Number | Dot | Ellipsis) => true,
        (LeftParen | LeftBracket | Dot, _) | (_, RightParen | RightBracket | Dot | Comma | Semicolon) => false,
        (Identifier | RightParen | RightBracket, LeftParen | LeftBracket | Increment | Decrement) => next.after_space,
        (Minus | Plus | Bang | Tilde, Identifier | Number | LeftParen) => next.after_space,
        _ => true,
    }
}

impl Preprocessor<'_> {
    pub(crate) fn write_lexeme(&mut self, lexeme: Lexeme) {
        let span = self.mark_last(lexeme);
        if matches!(lexeme.kind, Number | String) && self.literal(lexeme, span).is_none() {
            return;
        }
        let (Some(mut text), Some(location)) = (self.text.take(), self.sources.locate(span)) else { return };
        text.move_to(location.line);
        match text.previous.replace(lexeme.kind) {
            None if lexeme.origin.is_written() => text.output.extend((1..location.column).map(|_| ' ')),
            Some(previous) if needs_space(previous, lexeme) => text.output.push(' '),
            _ => {}
        }
        self.spell(lexeme, &mut text.output);
        self.text = Some(text);
    }

    fn spell(&self, lexeme: Lexeme, output: &mut std::string::String) {
        let quote = if matches!(lexeme.kind, String | FileName) { "\"" } else { "" };
        output.extend([quote, self.spelling(lexeme), quote]);
    }

    pub(crate) fn write_directive(&mut self, span: Span, directive: &str) {
        let Some(text) = &mut self.text else { return };
        text.move_to(self.sources.line(span));
        text.output.push_str(directive);
    }

    pub(crate) fn write_version(&mut self, span: Span, directive: &str) {
        self.write_directive(span, directive);
        if let Some(TextWriter { output, version, .. }) = &mut self.text {
            version.get_or_insert(output.len() - directive.len()..output.len());
        }
    }

    pub(crate) fn write_pragma(&mut self, span: Span, lexemes: &[Lexeme]) {
        if self.text.is_some() {
            let mut line = "#pragma ".to_owned();
            for (index, &lexeme) in lexemes.iter().enumerate() {
                if index > 0 && lexeme.after_space {
                    line.push(' ');
                }
                self.spell(lexeme, &mut line);
            }
            self.write_directive(span, line.trim_end());
        }
    }

    pub(crate) fn write_line_directive(&mut self, written_at: i32, next_line: i32, names_source: bool) {
        let bias = self.line_directive_bias();
        let Some(text) = &mut self.text else { return };
        let source = match self.reader.segment.name {
            _ if !names_source => Default::default(),
            Some(name) => format!(" \"{}\"", self.names.text(name)),
            None => format!(" {}", self.reader.segment.string),
        };
        text.move_to(written_at);
        text.restart_at(next_line);
        text.output.push_str(&format!("#line {}{source}\n", next_line.wrapping_sub(bias)));
    }

    /// The blank lines that end an included file are kept, and so is a last line without a line end.
    pub(crate) fn write_end_of_file(&mut self) {
        if let Some(mut text) = self.text.take() {
            let is_open = !matches!(self.reader.text.last(), None | Some(b'\n' | b'\r'));
            text.move_to(self.line_at(self.reader.at).saturating_add(is_open.into()));
            self.text = Some(text);
        }
    }

    pub(crate) fn write_file_change(&mut self, next_line: i32) {
        self.write_line_directive(i32::MIN, next_line, true);
    }
}
