//! `#if` and its relatives. A group that is not taken is scanned for directives, and never tokenised.

use glissa_source::{Code, Diagnostic, Span};

use crate::cache::Outline;
use crate::lexer::CONTINUATION;
use crate::preprocessor::Preprocessor;
use crate::token::Lexeme;
use crate::{TokenKind, scan};

pub struct Conditional {
    opening: Span,
    seen_else: bool,
}

/// The name of a directive in a group that is skipped.
#[derive(Clone, Copy)]
enum Word {
    If,
    Elif,
    Else,
    Endif,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    Endif,
    /// An `#else`, an `#elif` whose condition is true, or failing those the `#endif`.
    TakenGroup,
}

impl Preprocessor<'_> {
    pub(crate) fn open_conditional(&mut self, opening: Span, holds: impl FnOnce(&mut Self) -> bool) {
        self.conditionals.push(Conditional { opening, seen_else: false });
        if !holds(self) {
            self.skip_groups(Until::TakenGroup);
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
            self.skip_groups(Until::Endif);
        }
    }

    pub(crate) fn else_after_taken_group(&mut self, span: Span) {
        if self.begin_alternative(span, "#else") {
            self.skip_groups(Until::Endif);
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

    /// Skips groups of the innermost conditional.
    fn skip_groups(&mut self, until: Until) {
        let may_take = until == Until::TakenGroup;
        while let Some((word, span)) = self.skip_group() {
            let is_over = match word {
                Word::Elif => self.begin_alternative(span, "#elif") && may_take && self.condition("#elif"),
                Word::Else => self.begin_alternative(span, "#else") && may_take,
                _ => {
                    self.endif(span);
                    true
                }
            };
            if is_over {
                return;
            }
        }
    }

    /// Skips one group, and reads the name of the directive that ends it. There is none at the end of the file.
    fn skip_group(&mut self) -> Option<(Word, Span)> {
        self.expander.abandon();
        let start = self.reader.at;
        if let Some(end) = self.outline().and_then(|outline| outline.end_of_group(start)) {
            self.reader.at = end;
            let (word, lexeme) = self.skipped_word();
            return Some((word, self.mark_last(lexeme)));
        }
        let depth = self.conditionals.len();
        let messages = self.diagnostics.iter().len();
        let marks = self.sources.mark_count();
        let mut is_silent = true;
        let mut inactive = start;
        while self.skip_to_directive() {
            let end = self.reader.at;
            self.record_inactive(inactive);
            inactive = end - 1;
            let (word, lexeme) = self.skipped_word();
            let is_own = self.conditionals.len() == depth && matches!(word, Word::Elif | Word::Else | Word::Endif);
            // The suffix of a number may be an error in another version.
            is_silent &= self.diagnostics.iter().len() == messages && lexeme.kind != TokenKind::Number;
            if is_own && is_silent && self.is_skipping_plain() {
                // Nothing refers to the directives within, so a compile that jumps over them has the same positions.
                self.sources.forget_marks(marks);
                if let Some(outline) = self.outline() {
                    outline.note_group(start, end);
                }
            }
            let span = self.mark_last(lexeme);
            match word {
                _ if is_own => return Some((word, span)),
                Word::If => self.conditionals.push(Conditional { opening: span, seen_else: false }),
                Word::Elif => _ = self.begin_alternative(span, "#elif"),
                Word::Else => _ = self.begin_alternative(span, "#else"),
                Word::Endif => self.endif(span),
                Word::Other => {}
            }
            self.expander.abandon();
        }
        None
    }

    /// Reads the name of a directive whose `#` has been skipped.
    fn skipped_word(&mut self) -> (Word, Lexeme) {
        // Here glslang takes `##else` for `#else`, and real shaders rely on it.
        let mut lexeme = self.next_raw();
        while matches!(lexeme.kind, TokenKind::Hash | TokenKind::HashHash) {
            lexeme = self.next_raw();
        }
        let word = match self.word(lexeme) {
            "if" | "ifdef" | "ifndef" => Word::If,
            "elif" => Word::Elif,
            "else" => Word::Else,
            "endif" => Word::Endif,
            _ => Word::Other,
        };
        (word, lexeme)
    }

    /// Whether skipping depends on the file's text alone, and does nothing but move on.
    fn is_skipping_plain(&self) -> bool {
        let is_one_string = self.options.later_strings.is_empty();
        self.record.is_none() && self.text.is_none() && is_one_string && self.allows(&CONTINUATION)
    }

    fn outline(&self) -> Option<&Outline> {
        let cache = self.options.cache.filter(|_| self.is_skipping_plain())?;
        self.reader.outline.get_or_init(|| cache.outline(&self.reader.text)).as_deref()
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
