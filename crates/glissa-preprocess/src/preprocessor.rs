//! The preprocessor's state, and the loop that reads tokens, obeys directives and hands the rest on.

use glissa_language::Environment;
use glissa_source::{Code, Diagnostic, Diagnostics, ExpansionId, FileId, Name, Names, Segment, Sources, Span};
use rustc_hash::FxHashMap;

use crate::conditional::Conditional;
use crate::define::Macros;
use crate::expand::Expander;
use crate::lexer::Reader;
use crate::text::TextWriter;
use crate::token::{Lexeme, Origin};
use crate::version::VersionLine;
use crate::{
    Directives, ExtensionState, Extensions, Gate, Includer, Literal, Options, Pragma, Preprocessed, SourceString,
    Token, TokenKind,
};

/// Offsets and positions are 32 bits wide.
pub const LARGEST_FILE: usize = glissa_source::LARGEST_FILE;

/// The table of a file's lines takes four bytes for each.
const MOST_LINES: usize = 1 << 24;

/// How many tokens a shader may have, and how many all its expansions may produce together.
pub const MOST_TOKENS: usize = 1 << 24;

const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif error pragma extension version line include";

pub struct Preprocessor<'a> {
    pub options: &'a Options<'a>,
    pub includer: &'a mut dyn Includer,
    pub sources: &'a mut Sources,
    pub names: &'a mut Names,
    pub diagnostics: &'a mut Diagnostics,
    pub root: FileId,
    pub environment: Environment,
    pub version_line: VersionLine,

    pub reader: Reader,
    /// The files that wait for the current one to end, the root first.
    pub suspended: Vec<Reader>,
    pub included: FxHashMap<String, FileId>,
    pub included_bytes: usize,
    /// The files that have `#pragma once`, by [`Includer::identity`].
    pub read_once: FxHashMap<String, FileId>,
    /// The source strings of the root that have not been reached.
    pub later_strings: &'a [SourceString],
    pub in_directive: bool,
    pub conditionals: Vec<Conditional>,
    pub macros: Macros,
    pub expander: Expander,
    pub truncated: bool,

    pub tokens: Vec<Token>,
    pub literals: Vec<Literal>,
    pub extensions: Extensions,
    pub pragmas: Vec<Pragma>,
    pub stage_pragmas: Vec<(Name, Span)>,
    pub skipped_includes: Vec<String>,
    pub text: Option<TextWriter>,
    pub record: Option<Box<crate::Record>>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        root: FileId,
        options: &'a Options,
        includer: &'a mut dyn Includer,
        sources: &'a mut Sources,
        names: &'a mut Names,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let file = sources.file(root);
        let name = options.named.then(|| names.intern(&file.name));
        let reader = Reader::new(file.text.clone(), Segment { file: root, name, ..Segment::default() });
        // A guess, to size the tables: about one token for three bytes.
        let expected_tokens = (file.text.len() / 3 + 64).min(1 << 20);
        sources.reserve(expected_tokens);
        sources.begin_segment(reader.segment);
        let (version, profile) = options.default_version;
        Preprocessor {
            options,
            includer,
            sources,
            names,
            diagnostics,
            root,
            environment: Environment { version, profile, stage: options.stage, target: options.target },
            version_line: VersionLine::default(),
            reader,
            suspended: Vec::new(),
            included: FxHashMap::default(),
            included_bytes: 0,
            read_once: FxHashMap::default(),
            later_strings: options.later_strings,
            in_directive: false,
            conditionals: Vec::new(),
            macros: Macros::default(),
            expander: Expander::default(),
            truncated: false,
            tokens: Vec::with_capacity(expected_tokens),
            literals: Vec::with_capacity(64),
            extensions: Extensions::default(),
            pragmas: Vec::new(),
            stage_pragmas: Vec::new(),
            skipped_includes: Vec::new(),
            text: options.text.map(TextWriter::new),
            record: options.editing.map(|_| Box::default()),
        }
    }

    pub fn run(mut self) -> Preprocessed {
        if self.check_encoding() {
            self.choose_version();
            self.read_preamble();
            if self.options.enable_includes {
                self.enable_includes();
            }
            self.await_next_string();
            self.read_to_end();
            self.read_postamble();
        }
        // After an error, or where the user is typing, files are still open.
        for _ in &self.suspended {
            self.includer.release();
        }
        let end = self.mark(self.reader.at, self.reader.at);
        self.report_open_conditional(end);
        self.tokens.push(Token { kind: TokenKind::End, value: 0, position: end.position() });
        let is_open_ended = self.is_being_typed();
        let directives = Directives {
            environment: self.environment,
            file: self.root,
            version_span: self.version_line.span,
            extensions: self.extensions,
            pragmas: self.pragmas,
            end,
        };
        Preprocessed {
            tokens: self.tokens,
            literals: self.literals,
            directives,
            stage_pragmas: self.stage_pragmas,
            skipped_includes: self.skipped_includes,
            text: self.text.map(TextWriter::finish).unwrap_or_default(),
            truncated: self.truncated,
            is_open_ended,
            record: self.record,
            relaxed_errors: self.options.relaxed_errors,
        }
    }

    /// Whether the current file can be read at all.
    pub fn check_encoding(&mut self) -> bool {
        if self.reader.text.len() > MOST_LINES && count_lines(&self.reader.text) > MOST_LINES {
            let message = format!("a file may have at most {MOST_LINES} lines");
            self.exceed_limit(Diagnostic::new(Code::LimitExceeded, Span::NONE, message));
            return false;
        }
        let Some(refusal) = glissa_source::refusal_of_text(&self.reader.text) else { return true };
        if self.reader.text.len() > LARGEST_FILE {
            self.exceed_limit(refusal);
        } else {
            let span = self.mark(0, 0);
            self.abort(Diagnostic { span, ..refusal });
        }
        false
    }

    fn read_preamble(&mut self) {
        if self.options.preamble.is_empty() {
            return;
        }
        self.read_added(self.options.preamble);
        if let Some(text) = &mut self.text {
            text.end_preamble();
        }
    }

    fn read_postamble(&mut self) {
        if self.options.postamble.is_empty() || self.truncated || self.is_being_typed() {
            return;
        }
        if let Some(text) = &mut self.text {
            text.begin_string();
        }
        self.read_added(self.options.postamble);
    }

    /// Reads text that is in no file.
    fn read_added(&mut self, text: &str) {
        let file = self.sources.add_file(crate::PREAMBLE_NAME, text.as_bytes().into());
        let added =
            Reader::new(self.sources.file(file).text.clone(), Segment { file, string: -1, ..Segment::default() });
        let root = std::mem::replace(&mut self.reader, added);
        self.sources.begin_segment(self.reader.segment);
        self.read_to_end();
        // The user may be typing in a file that this text includes. Reading ends there.
        if !self.suspended.is_empty() && self.is_being_typed() {
            return;
        }
        self.reader = root;
        self.sources.begin_segment(self.reader.segment);
    }

    fn read_to_end(&mut self) {
        while !self.truncated {
            if self.text.is_none() && self.expander.is_idle() {
                self.emit_plain_tokens();
            }
            let lexeme = self.next_expanded();
            match lexeme.kind {
                _ if self.truncated => return,
                _ if self.diagnostics.is_full() => return self.tokens.clear(),
                _ if self.tokens.len() == MOST_TOKENS => {
                    let span = self.mark_last(lexeme);
                    self.exceed_limit(Diagnostic::new(
                        Code::LimitExceeded,
                        span,
                        format!("a shader has at most {MOST_TOKENS} tokens"),
                    ));
                }
                TokenKind::End if self.suspended.is_empty() || self.is_being_typed() => return,
                TokenKind::End => self.leave_include(),
                TokenKind::Hash | TokenKind::HashHash => self.hash(lexeme),
                TokenKind::Stray => self.stray(lexeme),
                _ if self.text.is_some() => self.write_lexeme(lexeme),
                TokenKind::Number | TokenKind::String => self.emit_literal(lexeme),
                kind => {
                    let span = self.mark_last(lexeme);
                    if self.record.is_some() && kind == TokenKind::Identifier && !lexeme.origin.is_written() {
                        self.record_spelling(lexeme, span);
                    }
                    self.tokens.push(Token { kind, value: lexeme.name.index() as u32, position: span.position() });
                }
            }
        }
    }

    /// Whether the current file ends where the user is typing.
    pub fn is_being_typed(&self) -> bool {
        let typed_in = self.options.editing.and_then(|editing| editing.typed_in);
        typed_in.is_some_and(|typed_in| typed_in(&self.sources.file(self.reader.segment.file).name))
    }

    fn emit_literal(&mut self, lexeme: Lexeme) {
        let span = self.mark_last(lexeme);
        if let Some(literal) = self.literal(lexeme, span) {
            let value = self.literals.len() as u32;
            self.tokens.push(Token { kind: TokenKind::Literal, value, position: span.position() });
            self.literals.push(literal);
        }
    }

    fn stray(&mut self, lexeme: Lexeme) {
        let span = self.mark_last(lexeme);
        let text = self.names.text(lexeme.name);
        let message = match text {
            "'" => "GLSL has no character literals".into(),
            "\\" => "a backslash may only stand at the very end of a line".into(),
            _ if self.text.is_some() => return self.write_lexeme(lexeme),
            _ => format!("`{}` may only stand in a comment", text.escape_debug()),
        };
        self.error(span, Code::StrayCharacter, message);
    }

    fn hash(&mut self, hash: Lexeme) {
        if hash.origin != Origin::StartOfLine {
            let span = self.mark_last(hash);
            return self.abort(Diagnostic::new(
                Code::MisplacedDirective,
                span,
                "`#` must be the first token of its line",
            ));
        }
        self.in_directive = true;
        let word = if hash.kind == TokenKind::Hash { self.lex() } else { hash };
        let span = self.mark_last(word);
        match self.word(word) {
            "define" => self.define(),
            "undef" => self.undefine(),
            "if" => self.open_conditional(span, |this| this.condition("#if")),
            "ifdef" => self.open_conditional(span, |this| this.is_defined_operand("#ifdef") != Some(false)),
            "ifndef" => self.open_conditional(span, |this| this.is_defined_operand("#ifndef") != Some(true)),
            "elif" => self.elif_after_taken_group(span),
            "else" => self.else_after_taken_group(span),
            "endif" => self.endif(span),
            "error" => self.error_directive(span),
            "pragma" => self.pragma(span),
            "extension" => self.extension(span),
            "version" => self.version(hash, span),
            "line" => self.line(span),
            "include" => self.include(span),
            _ if word.ends_line() => {}
            _ => {
                let text = self.spelling(word);
                let error = Diagnostic::new(Code::UnknownDirective, span, format!("there is no directive `#{text}`"));
                let error = error.did_you_mean(span, self.diagnostics.nearest(text, DIRECTIVES.split(' ')));
                self.diagnostics.push(error);
            }
        }
        // An `#include` has already finished its line, and is now in the new file.
        if self.in_directive {
            self.skip_line();
        }
        self.in_directive = false;
    }

    fn error_directive(&mut self, span: Span) {
        let start = self.reader.at;
        self.skip_line();
        let text = String::from_utf8_lossy(&self.reader.text[start..self.reader.at]);
        let message = format!("#error {}", text.split_whitespace().collect::<Vec<_>>().join(" "));
        self.error(span, Code::ErrorDirective, message.trim_end());
    }

    /// Drops the rest of a directive.
    pub fn skip_line(&mut self) {
        while !self.next_raw().ends_line() {}
    }

    /// The text of an identifier, or nothing.
    pub fn word(&self, lexeme: Lexeme) -> &str {
        if lexeme.kind == TokenKind::Identifier { self.names.text(lexeme.name) } else { "" }
    }

    pub fn spelling(&self, lexeme: Lexeme) -> &str {
        if lexeme.name == Name::EMPTY { lexeme.kind.spelling() } else { self.names.text(lexeme.name) }
    }

    #[inline]
    pub fn mark(&mut self, start: usize, end: usize) -> Span {
        self.sources.mark(start as u32, end as u32, ExpansionId::NONE)
    }

    /// Gives a position to the last token read.
    #[inline]
    pub fn mark_last(&mut self, lexeme: Lexeme) -> Span {
        let (start, expansion) =
            if !lexeme.origin.is_written() { self.expander.site } else { (lexeme.start, ExpansionId::NONE) };
        self.sources.mark(start, self.reader.at as u32, expansion)
    }

    pub fn extension_state(&self) -> &ExtensionState {
        self.extensions.at(Span::NONE)
    }

    pub fn allows(&self, gate: &Gate) -> bool {
        gate.is_open(&self.environment, self.extension_state())
    }

    /// Whether the caller asked for shaders that were written for an OpenGL driver to be taken.
    pub fn is_legacy(&self) -> bool {
        matches!(
            self.options.reading,
            crate::Reading::ByVersion | crate::Reading::Driver | crate::Reading::AlwaysDriver
        )
    }
}

fn count_lines(text: &[u8]) -> usize {
    let line_feeds = memchr::memchr_iter(b'\n', text).count();
    line_feeds + memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n')).count()
}
