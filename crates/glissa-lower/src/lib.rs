//! A linked stage into a SPIR-V module, in one walk.
//!
//! Ids follow from the order in which things are first needed, and that order is glslang's, so that the two
//! compilers write the same bytes. Every type, constant and variable is therefore made at its first use, and the
//! order of calls in this crate is part of its result.

mod access;
mod atomics;
mod builtin_calls;
mod builtin_variables;
mod conditionals;
mod constants;
mod constructors;
mod conversions;
mod cooperative;
mod debug;
mod debug_scopes;
mod debug_types;
mod decorations;
mod effects;
mod emit;
mod entry_point;
mod expressions;
mod features;
mod functions;
mod heaps;
mod images;
mod intrinsics;
mod memory;
mod memory_model;
mod messages;
mod modes;
mod named_constants;
mod operators;
mod parts;
mod quirks;
mod shapes;
mod signature;
mod small_floats;
mod statements;
mod storage;
mod stores;
mod structs;
mod subgroups;
mod textures;
mod types;
mod variables;

use std::cell::{Cell, OnceCell};

use emit::Evaluation;
use glissa_ir::{Ir, Modes, Unit};
use glissa_language::{Extension, SpirvVersion};
use glissa_source::{Diagnostic, Diagnostics, Names, Sources, Span};
use glissa_spirv::{BlockId, Builder, FunctionId, Header, Id, Op};
use memory_model::Model;
use smallvec::SmallVec;

/// How much the module says about its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugLevel {
    /// `-g`: `OpLine`, the source text, and how it was processed.
    pub lines: bool,
    /// `-gV`: NonSemantic.Shader.DebugInfo.
    pub non_semantic: bool,
    /// `-gVS`: the source text within that.
    pub non_semantic_source: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The generator word of the header.
    pub generator: u32,
    /// The entry point's name in the module; `main` if `None`.
    pub entry_point: Option<&'a str>,
    /// `--no-link`: there is no entry point, and every function is exported.
    pub library: bool,
    /// `--nan-clamp`
    pub nan_clamp: bool,
    /// `--discard-is-terminate`: from SPIR-V 1.6 on, `discard` does not leave a helper invocation behind.
    pub discard_is_terminate: bool,
    pub debug: DebugLevel,
    /// For debug information: the stage's first file, then those that it includes.
    pub files: &'a [glissa_source::FileId],
    /// For debug information: the texts of `OpModuleProcessed`, in order.
    pub processes: &'a [String],
    /// For `debug.non_semantic`: the arguments after the program's name, and the working folder.
    pub command_line: &'a str,
    pub working_folder: &'a str,
}

/// The most ids that every SPIR-V consumer must take.
const MOST_IDS: u32 = 0x3f_ffff;

