//! `#extension`

use glissa_language::Extension::{self, *};
use glissa_language::{Behavior, ExtensionSet, SpirvVersion, Stage};
use glissa_source::{Code, Diagnostic, Hint, Severity, Span};

use crate::preprocessor::Preprocessor;
use crate::{ExtensionState, Gate, TokenKind};

fn with_implied(extension: Extension) -> ExtensionSet {
    extension.implied().iter().fold(ExtensionSet::of(&[extension]), |set, &each| set.union(&with_implied(each)))
}

impl Preprocessor<'_> {
    /// `# extension name : behavior`
    pub(crate) fn extension(&mut self, directive: Span) {
        let name = self.lex();
        if name.kind != TokenKind::Identifier {
            return self.expected("the name of an extension", name);
        }
        let span = self.mark_last(name);
        let colon = self.lex();
        if colon.kind != TokenKind::Colon {
            return self.expected("`:` and a behaviour such as `require`", colon);
        }
        let word = self.lex();
        let behavior = match self.word(word) {
            "require" => Behavior::Require,
            "enable" => Behavior::Enable,
            "warn" => Behavior::Warn,
            "disable" => Behavior::Disable,
            _ => return self.expected("`require`, `enable`, `warn` or `disable`", word),
        };
        if self.text.is_some() {
            self.write_directive(directive, &format!("#extension {} : {}", self.word(name), self.word(word)));
        }
        let text = self.names.text(name.name);
        match Extension::from_name(text) {
            Some(extension) => {
                self.check_extension(extension, behavior, span);
                let affected = with_implied(extension);
                self.set_behavior(affected, behavior, span);
                if behavior != Behavior::Disable {
                    self.extensions.requested = self.extensions.requested.union(&affected);
                }
            }
            None if text != "all" => self.unknown_extension(name.name, behavior, span),
            None if matches!(behavior, Behavior::Warn | Behavior::Disable) => {
                self.set_behavior(ExtensionSet::ALL, behavior, span);
            }
            None => self.error(span, Code::ExtensionAll, "`all` can only be set to `warn` or `disable`"),
        }
        let next = self.lex();
        if !next.ends_line() {
            self.expected("the end of the line", next);
        }
    }

    /// As if the preamble ended with `#extension GL_GOOGLE_include_directive : enable`.
    pub(crate) fn enable_includes(&mut self) {
        let affected = with_implied(GOOGLE_include_directive);
        let start = self.mark(self.reader.at, self.reader.at);
        self.set_behavior(affected, Behavior::Enable, start);
        self.extensions.requested = self.extensions.requested.union(&affected);
    }

    fn set_behavior(&mut self, affected: ExtensionSet, behavior: Behavior, span: Span) {
        let ExtensionState { on, warn } = *self.extension_state();
        let set = |old: ExtensionSet, member| if member { old.union(&affected) } else { old.without(&affected) };
        let state =
            ExtensionState { on: set(on, behavior != Behavior::Disable), warn: set(warn, behavior == Behavior::Warn) };
        self.extensions.change(span, state);
    }

    fn unknown_extension(&mut self, name: glissa_source::Name, behavior: Behavior, span: Span) {
        let severity = match behavior {
            // Preprocessed text may be meant for a compiler that knows the extension.
            Behavior::Require if self.text.is_some() => return,
            Behavior::Require => Severity::Error,
            _ => Severity::Warning,
        };
        let name = self.names.text(name);
        let known = self.diagnostics.nearest(name, Extension::ALL.iter().map(|each| each.name()));
        // Build scripts look for these words, to learn what the compiler can do.
        let problem = Diagnostic::new(Code::UnknownExtension, span, format!("extension not supported: {name}"));
        self.diagnostics.push(problem.with_severity(severity).did_you_mean(span, known));
    }

    fn check_extension(&mut self, extension: Extension, behavior: Behavior, span: Span) {
        let name = extension.name();
        if self.text.is_some() {
            return;
        }
        if let Some(needed) = extension.oldest_spirv()
            && behavior != Behavior::Disable
            && !self.environment.spirv_at_least(needed)
        {
            let minor = needed as u8;
            let error = Diagnostic::new(Code::Unavailable, span, format!("{name} needs SPIR-V 1.{minor} or later"));
            // The first version of Vulkan that can be asked for with that SPIR-V.
            let vulkan = match needed {
                SpirvVersion::V1_6 => 3,
                SpirvVersion::V1_4 | SpirvVersion::V1_5 => 2,
                _ => 1,
            };
            self.diagnostics.push(error.hint(Hint::VulkanVersion { minor: vulkan }));
        }
        if extension == ARB_bindless_texture && self.environment.is_spirv() {
            self.error(span, Code::Unavailable, format!("{name} cannot be compiled to SPIR-V"));
        }
        if matches!(extension, EXT_mesh_shader | NV_mesh_shader) {
            if !matches!(self.environment.stage, Stage::Task | Stage::Mesh | Stage::Fragment) {
                self.error(span, Code::Unavailable, format!("{name} is for task, mesh and fragment shaders"));
            }
            self.require(&Gate::new(450, 320, &[]), span, name);
            let rival = if extension == EXT_mesh_shader { NV_mesh_shader } else { EXT_mesh_shader };
            if self.extension_state().on.contains(rival) {
                self.error(span, Code::Unavailable, format!("{name} cannot be used together with {}", rival.name()));
            }
        }
    }
}
