//! What a successful compile gives.

use std::fmt;
use std::sync::Arc;

use glissa_ir::{Ir, Unit};

use crate::message::Context;
use crate::reflect::{ListingOption, ListingTooLong, Reflection};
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

    /// The warnings of the compile.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// What a pipeline layout needs.
    ///
    /// ```
    /// use glissa::{Compiler, Source, Stage};
    ///
    /// let text = "#version 450
    ///     layout(set = 1, binding = 2) uniform Camera { vec3 eye; mat4 view; };
    ///     void main() { gl_Position = view * vec4(eye, 1.0); }";
    /// let output = Compiler::new().compile(&Source::new("camera.vert", Stage::Vertex, text))?;
    /// let camera = &output.reflection().resources[0];
    /// assert_eq!((camera.set, camera.binding, camera.size), (1, 2, 80));
    /// assert_eq!(camera.members[1].offset, 16);
    /// # Ok::<(), glissa::Error>(())
    /// ```
    pub fn reflection(&self) -> Reflection {
        glissa_link::reflect::reflect(&self.ir, &self.stages, &self.context.names)
    }

    /// The active resources in OpenGL's terms, as `glslang -q` prints them. If there are too many, the list is cut
    /// short, and its last line says so.
    pub fn active_resources(&self, options: &[ListingOption]) -> String {
        glissa_link::reflect::active_resources(&self.ir, &self.stages, &self.context.names, options).text(&self.stages)
    }

    /// As [`Output::active_resources`], but it fails where that would cut the list short.
    pub fn try_active_resources(&self, options: &[ListingOption]) -> Result<String, ListingTooLong> {
        let table = glissa_link::reflect::active_resources(&self.ir, &self.stages, &self.context.names, options);
        Ok(table.complete()?.text(&self.stages))
    }

    /// The result of [`crate::Compiler::preprocess`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the sources and of every file that they include, in reading order. Other paths that led to a
    /// file with `#pragma once` come last, since a build depends on where they lead.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let mut seen = std::collections::HashSet::new();
        let names = self.context.sources.files().map(|(_, file)| file.name.as_str());
        let names = names.chain(self.context.skipped_includes.iter().map(String::as_str));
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