/// The module of one linked stage, or `None` after reporting an error.
pub fn lower(
    ir: &Ir,
    unit: &Unit,
    names: &Names,
    sources: &Sources,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<u32>> {
    let version = unit.env.target.spirv.unwrap_or(SpirvVersion::V1_0);
    let mut lowerer = Lowerer {
        ir,
        unit,
        names,
        sources,
        options,
        version,
        memory_model: memory_model::choose(ir, unit),
        module: Builder::for_ids(unit.exprs.len() * 5 / 4),
        function: FunctionId::default(),
        block: BlockId::default(),
        evaluation: Evaluation::Instructions,
        error: OnceCell::new(),
        statement: Span::NONE,
        shapes: Default::default(),
        heap_starts: Default::default(),
        uses: Default::default(),
        is_exhausted: Cell::new(false),
        imports: SmallVec::new(),

        types: types::TypeCache::new(ir),
        variables: variables::Variables::new(ir, unit),
        functions: Default::default(),
        flow: statements::Flow::default(),
        heaps: heaps::Heaps::default(),
        debug: debug::DebugState::default(),
    };
    lowerer.stage();
    if let Some(span) = lowerer.flow.too_deep() {
        let warning = Diagnostic::warning("deep-control-flow", span, "control flow is nested more than 1,023 deep");
        let note = "that is SPIR-V's limit, in which each `else if` counts as a level; a driver may refuse the module";
        diagnostics.push(warning.note(note));
    }
    lowerer.finish(diagnostics)
}

struct Lowerer<'a> {
    ir: &'a Ir,
    unit: &'a Unit,
    names: &'a Names,
    sources: &'a Sources,
    options: &'a Options<'a>,
    version: SpirvVersion,
    memory_model: Model,
    module: Builder,
    /// Where instructions go.
    function: FunctionId,
    block: BlockId,
    evaluation: Evaluation,
    error: OnceCell<Diagnostic>,
    statement: Span,
    shapes: shapes::Shapes,
    heap_starts: heaps::HeapStarts,
    uses: quirks::Uses,
    /// Whether the ids have run out. From then on aggregates count as empty, so that the walk soon ends.
    is_exhausted: Cell<bool>,
    imports: SmallVec<[(&'a str, Id); 2]>,

    types: types::TypeCache,
    variables: variables::Variables,
    functions: functions::Functions,
    flow: statements::Flow,
    heaps: heaps::Heaps,
    debug: debug::DebugState,
}

impl Lowerer<'_> {
    fn finish(self, diagnostics: &mut Diagnostics) -> Option<Vec<u32>> {
        let header = Header { version: self.version.word(), generator: self.options.generator };
        let error = if self.is_exhausted.get() || self.module.bound() > MOST_IDS {
            Diagnostic::error(
                "too-many-ids",
                Span::NONE,
                "the shader needs more than the 4,194,303 ids that SPIR-V allows",
            )
            .note("comparing large arrays, or copying them between layouts, takes ids for each element")
        } else if let Some(error) = self.error.into_inner() {
            error
        } else if let Ok(words) = self.module.finish(header) {
            // Instructions that a shader gives by number can be anything.
            let is_checked = cfg!(debug_assertions) && !self.unit.extensions.contains(Extension::EXT_spirv_intrinsics);
            let Some(Err(flaw)) = is_checked.then(|| glissa_spirv::check(&words)) else { return Some(words) };
            Diagnostic::internal(Span::NONE, &format!("the module is malformed: {flaw}"))
        } else {
            Diagnostic::error(
                "instruction-too-long",
                Span::NONE,
                "the shader needs an instruction of more than 65,535 words",
            )
            .note("SPIR-V cannot hold an array constant, a structure, a `switch` or a name that long")
        };
        diagnostics.push(error);
        None
    }

    fn has_mode(&self, mode: Modes) -> bool {
        self.unit.layout.modes.intersects(mode)
    }

    /// Whether `count` more ids can be had.
    fn has_ids_for(&self, count: u32) -> bool {
        self.is_exhausted.set(self.is_exhausted.get() || self.module.bound().saturating_add(count) > MOST_IDS);
        !self.is_exhausted.get()
    }

    /// The function that the module starts in. A library has none.
    fn entry_function(&self) -> Option<glissa_ir::FunctionId> {
        self.unit.entry_point.filter(|_| !self.options.library)
    }

    /// Reports what SPIR-V cannot express, and gives an undefined value for the walk to go on with.
    #[cold]
    fn unsupported(&mut self, span: Span, what: &str) -> Id {
        self.error
            .get_or_init(|| Diagnostic::error("not-in-spirv", span, format!("{what} cannot be compiled to SPIR-V")));
        let ty = self.bool_type();
        self.module.intern(Op::Undef, ty, &[])
    }

    /// Says where an internal error would be.
    fn note_statement(&mut self, span: Span) {
        self.statement = span;
    }

    /// What an earlier phase promises. If it is missing, that is an internal error, and the module is dropped.
    #[inline]
    #[track_caller]
    fn sure_or<T>(&self, promised: Option<T>, stand_in: T) -> T {
        let Some(value) = promised else {
            self.report_broken_promise();
            return stand_in;
        };
        value
    }

    /// [`Self::sure_or`], for a type with a default to go on with.
    #[inline]
    #[track_caller]
    fn sure<T: Default>(&self, promised: Option<T>) -> T {
        self.sure_or(promised, T::default())
    }

    #[cold]
    #[track_caller]
    fn report_broken_promise(&self) {
        let _ = self.error.set(Diagnostic::internal(self.statement, "lowering lacks something that it relies on"));
    }

    /// The type of a value.
    #[inline]
    #[track_caller]
    fn type_of(&self, value: Id) -> Id {
        self.sure(self.module.result_type(value))
    }

    /// An operand that the instruction of `id` must have.
    #[inline]
    #[track_caller]
    fn operand_of(&self, id: Id, index: usize) -> u32 {
        self.sure(self.module.find_operand(id, index))
    }
}
