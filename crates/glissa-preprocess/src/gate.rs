//! Whether a version or an extension provides a piece of syntax, and what to say if none does.

use glissa_language::{Behavior, Environment, Extension};
use glissa_source::{Code, Diagnostic, Span};

use crate::ExtensionState;

/// The first versions that have a feature, 0 for none, and the extensions that bring it to earlier ones.
#[derive(Clone, Copy, Debug)]
pub struct Gate<'a> {
    pub desktop: u16,
    pub es: u16,
    pub extensions: &'a [Extension],
}

impl<'a> Gate<'a> {
    pub const fn new(desktop: u16, es: u16, extensions: &'a [Extension]) -> Self {
        Gate { desktop, es, extensions }
    }

    /// A feature that no ES version has.
    pub const fn desktop(version: u16, extensions: &'a [Extension]) -> Self {
        Gate::new(version, 0, extensions)
    }

    /// A feature that only extensions have.
    pub const fn extensions(extensions: &'a [Extension]) -> Self {
        Gate::new(0, 0, extensions)
    }

    pub fn is_open(&self, environment: &Environment, state: &ExtensionState) -> bool {
        environment.at_least(self.desktop, self.es) || self.extensions.iter().any(|&each| state.on.contains(each))
    }

    /// An error if the gate is shut, or a warning if only an extension set to `warn` opens it.
    pub fn check(
        &self,
        environment: &Environment,
        state: &ExtensionState,
        span: Span,
        what: &str,
    ) -> Option<Diagnostic> {
        let with = |behavior| self.extensions.iter().find(|&&each| state.behavior(each) == behavior);
        if environment.at_least(self.desktop, self.es) || with(Behavior::Enable).is_some() {
            return None;
        }
        Some(match with(Behavior::Warn) {
            Some(used) => Diagnostic::new(Code::ExtensionUsed, span, format!("{what} uses {}", used.name())),
            None => self.refusal(environment, span, what),
        })
    }

    pub fn refusal(&self, environment: &Environment, span: Span, what: &str) -> Diagnostic {
        let (version, suffix, language) =
            if environment.is_es() { (self.es, " es", "ESSL") } else { (self.desktop, "", "desktop GLSL") };
        let error = |message| Diagnostic::new(Code::Unavailable, span, message);
        // The ARB extensions are for desktop GLSL and the OES ones for ESSL.
        let foreign = if environment.is_es() { "GL_ARB" } else { "GL_OES" };
        let extension = self.extensions.iter().map(|each| each.name()).find(|name| !name.starts_with(foreign));
        match (version, extension) {
            (0, None) => error(format!("{what} does not exist in {language}")),
            (0, Some(name)) => error(format!("{what} needs the extension {name}")).suggest_extension(name),
            (_, None) => error(format!("{what} needs `#version {version}{suffix}` or later")),
            (_, Some(name)) => error(format!("{what} needs `#version {version}{suffix}` or the extension {name}"))
                .suggest_extension(name),
        }
    }
}
