//! Runs the phases in order.

use std::sync::Arc;

use glissa_ir::{Ir, Unit};
use glissa_preprocess::Preprocessed;
use glissa_source::{Diagnostic, Diagnostics, FileId, Names, Severity, Sources, Span};
use glissa_syntax::Reader;

use crate::includes::Resolver;
use crate::message::Context;
use crate::{Compiler, DebugInfo, Error, Message, Module, Output, Phase, Source, Stage, Switch, shaderc};

/// Nesting up to here fits on any caller's stack.
const SHALLOW: u32 = 48;
/// Deeper shaders are compiled on a thread of their own, with a stack for this much.
const DEEPEST: u32 = 4000;
const DEEP_STACK: usize = 256 << 20;

const LAST_LEGACY_VERSION: u16 = 330;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Text,
    Validation,
    Program,
}

/// The state of one compile.
struct Job<'a> {
    compiler: &'a Compiler,
    goal: Goal,
    /// See [`glissa_preprocess::Options::legacy`].
    legacy: Option<u16>,
    sources: Sources,
    names: Names,
    diagnostics: Diagnostics,
    ir: Ir,
    /// The root file of each shader.
    roots: Vec<(Stage, FileId)>,
    stages: Vec<Unit>,
    modules: Vec<Module>,
    phase: Phase,
}

pub fn run(compiler: &Compiler, sources: &[Source], goal: Goal) -> Result<Output, Error> {
    let first = attempt(Job::new(compiler, goal), sources);
    // GLSL 1.40 to 3.30 may be written for Vulkan or for a driver, and only trying tells. The nearer reading reports.
    match first {
        Err(error) if compiler.is_legacy() && error.phase == Phase::Compile => {
            let second = attempt(Job { legacy: Some(LAST_LEGACY_VERSION), ..Job::new(compiler, goal) }, sources);
            second.map_err(|other| std::cmp::min_by_key(other, error, |it| it.messages.len()))
        }
        _ => first,
    }
}

fn attempt(mut job: Job, sources: &[Source]) -> Result<Output, Error> {
    let goal = job.goal;
    let mut inputs: Vec<Preprocessed> = sources.iter().map(|source| job.preprocess(source)).collect();
    if goal == Goal::Text {
        let text = inputs
            .pop()
            .map(|input| if job.compiler.is_shaderc { shaderc::text(input, &job.sources) } else { input.text });
        return job.finish(text.unwrap_or_default());
    }
    let preprocessed = job.diagnostics.clone();
    if let Some(inputs) = job.translate(inputs, SHALLOW) {
        (job.diagnostics, job.ir) = (preprocessed, Ir::default());
        let started = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(DEEP_STACK);
            thread.spawn_scoped(scope, || job.translate(inputs, DEEPEST)).map(drop)
        });
        if let Err(error) = started {
            let message =
                format!("this shader nests so deep that it needs a thread of its own, and none started: {error}");
            job.diagnostics.push(Diagnostic::error("limit", Span::NONE, message));
        }
    }
    job.finish(String::new())
}

pub fn declared_stage(compiler: &Compiler, source: &Source) -> Result<Option<Stage>, Error> {
    let mut job = Job::new(compiler, Goal::Text);
    let input = job.preprocess(source);
    // Other problems are for the compile itself to report, under the right stage.
    job.diagnostics = Diagnostics::new();
    let declared = shaderc::declared_stage(&input.stage_pragmas, &job.names, &mut job.diagnostics);
    job.finish(String::new()).map(|_| declared)
}

impl<'a> Job<'a> {
    fn new(compiler: &'a Compiler, goal: Goal) -> Self {
        Job {
            compiler,
            goal,
            legacy: compiler.is_legacy().then_some(0),
            sources: Sources::new(),
            names: Names::new(),
            diagnostics: Diagnostics::new(),
            ir: Ir::default(),
            roots: Vec::new(),
            stages: Vec::new(),
            modules: Vec::new(),
            phase: Phase::Compile,
        }
    }

    fn preprocess(&mut self, source: &Source) -> Preprocessed {
        let compiler = self.compiler;
        let root = self.sources.add_file(source.name.clone(), source.text.clone());
        self.roots.push((source.stage, root));
        let options = glissa_preprocess::Options {
            stage: source.stage,
            target: compiler.language_target(),
            default_version: compiler.default_version,
            forced_version: compiler.forced_version,
            preamble: &compiler.preamble_text(source),
            named: self.goal != Goal::Validation,
            relaxed_errors: compiler.has(Switch::RelaxedErrors),
            legacy: self.legacy,
            text: self.goal == Goal::Text,
        };
        let mut resolver = Resolver::new(compiler);
        let includer = &mut |request: crate::IncludeRequest| resolver.resolve(request);
        glissa_preprocess::preprocess(
            root,
            &options,
            includer,
            &mut self.sources,
            &mut self.names,
            &mut self.diagnostics,
        )
    }

    /// Everything after preprocessing. Hands the inputs back if they need more than `deepest` and can have it.
    fn translate(&mut self, inputs: Vec<Preprocessed>, deepest: u32) -> Option<Vec<Preprocessed>> {
        let mut units = Vec::with_capacity(inputs.len());
        for input in &inputs {
            let mut reader = Reader::new(input, &self.names, deepest, &mut self.diagnostics);
            units.push(self.analyze(&mut reader));
            if deepest < DEEPEST && reader.is_too_deep() {
                return Some(inputs);
            }
        }
        drop(inputs);
        if self.goal == Goal::Program && !self.diagnostics.has_errors() {
            self.link(units);
        }
        if self.compiler.language_target().spirv.is_some() && !self.diagnostics.has_errors() {
            self.lower();
        }
        None
    }

