//! `#if` and its relatives. A group that is not taken is scanned for directives, and never tokenised.

use glissa_source::{Code, Diagnostic, Span};

use crate::preprocessor::Preprocessor;
use crate::{TokenKind, scan};

pub struct Conditional {
    opening: Span,
    seen_else: bool,
}

impl Preprocessor<'_> {
    pub(crate) fn open_conditional(&mut self, opening: Span, holds: impl FnOnce(&mut Self) -> bool) {
        self.conditionals.push(Conditional { opening, seen_else: false });
        if !holds(self) {
            self.skip_groups(true);
        }
    }

    /// Evaluates the rest of an `#if` or `#elif` line. After an error, the group is taken.
    pub(crate) fn condition(&mut self, directive: &str) -> bool {
        let first = self.next_raw();
        let (value, next) = self.evaluate(first);
        if value.is_some() {
            self.expect_line_end(next, directive);
        }
        value != Some(0)
    }

    /// The rest of `#ifdef` or `#ifndef`.
    pub(crate) fn is_defined_operand(&mut self, directive: &str) -> Option<bool> {
        let operand = self.lex();
        if operand.kind != TokenKind::Identifier {
            self.expected("a macro name", operand);
            return None;
        }
        self.record_macro_use(operand);
        self.end_conditional_line(directive);
        Some(self.is_defined(operand.name))
    }

    fn end_conditional_line(&mut self, directive: &str) {
        let next = self.lex();
        self.expect_line_end(next, directive);
    }

    pub(crate) fn elif_after_taken_group(&mut self, span: Span) {
        if self.begin_alternative(span, "#elif") {
            self.skip_groups(false);
        }
    }

    pub(crate) fn else_after_taken_group(&mut self, span: Span) {
        if self.begin_alternative(span, "#else") {
            self.skip_groups(false);
        }
    }

    /// Gives whether there is an `#if` for this `#elif` or `#else`.
    fn begin_alternative(&mut self, span: Span, directive: &str) -> bool {
        let Some(conditional) = self.conditionals.last_mut() else {
            self.error(span, Code::UnbalancedConditional, format!("this `{directive}` has no `#if`"));
            return false;
        };
        if conditional.seen_else {
            let error =
                Diagnostic::new(Code::UnbalancedConditional, span, format!("`{directive}` cannot follow `#else`"));
            self.diagnostics.push(error.label(conditional.opening, "the conditional starts here"));
        }
        if directive == "#else" {
            conditional.seen_else = true;
            self.end_conditional_line(directive);
        }
        true
    }

    pub(crate) fn endif(&mut self, span: Span) {
        if self.conditionals.pop().is_none() {
            self.error(span, Code::UnbalancedConditional, "this `#endif` has no `#if`");
        }
        self.end_conditional_line("#endif");
    }

    pub(crate) fn report_open_conditional(&mut self, end: Span) {
        if let (Some(conditional), false) = (self.conditionals.last(), self.truncated) {
            let error = Diagnostic::new(Code::UnbalancedConditional, end, "the input ends before `#endif`");
            self.diagnostics.push(error.label(conditional.opening, "this conditional is still open"));
            self.truncated = true;
        }
    }

    /// Skips to the `#endif` of the innermost conditional. With `may_take`, it stops earlier at an `#else`, or at an
    /// `#elif` whose condition is true.
    fn skip_groups(&mut self, may_take: bool) {
        let depth = self.conditionals.len();
        self.expander.abandon();
        let mut start = self.reader.at;
        while self.skip_to_directive() {
            self.record_inactive(start);
            start = self.reader.at - 1;
            // Here glslang takes `##else` for `#else`, and real shaders rely on it.
            let mut word = self.next_raw();
            while matches!(word.kind, TokenKind::Hash | TokenKind::HashHash) {
                word = self.next_raw();
            }
            let span = self.mark_last(word);
            // Only an `#elif` or `#else` of the conditional being skipped can end the skipping, not one of a nested
            // one.
            let is_candidate = may_take && self.conditionals.len() == depth;
            let is_over = match self.word(word) {
                "if" | "ifdef" | "ifndef" => {
                    self.conditionals.push(Conditional { opening: span, seen_else: false });
                    false
                }
                "elif" => self.begin_alternative(span, "#elif") && is_candidate && self.condition("#elif"),
                "else" => self.begin_alternative(span, "#else") && is_candidate,
                "endif" => {
                    self.endif(span);
                    self.conditionals.len() < depth
                }
                _ => false,
            };
            if is_over {
                return;
            }
            self.expander.abandon();
        }
    }

    /// Moves past the next `#` that begins a line. Gives false at the end of the file.
    fn skip_to_directive(&mut self) -> bool {
        let text = self.reader.text.clone();
        let mut at_line_start = false;
        let mut at = self.reader.at;
        while !self.truncated {
            // Jump to the next byte that matters: a directive, a comment, a string or a continuation.
            let rest = &text[at..self.reader.next_backslash(at)];
            let plain = &rest[..memchr::memchr3(b'#', b'/', b'"', rest).unwrap_or(rest.len())];
            if let Some(last) = plain.iter().rfind(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)) {
                at_line_start = matches!(last, b'\n' | b'\r');
            }
            at += plain.len();
            match text[at..] {
                [] => break,
                [b'#', ..] if at_line_start => {
                    self.reader.at = at + 1;
                    return true;
                }
                [b'\\', b'\n' | b'\r', ..] => {
                    self.check_continuation(at);
                    at += scan::continuation(&text, at);
                }
                [b'/', second @ (b'/' | b'*'), ..] => {
                    self.reader.at = at + 2;
                    if second == b'/' {
                        self.skip_line_comment()
                    } else {
                        self.skip_block_comment(at)
                    }
                    at = self.reader.at;
                }
                [b'"', ..] => {
                    at += scan::token(&text[at..]).1;
                    at_line_start = false;
                }
                _ => {
                    at += 1;
                    at_line_start = false;
                }
            }
        }
        self.reader.at = text.len();
        false
    }
}
