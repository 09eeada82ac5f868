//! A compile one step at a time: analyse shaders, link them, map bindings, lower a stage.
//!
//! This is for tools that hold results between steps, such as a language server. [`Compiler`] runs the same steps in a
//! row. The results show the compiler's own data structures, so this module may change in any release.
//!
//! ```
//! use glissa::steps::{Reading, Session};
//! use glissa::{Compiler, Source, Stage};
//!
//! let compiler = Compiler::new();
//! let mut session = Session::new();
//! let source = Source::new("idle.comp", Stage::Compute, "#version 450\nvoid main() {}");
//! let shader = session.analyze(&compiler, &source, Reading::Target);
//! let linked = session.link(&compiler, vec![shader]).unwrap();
//! let program = session.map(&compiler, linked).unwrap();
//! let module = session.lower(&compiler, &program, &program.stages()[0]).unwrap();
//! assert_eq!(module.words(), compiler.compile(&source).unwrap().words());
//! ```

mod advice;
mod editor;
mod engine;
mod options;
mod validity;

use std::collections::BTreeMap;
use std::sync::Arc;

use glissa_ir::{Ir, Unit};
use glissa_lower::SourceFile;
pub use glissa_preprocess::Reading;
use glissa_preprocess::{Includer, Preprocessed, Spacing};
use glissa_source::{Code, Depth, Diagnostic, Diagnostics, Names, Severity, Sources, Span, WarningPolicy};
use glissa_syntax::Reader;

pub use self::editor::{PROBE, Recording};
pub use self::engine::Provenance;
use self::validity::EmbeddedText;
use crate::host::{Hosted, without_added_text};
use crate::includes::{IncludeLog, Resolver};
use crate::message::{Context, Root};
use crate::{Compiler, DebugInfo, Message, Module, Phase, Source, Stage, Switch};

/// The files, names, types and messages that the steps of one compile share. Their results mean nothing in another
/// session, unless that is a later clone of it.
#[derive(Clone)]
pub struct Session {
    /// Messages that were handed out keep it as it was; a later step then changes a copy.
    context: Arc<Context>,
    ir: Ir,
    diagnostics: Diagnostics,
    /// See [`glissa_preprocess::Options::named`].
    names_files: bool,
    /// Of the last shader that was read.
    include_log: IncludeLog,
}

/// One analysed shader. It has its types and names even if it has errors.
#[derive(Clone)]
pub struct Shader {
    unit: Unit,
    depth: Depth,
    has_errors: bool,
}

/// The stages of a program, before bindings and locations are given out.
#[derive(Clone)]
pub struct Linked(Program);

/// The stages of a program, ready to be lowered and reflected.
#[derive(Clone)]
pub struct Program {
    stages: Vec<Unit>,
    depth: Depth,
}

impl Shader {
    /// Its globals, functions and layout. Their ids belong to [`Session::ir`].
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// Whether analysing it gave an error.
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }
}

impl Program {
    /// In pipeline order.
    pub fn stages(&self) -> &[Unit] {
        &self.stages
    }

    pub(crate) fn into_stages(self) -> Vec<Unit> {
        self.stages
    }
}

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

/// A step that fails gives the phase that is to blame. [`Session::messages`] says why.
impl Session {
    /// A session that has read nothing.
    pub fn new() -> Session {
        Session {
            context: Arc::new(Context::new(Sources::new(), Names::new())),
            ir: Ir::default(),
            diagnostics: Diagnostics::new(),
            names_files: true,
            include_log: IncludeLog::default(),
        }
    }

    /// A session in which `__FILE__` and messages call a shader 0, as an OpenGL driver does.
    pub fn without_file_names() -> Session {
        Session { names_files: false, ..Session::new() }
    }

    /// The types, variables, functions and expressions of all shaders so far.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// The text of each name in [`Session::ir`].
    pub fn names(&self) -> &Names {
        &self.context.names
    }

    /// The files that were read, and where each span lies in them.
    pub fn sources(&self) -> &Sources {
        &self.context.sources
    }

    /// Preprocesses, parses and checks one shader.
    pub fn analyze(&mut self, compiler: &Compiler, source: &Source, reading: Reading) -> Shader {
        let errors = self.diagnostics.error_count();
        let first = self.diagnostics.iter().len();
        let input = self.preprocess(compiler, source, reading, Product::Tokens);
        let Context { sources, names, .. } = Arc::make_mut(&mut self.context);
        let options = options::of_analysis(compiler);
        let mut reader = Reader::new(&input, sources, names, &mut self.diagnostics);
        let wants_checks = !compiler.checks.is_empty() && !compiler.has(Switch::NoWarnings);
        let mut record = wants_checks.then(glissa_sema::Record::default);
        let unit =
            glissa_sema::analyze(&mut reader, &options, names, &mut self.ir, &mut self.diagnostics, record.as_mut());
        reader.drop_consequences(&mut self.diagnostics);
        if compiler.forced_version.is_none() {
            advice::blame_missing_version(&mut self.diagnostics, first, &input.directives, sources);
        }
        let depth = reader.depth().max(unit.depth);
        let shader = Shader { depth, unit, has_errors: self.diagnostics.error_count() > errors };
        if let Some(record) = record
            && !shader.has_errors
        {
            self.find_bugs(compiler, &shader, &input, &record);
        }
        shader
    }

