//! Gives errors and warnings, and stops reading after the gravest.

use glissa_source::{Code, Diagnostic, Severity, Span};

use crate::Gate;
use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;

impl Preprocessor<'_> {
    /// Reports anything left in a directive, from `next` on.
    pub fn expect_line_end(&mut self, next: Lexeme, directive: &str) {
        if !next.ends_line() {
            let span = self.mark_last(next);
            let message = format!("unexpected `{}` after the end of `{directive}`", self.spelling(next));
            self.push_relaxable(Diagnostic::new(Code::DirectiveSyntax, span, message));
            self.skip_line();
        }
    }

    /// Reports that a directive has `found`, the last token read, in place of `wanted`.
    pub fn expected(&mut self, wanted: &str, found: Lexeme) {
        let span = self.mark_last(found);
        let found =
            if found.ends_line() { "the end of the line".into() } else { format!("`{}`", self.spelling(found)) };
        self.error(span, Code::DirectiveSyntax, format!("expected {wanted}, found {found}"));
    }

    pub fn require(&mut self, gate: &Gate, span: Span, what: &str) {
        match gate.check(&self.environment, self.extension_state(), span, what) {
            // What only an extension allows is an error that `-r` turns into a warning.
            Some(problem) if gate.desktop == 0 && gate.es == 0 => self.push_relaxable(problem),
            Some(problem) => self.diagnostics.push(problem),
            None => {}
        }
    }

    pub fn push_relaxable(&mut self, mut diagnostic: Diagnostic) {
        if self.options.relaxed_errors {
            diagnostic.severity = Severity::Warning;
        } else if self.is_legacy() {
            diagnostic = diagnostic.hint(glissa_source::Hint::RelaxedErrors);
        }
        self.diagnostics.push(diagnostic);
    }

    pub fn error(&mut self, span: Span, code: Code, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, span, message));
    }

    /// Reports the bytes from `start` to the reader.
    pub fn error_from(&mut self, start: usize, code: Code, message: impl Into<String>) {
        let span = self.mark(start, self.reader.at);
        self.error(span, code, message);
    }

    pub fn warn(&mut self, span: Span, code: Code, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, span, message).with_severity(Severity::Warning));
    }

    /// Reports a limit, and drops what has been read, which may be too much to analyze.
    pub fn exceed_limit(&mut self, error: Diagnostic) {
        self.tokens.clear();
        self.abort(error);
    }

    /// Reports an error after which nothing more is read.
    pub fn abort(&mut self, error: Diagnostic) {
        if !self.truncated {
            self.diagnostics.push(error);
        }
        self.truncated = true;
        self.expander.abandon();
    }
}
