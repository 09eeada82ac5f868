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

use std::cell::Cell;

use glissa_ir::{Ir, Modes, Unit};
use glissa_language::SpirvVersion;
use glissa_source::{Diagnostic, Diagnostics, Names, Sources, Span};
use glissa_spirv::{BlockId, Builder, FunctionId, Header, Id};
use memory_model::Model;
use rustc_hash::FxHashMap;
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
        specializing: false,
        needs_constant: false,
        error: None,
        is_exhausted: Cell::new(false),
        imports: SmallVec::new(),
        large_constants: FxHashMap::default(),
        types: types::Known::new(ir),
        variables: variables::Known::new(ir),
        functions: FxHashMap::default(),
        flow: statements::Flow::default(),
        heaps: heaps::Heaps::default(),
        debug: debug::State::default(),
    };
    lowerer.stage();
    if let Some(span) = lowerer.flow.too_deep {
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
    /// Whether operations become specialization constants instead.
    specializing: bool,
    /// Whether only a constant will do, as for the size of a type.
    needs_constant: bool,
    /// The first thing that could not be lowered. The walk goes on with the id 0.
    error: Option<Diagnostic>,
    /// Whether the ids have run out. From then on aggregates count as empty, so that the walk soon ends.
    is_exhausted: Cell<bool>,
    imports: SmallVec<[(&'a str, Id); 2]>,
    /// The large constants that were made, by their type and the address of their scalars.
    large_constants: FxHashMap<(glissa_ir::TypeId, *const glissa_ir::Value), Id>,
    types: types::Known,
    variables: variables::Known,
    functions: FxHashMap<glissa_ir::FunctionId, functions::Declared>,
    flow: statements::Flow,
    heaps: heaps::Heaps,
    debug: debug::State,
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
        } else if let Some(error) = self.error {
            error
        } else if let Ok(words) = self.module.finish(header) {
            return Some(words);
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

    fn unsupported(&mut self, span: Span, what: &str) -> Id {
        self.error.get_or_insert_with(|| {
            Diagnostic::error("not-in-spirv", span, format!("{what} cannot be compiled to SPIR-V"))
        });
        0
    }
}