    fn analyze(&mut self, reader: &mut Reader) -> Unit {
        let compiler = self.compiler;
        let options = glissa_sema::Options {
            limits: &compiler.limits.0,
            entry_point: "main",
            relaxed_errors: compiler.has(Switch::RelaxedErrors),
            auto_locations: compiler.has(Switch::AutoLocations),
            // A block that may yet become a push constant has its binding checked by linking.
            auto_bindings: compiler.has(Switch::AutoBindings) || compiler.changes_backings(),
            legacy: compiler.is_legacy(),
            relaxed_binding_limits: compiler.has(Switch::RelaxedBindingLimits),
        };
        glissa_sema::analyze(reader, &options, &mut self.names, &mut self.ir, &mut self.diagnostics)
    }

    fn link(&mut self, units: Vec<Unit>) {
        let compiler = self.compiler;
        if let Some(name) = compiler.source_entry_point.as_ref().filter(|name| *name != "main") {
            let message = format!("the entry point of a GLSL shader is always `main`, and cannot be `{name}`");
            self.phase = Phase::Link;
            return self.diagnostics.push(Diagnostic::error("missing-entry-point", Span::NONE, message));
        }
        let options = glissa_link::Options {
            limits: &compiler.limits.0,
            target: compiler.language_target(),
            legacy: compiler.is_legacy(),
            library: compiler.has(Switch::NoLink),
            entry_point: "main",
            keep_uncalled: compiler.has(Switch::KeepUncalled),
            validate_io: compiler.has(Switch::ValidateIo),
            optimize_io: compiler.has(Switch::OptimizeIo),
            combine_textures: compiler.has(Switch::AutoSampledTextures),
            invert_y: compiler.has(Switch::InvertY),
            mapping: &compiler.mapping,
            relaxed_blocks: &compiler.relaxed_blocks,
        };
        let linked = glissa_link::link(units, &options, &mut self.ir, &mut self.names, &mut self.diagnostics);
        (self.stages, self.phase) = (linked.stages, if linked.is_mismatched { Phase::Link } else { Phase::Compile });
    }

    /// A stage's first file, then the files that its sources include, sorted by name.
    fn files_of(&self, stage: Stage) -> Vec<FileId> {
        let root_of = |file| self.roots.iter().rfind(|root| root.1 <= file).filter(|root| root.0 == stage);
        let is_included =
            |id, name: &str| name != glissa_preprocess::PREAMBLE_NAME && root_of(id).is_some_and(|root| root.1 != id);
        let included: std::collections::BTreeMap<_, _> = self
            .sources
            .files()
            .filter(|(id, file)| is_included(*id, &file.name))
            .map(|(id, file)| (&file.name, id))
            .collect();
        self.roots
            .iter()
            .find(|root| root.0 == stage)
            .map(|root| root.1)
            .into_iter()
            .chain(included.into_values())
            .collect()
    }

    fn lower(&mut self) {
        let compiler = self.compiler;
        for unit in &self.stages {
            let processes = crate::processes::processes(compiler, unit.env.stage);
            let options = glissa_lower::Options {
                generator: compiler.generator,
                entry_point: compiler.entry_point.as_deref(),
                library: compiler.has(Switch::NoLink),
                nan_clamp: compiler.has(Switch::NanClamp),
                discard_is_terminate: compiler.has(Switch::DiscardIsTerminate),
                debug: glissa_lower::DebugLevel {
                    lines: compiler.debug_info == DebugInfo::Lines,
                    non_semantic: matches!(
                        compiler.debug_info,
                        DebugInfo::NonSemantic | DebugInfo::NonSemanticWithSource
                    ),
                    non_semantic_source: compiler.debug_info == DebugInfo::NonSemanticWithSource,
                },
                files: &if compiler.has_source_info() { self.files_of(unit.env.stage) } else { Vec::new() },
                processes: &processes,
                command_line: &compiler.invocation.0,
                working_folder: &compiler.invocation.1,
            };
            if let Some(words) =
                glissa_lower::lower(&self.ir, unit, &self.names, &self.sources, &options, &mut self.diagnostics)
            {
                let module = Module::of_stage(unit.env.stage, words);
                self.modules.push(if compiler.debug_info == DebugInfo::Stripped { module.stripped() } else { module });
            }
        }
    }

    fn finish(self, text: String) -> Result<Output, Error> {
        let Job { compiler, sources, names, diagnostics, ir, roots, stages, modules, phase, .. } = self;
        let context = Arc::new(Context { sources, names, roots });
        let mut messages = Vec::new();
        for mut diagnostic in diagnostics.into_sorted() {
            if diagnostic.severity == Severity::Warning {
                if compiler.has(Switch::NoWarnings) && diagnostic.code != "extension-used" {
                    continue;
                }
                if compiler.has(Switch::WarningsAreErrors) {
                    diagnostic.severity = Severity::Error;
                }
            }
            messages.push(Message::new(diagnostic, context.clone()));
        }
        if messages.iter().any(|message| message.severity() == Severity::Error) {
            return Err(Error { phase, messages });
        }
        Ok(Output { modules, warnings: messages, text, context, ir, stages })
    }
}
