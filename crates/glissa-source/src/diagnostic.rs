//! Errors and warnings as data, and the sink that collects them.

use crate::{Code, Hint, Span};

/// Each takes some hundred bytes, and two bytes of input can cause one.
const MOST_DIAGNOSTICS: usize = 100_000;

/// Whether a message makes the compile fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[warn(missing_docs)]
pub enum Severity {
    /// The compile goes on, and can succeed.
    Warning,
    /// The compile fails.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A change to the source that would cure a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Replace(Span, String),
    InsertBefore(Span, String),
    InsertAfter(Span, String),
    /// A whole line, such as an `#extension` directive, that belongs right below `#version`.
    AddDirective(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// The reported line is that of the first token. [`Span::NONE`] reports no line.
    pub span: Span,
    /// The token whose line is reported instead, where glslang names another: the `)` of a call on several lines.
    pub reported_at: Span,
    pub message: String,
    /// A label on `span` itself captions the primary mark.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub helps: Vec<String>,
    /// Options that would cure it. No phase knows what its caller calls them.
    pub hints: Vec<Hint>,
    pub edits: Vec<Edit>,
}

impl Diagnostic {
    /// A diagnostic of the code's default severity.
    #[cold]
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: code.default_severity(),
            code,
            span,
            reported_at: Span::NONE,
            message: message.into(),
            labels: vec![],
            notes: vec![],
            helps: vec![],
            hints: vec![],
            edits: vec![],
        }
    }

    /// For a rule whose case is milder or graver than others with its code.
    pub fn with_severity(self, severity: Severity) -> Diagnostic {
        Diagnostic { severity, ..self }
    }

    /// Says that the compiler broke a rule of its own at the caller's line, while it worked on `span`.
    #[cold]
    #[track_caller]
    pub fn internal(span: Span, what: &str) -> Diagnostic {
        let place = std::panic::Location::caller();
        Diagnostic::new(Code::Internal, span, format!("internal error at {}:{}: {what}", place.file(), place.line()))
            .help("this is a fault of glissa, not of the shader; please report it")
    }

    /// Warns of something that glslang passes without a word, and that is not valid SPIR-V for the target.
    pub fn invalid_module(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::InvalidModule, span, message).note("a validator or a driver may refuse the module")
    }

    pub fn reported_at(self, reported_at: Span) -> Diagnostic {
        Diagnostic { reported_at, ..self }
    }

    /// Marks more source. A label that points nowhere is dropped.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        if !span.is_none() {
            self.labels.push(Label { span, text: text.into() });
        }
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Diagnostic {
        self.notes.push(text.into());
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Diagnostic {
        self.helps.push(text.into());
        self
    }

    pub fn hint(mut self, hint: Hint) -> Diagnostic {
        self.hints.push(hint);
        self
    }

    pub fn edit(mut self, edit: Edit) -> Diagnostic {
        self.edits.push(edit);
        self
    }

    /// Offers the result of [`crate::nearest`] as a replacement for the name at `span`.
    pub fn did_you_mean(self, span: Span, name: Option<&str>) -> Diagnostic {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")).edit(Edit::Replace(span, name.into())),
            None => self,
        }
    }

    /// Offers an `#extension` line as the cure.
    pub fn suggest_extension(self, name: &str) -> Diagnostic {
        let line = format!("#extension {name} : require");
        self.help(format!("add `{line}`")).edit(Edit::AddDirective(line))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    pub fn new() -> Diagnostics {
        Diagnostics::default()
    }

    #[cold]
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        match self.list.len() {
            ..MOST_DIAGNOSTICS => self.list.push(diagnostic),
            MOST_DIAGNOSTICS => {
                let message = format!("there are more than {MOST_DIAGNOSTICS} messages; the rest are left out");
                self.errors += 1;
                self.list.push(Diagnostic::new(Code::LimitExceeded, Span::NONE, message));
            }
            _ => {}
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether nothing more will be kept, so that reading on is of no use. The compile has then failed.
    pub fn is_full(&self) -> bool {
        self.list.len() > MOST_DIAGNOSTICS
    }

    /// Suggestions cost a pass over every name, so only the first messages get one.
    pub fn wants_suggestions(&self) -> bool {
        self.errors < 50 && self.list.len() < 200
    }

    /// The name that a misspelt one was meant to be, while suggestions are wanted.
    pub fn nearest<'a>(&self, wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        self.wants_suggestions().then(|| crate::nearest(wanted, candidates))?
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }

    /// What was reported after the first `count`.
    pub fn since(&mut self, count: usize) -> &mut [Diagnostic] {
        &mut self.list[count..]
    }

    /// Takes out the warnings that `wanted` picks.
    pub fn take_where(&mut self, mut wanted: impl FnMut(&Diagnostic) -> bool) -> Vec<Diagnostic> {
        self.list.extract_if(.., |it| it.severity == Severity::Warning && wanted(it)).collect()
    }

    /// Takes back what was reported after the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.errors -= self.list.drain(count..).filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    }

    /// Takes back those of the messages after the first `count` that `keep` refuses.
    pub fn retain_since(&mut self, count: usize, mut keep: impl FnMut(&Diagnostic) -> bool) {
        let removed = self.list.extract_if(count.., |diagnostic| !keep(diagnostic));
        self.errors -= removed.filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    }

    /// Everything reported, in reading order. Diagnostics without a span come last.
    ///
    /// One mistake often breaks several rules of a kind. Of those that mark the same tokens, the first stays.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.sort_by_cached_key(|diagnostic| diagnostic.span.position().wrapping_sub(1));
        self.list.dedup_by(|next, first| {
            !next.span.is_none() && (next.span, next.code, next.severity) == (first.span, first.code, first.severity)
        });
        self.list
    }
}
