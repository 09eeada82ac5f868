//! What a successful compile gives.

use std::fmt;
use std::sync::Arc;

use glissa_ir::{Ir, Unit};

use crate::message::Context;
use crate::{Message, Module};

/// The modules, warnings and interface of a compiled shader or program.
pub struct Output {
    pub(crate) modules: Vec<Module>,
    pub(crate) warnings: Vec<Message>,
    pub(crate) text: String,
    pub(crate) context: Arc<Context>,
    pub(crate) ir: Ir,
    pub(crate) stages: Vec<Unit>,
}

impl Output {
    /// The SPIR-V of the first stage. It is empty if no module was asked for.
    pub fn words(&self) -> &[u32] {
        self.modules.first().map_or(&[], Module::words)
    }

    /// One module for each stage, in pipeline order.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The result of [`crate::Compiler::preprocess`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the sources and of every file that they include, in reading order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let mut seen = std::collections::HashSet::new();
        let names = self.context.sources.files().map(|(_, file)| file.name.as_str());
        names.filter(move |&name| name != glissa_preprocess::PREAMBLE_NAME && seen.insert(name))
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Output")
            .field("modules", &self.modules)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