    /// Runs the bug checks on the shader that was read last.
    #[inline(never)]
    fn find_bugs(&mut self, compiler: &Compiler, shader: &Shader, input: &Preprocessed, record: &glissa_sema::Record) {
        let Context { sources, names, roots, .. } = &*self.context;
        let checked = glissa_lint::Shader {
            ir: &self.ir,
            unit: &shader.unit,
            record,
            tokens: &input.tokens,
            names,
            sources,
            root: roots.last().map(|root| root.file).unwrap_or_default(),
            shifts_bindings: !compiler.mapping.shifts.is_empty(),
            is_library: compiler.has(Switch::NoLink),
        };
        let Some(find_bugs) = compiler.find_bugs else { return };
        let findings = shader.depth.run(|| find_bugs(&checked, compiler.checks));
        for finding in findings.unwrap_or_else(|problem| vec![problem]) {
            self.diagnostics.push(finding);
        }
    }

    /// Joins the shaders of each stage, and checks the stages against each other. No step may have failed before.
    pub fn link(&mut self, compiler: &Compiler, shaders: Vec<Shader>) -> Result<Linked, Phase> {
        self.blame_errors_on(Phase::Compile)?;
        if let Some(name) = compiler.source_entry_point.as_ref().filter(|name| *name != "main") {
            let message = format!("the entry point of a GLSL shader is always `main`, and cannot be `{name}`");
            self.diagnostics.push(Diagnostic::new(Code::MissingEntryPoint, Span::NONE, message));
            return Err(Phase::Link);
        }
        let depth = shaders.iter().fold(Depth::Shallow, |depth, shader| depth.max(shader.depth));
        let units = shaders.into_iter().map(|shader| shader.unit).collect();
        let options = options::of_linking(compiler);
        let linked =
            self.change(depth, |ir, names, diagnostics| glissa_link::link(units, &options, ir, names, diagnostics))?;
        self.blame_errors_on(if linked.is_mismatched { Phase::Link } else { Phase::Compile })?;
        Ok(Linked(Program { stages: linked.stages, depth }))
    }

    /// Shifts bindings, and gives out those and the locations that are missing, as the compiler's options say.
    pub fn map(&mut self, compiler: &Compiler, Linked(program): Linked) -> Result<Program, Phase> {
        self.map_stages(compiler, &program, 0..program.stages.len())?;
        Ok(program)
    }

    /// The module of one of the program's stages.
    pub fn lower(&mut self, compiler: &Compiler, program: &Program, stage: &Unit) -> Result<Module, Phase> {
        let files = if compiler.has_source_info() { self.files_of(stage.env.stage) } else { Vec::new() };
        let processes = crate::processes::processes(compiler, stage.env.stage);
        let options = options::of_lowering(compiler, &files, &processes);
        self.lower_with(compiler, program, stage, &options, EmbeddedText::Compiled)
    }

    fn lower_with(
        &mut self,
        compiler: &Compiler,
        program: &Program,
        stage: &Unit,
        options: &glissa_lower::Options,
        text: EmbeddedText,
    ) -> Result<Module, Phase> {
        let Context { names, sources, .. } = &*self.context;
        let ir = &self.ir;
        let lowered =
            program.depth.run(|| glissa_lower::lower(ir, stage, names, sources, options, &mut self.diagnostics));
        let lowered = self.reported(lowered)?.ok_or(Phase::Compile)?;
        let errors = self.diagnostics.error_count();
        let is_vetted = self.vet(compiler, program, stage, options, &lowered, text);
        if self.diagnostics.error_count() > errors {
            return Err(Phase::Compile);
        }
        let module = Module { stage: Some(stage.env.stage), words: lowered.words, is_vetted };
        Ok(if compiler.debug_info == DebugInfo::Stripped { module.stripped() } else { module })
    }

    /// All errors and warnings so far, in reading order, with the compiler's options for warnings applied.
    pub fn messages(&self, compiler: &Compiler) -> Vec<Message> {
        let message = |mut diagnostic: Diagnostic| {
            if let Some(host) = &compiler.host {
                diagnostic = without_added_text(diagnostic, host, self.sources())?;
            }
            if diagnostic.severity == Severity::Warning {
                let policy = diagnostic.code.warning_policy();
                if compiler.has(Switch::NoWarnings) && policy != WarningPolicy::NeverSilenced {
                    return None;
                }
                let is_promoted = compiler.has(Switch::WarningsAreErrors) && policy != WarningPolicy::NeverPromoted;
                if compiler.checks.is_error(diagnostic.code.name()).unwrap_or(is_promoted) {
                    diagnostic.severity = Severity::Error;
                }
            }
            advice::word_hints(&mut diagnostic, compiler.hint_wording);
            Some(Message::new(diagnostic, self.context.clone()))
        };
        self.diagnostics.clone().into_sorted().into_iter().filter_map(message).collect()
    }

