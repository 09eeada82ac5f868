//! A shader's options, and what its debug information is to say.

use std::ffi::c_int;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glissa::steps::{Provenance, Session};
use glissa::{Backing, Compiler, ResourceKind, Source, Stage, Switch};

use crate::environment::Rules;
use crate::input::messages;

/// An option that says where something goes. It counts for the stage of its shader.
#[derive(Clone, PartialEq)]
pub enum Placement {
    Shift { kind: ResourceKind, set: Option<u32>, base: u32 },
    DefaultSet(u32),
    UniformBase(u32),
    Location(String, u32),
    Backing(String, Backing),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Preprocess,
    Parse,
}

#[derive(Clone, Default)]
pub struct Settings {
    pub compiler: Compiler,
    pub placements: Vec<Placement>,
    pub preamble: String,
    /// In place of that in `#version`, unless it is 0.
    pub overriding_version: c_int,
    pub entry_point: Option<String>,
    pub source_entry_point: Option<String>,
    /// Why the shader cannot be compiled with these options.
    pub refusal: Option<&'static str>,
    /// As in glslang, it grows with each call, in their order.
    pub provenance: Provenance,
}

/// A program shares them with its shaders, since what is set after linking still reaches the module.
#[derive(Clone, Default)]
pub struct SharedSettings(Arc<Mutex<Settings>>);

impl SharedSettings {
    /// A copy that later changes do not reach.
    pub fn snapshot(&self) -> SharedSettings {
        SharedSettings(Arc::new(Mutex::new(self.lock().clone())))
    }

    pub fn lock(&self) -> MutexGuard<'_, Settings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The options of mapping that a [`Compiler`] has only once for all stages.
#[derive(PartialEq)]
pub struct MappingRequest {
    pub switches: Vec<Switch>,
    uniforms: Vec<Placement>,
}

impl Settings {
    /// Gives `compiler` the placements, for one stage.
    pub fn place(&self, compiler: Compiler, stage: Stage) -> Compiler {
        self.placements.iter().fold(compiler, |compiler, placement| match placement {
            Placement::Shift { kind, set, base } => compiler.shift_bindings(*kind, Some(stage), *set, *base),
            Placement::DefaultSet(set) => compiler.default_set(Some(stage), *set),
            Placement::UniformBase(location) => compiler.uniform_base(*location),
            Placement::Location(name, location) => compiler.uniform_location(name, *location),
            Placement::Backing(name, backing) => compiler.block_backing(name, *backing),
        })
    }

    pub fn mapping_request(&self) -> MappingRequest {
        let switches = [Switch::AutoBindings, Switch::AutoLocations, Switch::BindingsPerKind];
        let is_for_uniforms = |it: &&Placement| matches!(it, Placement::UniformBase(_) | Placement::Location(..));
        MappingRequest {
            switches: switches.into_iter().filter(|&switch| self.compiler.has(switch)).collect(),
            uniforms: self.placements.iter().filter(is_for_uniforms).cloned().collect(),
        }
    }

    pub fn change(&mut self, change: impl FnOnce(Compiler) -> Compiler) {
        self.compiler = change(std::mem::take(&mut self.compiler));
    }

    /// Adds an `OpModuleProcessed`.
    pub fn record(&mut self, process: impl Into<String>) {
        self.provenance.processes.push(process.into());
    }

    pub fn set_entry_point(&mut self, name: &str) {
        self.entry_point = Some(name.into());
        self.record(format!("entry-point {name}"));
    }

    /// Records for debug information that `session` has read `source`, and with which options.
    pub fn record_reading(&mut self, step: Step, source: &Source, session: &Session, rules: &Rules, bits: u32) {
        // glslang's preprocessing knows nothing of the source entry point.
        let source_entry_point = if step == Step::Parse { self.source_entry_point.clone() } else { None };
        self.provenance.processes.extend(rules.processes());
        let flags = [
            (messages::RELAXED_ERRORS, "relaxed-errors"),
            (messages::SUPPRESS_WARNINGS, "suppress-warnings"),
            (messages::KEEP_UNCALLED, "keep-uncalled"),
        ];
        for (bit, process) in flags {
            if bits & bit != 0 {
                self.record(process);
            }
        }
        if let Some(name) = &source_entry_point {
            self.record(format!("source-entrypoint {name}"));
        }
        if bits & messages::HLSL_OFFSETS != 0 {
            self.record("hlsl-offsets");
        }
        // In glslang, a name that is set before parsing holds only together with a source entry point.
        if source_entry_point.is_none() {
            self.set_entry_point("main");
        }
        self.provenance.entry_function = self.entry_point.clone();
        if bits & messages::DEBUG_INFO != 0 {
            if !source.name().is_empty() {
                self.provenance.name = source.name().into();
            }
            self.provenance.text.extend_from_slice(source.text());
        }
        for file in session.included_files().filter(|file| !file.text.is_empty()) {
            self.provenance.includes.insert(file.name.clone(), file.text.clone());
        }
    }
}
