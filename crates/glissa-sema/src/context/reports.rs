//! Giving errors and warnings.

use glissa_source::{Diagnostic, Hint, Severity, Span};

use crate::context::Context;

impl Context<'_> {
    #[cold]
    pub(crate) fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    #[cold]
    pub(crate) fn warn(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic.with_severity(Severity::Warning));
    }

    /// An error that relaxed checking turns into a warning.
    pub(crate) fn lenient(&self, diagnostic: Diagnostic) {
        if self.options.relaxed_errors {
            self.warn(diagnostic);
        } else if self.options.legacy {
            // An old shader may well have run on a driver that overlooks this.
            self.report(diagnostic.hint(Hint::RelaxedErrors));
        } else {
            self.report(diagnostic);
        }
    }

    pub(crate) fn error_count(&self) -> usize {
        self.diagnostics.borrow().error_count()
    }

    /// How many errors and warnings there are so far, for [`Self::report_on_line_of`].
    pub(crate) fn report_count(&self) -> usize {
        self.diagnostics.borrow().iter().len()
    }

    /// Makes later reports name the line of `place`. It applies to those after the first `count` for which `concerns`
    /// holds. The text that they mark stays the same.
    pub(crate) fn report_on_line_of(&self, place: Span, count: usize, concerns: impl Fn(&Diagnostic) -> bool) {
        let mut diagnostics = self.diagnostics.borrow_mut();
        for diagnostic in diagnostics.since(count).iter_mut().filter(|it| concerns(it)) {
            diagnostic.reported_at = place;
        }
    }

    pub(crate) fn wants_suggestions(&self) -> bool {
        self.diagnostics.borrow().wants_suggestions()
    }

    /// The name that a misspelt one was meant to be.
    pub(crate) fn nearest<'n>(&self, wanted: &str, candidates: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
        self.diagnostics.borrow().nearest(wanted, candidates)
    }

    /// Unwraps a value that earlier rules guarantee in a shader without errors. If it is missing from such a shader,
    /// this reports an internal error. Either way it goes on with `stand_in`.
    #[inline]
    #[track_caller]
    pub(crate) fn sure_or<T>(&self, promised: Option<T>, stand_in: T, span: Span) -> T {
        if promised.is_none() && self.error_count() == 0 {
            self.report(Diagnostic::internal(span, "analysis lacks something that it relies on"));
        }
        promised.unwrap_or(stand_in)
    }
}