    pub(crate) fn preprocess(
        &mut self,
        compiler: &Compiler,
        source: &Source,
        reading: Reading,
        product: Product,
    ) -> Preprocessed {
        let Context { sources, names, roots, skipped_includes } = Arc::make_mut(&mut self.context);
        let mut resolver = Resolver::new(compiler);
        let mut hosted = compiler.host.as_ref().map(|host| Hosted::new(host, source, &mut resolver));
        let text = hosted.as_ref().map_or_else(|| source.text.clone(), Hosted::text);
        let mut preamble = compiler.preamble_text(source);
        if let Some(hosted) = &mut hosted {
            preamble += &hosted.before();
        }
        let host = compiler.host.as_ref().map(|host| &*host.0);
        let root = sources.add_file(source.name.clone(), text);
        roots.push(Root { stage: source.stage, file: root });
        let options = glissa_preprocess::Options {
            stage: source.stage,
            target: compiler.language_target(),
            default_version: compiler.default_version,
            forced_version: compiler.forced_version,
            least_version: host.and_then(|host| host.least_version),
            preamble: &preamble,
            postamble: host.map_or("", |host| host.after(source.stage, &source.name, &source.text)),
            named: self.names_files && !source.name.is_empty(),
            later_strings: &source.later_strings,
            client_macros: compiler.client_macros,
            relaxed_errors: compiler.has(Switch::RelaxedErrors),
            reading,
            enable_includes: compiler.is_shaderc,
            allows_redefinition: host.is_some_and(|host| host.allows_redefinition),
            bare_includes: host.is_some_and(|host| host.bare_includes.is_some()),
            text: if let Product::Text(spacing) = product { Some(spacing) } else { None },
            editing: if let Product::Record(editing) = product { Some(editing) } else { None },
            cache: compiler.cache.as_ref(),
        };
        let includer: &mut dyn Includer = match &mut hosted {
            Some(hosted) => hosted,
            None => &mut resolver,
        };
        let mut input = glissa_preprocess::preprocess(root, &options, includer, sources, names, &mut self.diagnostics);
        skipped_includes.append(&mut input.skipped_includes);
        self.include_log = resolver.log;
        input
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter()
    }

    /// Puts other messages in the place of those so far.
    pub(crate) fn replace_messages(&mut self, diagnostics: Diagnostics) {
        self.diagnostics = diagnostics;
    }

    pub(crate) fn into_storage(self) -> (Arc<Context>, Ir) {
        (self.context, self.ir)
    }

    /// Runs a phase that changes the typed tree, on the stack that it needs.
    fn change<T: Send>(
        &mut self,
        depth: Depth,
        phase: impl FnOnce(&mut Ir, &mut Names, &mut Diagnostics) -> T + Send,
    ) -> Result<T, Phase> {
        let names = &mut Arc::make_mut(&mut self.context).names;
        let result = depth.run(|| phase(&mut self.ir, names, &mut self.diagnostics));
        self.reported(result)
    }

    fn reported<T>(&mut self, result: Result<T, Diagnostic>) -> Result<T, Phase> {
        result.map_err(|problem| {
            self.diagnostics.push(problem);
            Phase::Compile
        })
    }

    fn blame_errors_on(&self, phase: Phase) -> Result<(), Phase> {
        if self.diagnostics.has_errors() { Err(phase) } else { Ok(()) }
    }

    /// A stage's first file, then the files that its sources include, sorted by name. glslang leaves out empty ones.
    fn files_of(&self, stage: Stage) -> Vec<SourceFile> {
        let Context { sources, roots, .. } = &*self.context;
        let mut by_name = BTreeMap::new();
        for (id, file) in sources.files() {
            let is_included = self.context.root_of(id).is_some_and(|root| root.stage == stage && root.file != id);
            if is_included && file.name != glissa_preprocess::PREAMBLE_NAME && !file.text.is_empty() {
                by_name.insert(&file.name, id);
            }
        }
        let first = roots.iter().find(|root| root.stage == stage).map(|root| root.file);
        let files = first.into_iter().chain(by_name.into_values()).map(|id| sources.file(id));
        files.map(|file| SourceFile { name: file.name.clone(), text: file.text.clone() }).collect()
    }
}

/// What preprocessing is to give.
#[derive(Clone, Copy)]
pub(crate) enum Product<'a> {
    Tokens,
    Text(Spacing),
    /// Tokens, and what an editor needs.
    Record(glissa_preprocess::Editing<'a>),
}
