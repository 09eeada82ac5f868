//! Preprocessed text, as `-E` prints it. Each token stays on the line that it came from.

use std::ops::Range;

use glissa_source::Span;

use crate::TokenKind::{self, *};
use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;

/// `#line` can open a gap of any size.
const LONGEST_GAP: i32 = 1 << 20;

/// Where the text has spaces between tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Much as they were written: `x = -f((a))`.
    Readable,
    /// Where glslang has them: `x = - f( (a))`. Its library puts such text into debug information.
    Glslang,
}

/// The text of one shader, which knows where its parts are.
#[derive(Debug, Default)]
pub struct Text {
    all: std::string::String,
    preamble_end: usize,
    /// The `#version` line, without its line end.
    version: Option<Range<usize>>,
    /// What a `#line` must say if it follows the `#version` line, and is to change nothing.
    line_after_version: i32,
}

impl Text {
    /// What the preamble gave.
    pub fn preamble(&self) -> &str {
        &self.all[..self.preamble_end]
    }

    /// The shader's own text: what stands before the `#version` line, that line, and what follows it.
    pub fn around_version(&self) -> [&str; 3] {
        let version = self.version.clone().unwrap_or(self.preamble_end..self.preamble_end);
        [self.preamble_end..version.start, version.clone(), version.end..self.all.len()].map(|range| &self.all[range])
    }

    /// The text as a shader that compiles. The preamble's text is moved below `#version`, which must come first.
    pub fn to_glsl(&self) -> std::string::String {
        if self.version.is_none() || self.preamble().trim().is_empty() {
            return self.all.clone();
        }
        let [above, version, below] = self.around_version();
        format!("{above}{version}\n{}#line {}{below}", self.preamble().trim_start(), self.line_after_version)
    }
}

pub struct TextWriter {
    spacing: Spacing,
    output: std::string::String,
    preamble_end: usize,
    version: Option<Range<usize>>,
    line_after_version: i32,
    /// The source line that the end of the output stands for.
    line: i32,
    /// The last token on that line.
    previous: Option<Lexeme>,
    /// The last token on any line.
    last: Option<Lexeme>,
}

impl TextWriter {
    pub fn new(spacing: Spacing) -> TextWriter {
        let output = Default::default();
        TextWriter {
            spacing,
            output,
            preamble_end: 0,
            version: None,
            line_after_version: 0,
            line: 1,
            previous: None,
            last: None,
        }
    }

    fn move_to(&mut self, line: i32) {
        if line > self.line {
            self.output.extend(std::iter::repeat_n('\n', line.saturating_sub(self.line).min(LONGEST_GAP) as usize));
            self.line = line;
            self.previous = None;
        }
    }

    /// Starts a fresh line, which stands for `line`.
    fn restart_at(&mut self, line: i32) {
        if !self.output.is_empty() && !self.output.ends_with('\n') {
            self.output.push('\n');
        }
        self.line = line;
        self.previous = None;
    }

    pub fn end_preamble(&mut self) {
        self.restart_at(1);
        self.preamble_end = self.output.len();
        self.version = None;
    }

    pub fn begin_string(&mut self) {
        self.restart_at(1);
    }

    pub fn finish(mut self) -> Text {
        self.output.push('\n');
        Text {
            all: self.output,
            preamble_end: self.preamble_end,
            version: self.version,
            line_after_version: self.line_after_version,
        }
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

/// As [`needs_space`], for [`Spacing::Glslang`]. `previous_word` is empty unless `previous` is a name.
fn has_space_in_glslang(previous: TokenKind, previous_word: &str, next: TokenKind) -> bool {
    match (previous, next) {
        // glslang joins these, which makes another token of them.
        (Number, Dot) | (Dot, Number | Dot | Ellipsis) => true,
        (_, LeftParen) => matches!(previous_word, "" | "if" | "for" | "while" | "switch"),
        (LeftParen | LeftBracket | Dot, _) => false,
        (_, RightParen | LeftBracket | RightBracket | Dot | Comma | Semicolon) => false,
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
        let spaces = match (text.previous.replace(lexeme), text.spacing) {
            (None, Spacing::Readable) if !lexeme.origin.is_written() => 0,
            (None, _) => location.column as usize - 1,
            (Some(previous), Spacing::Readable) => needs_space(previous.kind, lexeme).into(),
            (Some(previous), Spacing::Glslang) => {
                has_space_in_glslang(previous.kind, self.word(previous), lexeme.kind).into()
            }
        };
        text.last = Some(lexeme);
        text.output.extend(std::iter::repeat_n(' ', spaces));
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
        let bias = self.line_directive_bias();
        if let Some(text) = &mut self.text
            && text.version.is_none()
        {
            text.version = Some(text.output.len() - directive.len()..text.output.len());
            text.line_after_version = text.line.saturating_add(1) - bias;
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
        // glslang does not indent the line that follows, but spaces it as if the last line went on.
        if text.spacing == Spacing::Glslang {
            text.previous = text.last;
        }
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
