//! A shader as it was parsed.
//!
//! The shaders of a program must be analysed in one session, so linking analyses all but the first again. A unit has
//! all that this takes, and nothing that the caller does later changes the result.

use std::sync::Arc;

use glissa::steps::{self, Reading, Session};
use glissa::{Compiler, Source, Stage, Switch, Target};

use crate::environment::Rules;
use crate::preprocessed::Preprocessed;
use crate::settings::SharedSettings;

#[derive(Clone)]
pub struct Unit {
    /// The options at the time of parsing. It replays the includes.
    pub compiler: Compiler,
    pub source: Source,
    pub rules: Rules,
    pub reading: Reading,
    /// Whether `setDebugInfo` was on.
    pub has_declarations: bool,
    /// The preprocessed text that the caller had parsed, if `source` is the shader that gave it.
    pub stands_for: Option<Arc<Preprocessed>>,
    /// The options as they are now, for mapping and for making the module.
    pub settings: SharedSettings,
}

/// What `parse` made.
pub struct Analysis {
    pub session: Session,
    pub shader: steps::Shader,
}

impl Unit {
    pub fn stage(&self) -> Stage {
        self.source.stage()
    }

    pub fn analyze(&self, session: &mut Session) -> steps::Shader {
        session.analyze(&self.compiler, &self.source, self.reading)
    }

    /// The present options, for the target that the shader was parsed for.
    pub fn present_compiler(&self) -> Compiler {
        let settings = self.settings.lock();
        let compiler = self.rules.apply(settings.place(settings.compiler.clone(), self.stage()));
        compiler.entry_point(settings.entry_point.as_deref().unwrap_or("main"))
    }

    pub fn has_target(&self) -> bool {
        self.rules.target() != Target::Glsl
    }

    /// Makes a shader without a target one that is read in the same way, and is then fitted to SPIR-V.
    pub fn give_target(&mut self) {
        self.rules = self.rules.with_module();
        self.compiler = self.rules.apply(self.compiler.clone()).enable(Switch::Legacy);
        self.reading = Reading::NoTarget;
    }

    /// Makes it read the preprocessed text itself, whose columns debug information has.
    pub fn read_preprocessed_text(&mut self) {
        if let Some(preprocessed) = self.stands_for.take() {
            self.source = preprocessed.source(self.stage());
        }
    }
}
