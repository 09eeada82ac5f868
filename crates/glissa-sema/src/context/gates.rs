//! Asks whether an extension, the stage or the target allows something.

use glissa_language::{Extension, Stage};
use glissa_source::{Hint, Span};
use glissa_syntax::Gate;

use crate::context::Context;

impl Context<'_> {
    pub(crate) fn is_on(&self, extension: Extension, span: Span) -> bool {
        self.directives.extensions.is_on(extension, span)
    }

    pub(crate) fn any_on(&self, extensions: &[Extension], span: Span) -> bool {
        self.directives.extensions.any_on(extensions, span)
    }

    /// Any one of `extensions` will do.
    pub(crate) fn require_extension(&self, extensions: &[Extension], what: &str, span: Span) {
        self.require_extension_or(0, extensions, what, span);
    }

    pub(crate) fn require_extension_or(&self, version: u16, extensions: &[Extension], what: &str, span: Span) {
        let state = self.directives.extensions.at(span);
        match Gate::new(version, version, extensions).check(&self.env, state, span, what) {
            None => {}
            Some(problem) if extensions.is_empty() => self.report(problem),
            Some(problem) => self.lenient(problem),
        }
    }

    pub(crate) fn require_stage(&self, stages: &[Stage], what: &str, span: Span) {
        if !stages.contains(&self.env.stage) {
            let allowed = stages.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(", ");
            let problem = problem!(WrongStage, span, "{what} has no meaning in the {} stage", self.env.stage.name());
            self.report(problem.note(format!("it belongs to: {allowed}")));
        }
    }

    pub(crate) fn require_vulkan(&self, what: &str, span: Span) {
        if !self.env.is_vulkan() {
            self.report(problem!(WrongTarget, span, "{what} exists only in GLSL for Vulkan").hint(Hint::Vulkan));
        }
    }

    pub(crate) fn require_spirv(&self, what: &str, span: Span) {
        if !self.env.is_spirv() {
            self.report(problem!(WrongTarget, span, "{what} exists only when compiling to SPIR-V").hint(Hint::Spirv));
        }
    }
}
