//! A linked stage into a SPIR-V module, in one walk.
//!
//! Ids follow from the order in which things are first needed, and that order is glslang's, so that the two
//! compilers write the same bytes. Every type, constant and variable is therefore made at its first use, and the
//! order of calls in this crate is part of its result.
//!
//! The state has four layers, and each holds the one before it: `Input`, `Module`, `Code`, `Walk`. A function takes
//! the smallest layer that it needs, so its signature says what it may change.

mod calls;
mod code;
mod debug;
mod effects;
mod input;
mod interface;
mod memory_model;
mod module;
mod quirks;
mod types;
mod values;
mod walk;

use glissa_ir::{Ir, Unit};
use glissa_language::SpirvVersion;
use glissa_source::{Code, Diagnostic, Diagnostics, Names, Sources};

use crate::input::Input;
use crate::walk::Walk;

/// How much the module says about its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugLevel {
    /// `-g`: `OpLine`, the source text, and how it was processed.
    pub lines: bool,
    /// `-gV`: NonSemantic.Shader.DebugInfo.
    pub non_semantic: bool,
    /// `-gVS`: the source text within that.
    pub non_semantic_source: bool,
    /// Each variable is made at its declaration rather than at its first use, and `non_semantic` has lexical blocks.
    pub describes_declarations: bool,
    /// See [`trace`].
    pub has_spans_for_lines: bool,
}

/// A file as debug information has it.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: std::sync::Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The generator word of the header.
    pub generator: u32,
    /// The entry point's name in the module; `main` if `None`.
    pub entry_point: Option<&'a str>,
    /// Its name in non-semantic debug information, if that is another.
    pub entry_function: Option<&'a str>,
    /// `--no-link`: there is no entry point, and every function is exported.
    pub library: bool,
    /// `--nan-clamp`
    pub nan_clamp: bool,
    /// `--discard-is-terminate`: from SPIR-V 1.6 on, `discard` does not leave a helper invocation behind.
    pub discard_is_terminate: bool,
    pub debug: DebugLevel,
    /// For debug information: the stage's first file, then those that it includes.
    pub files: &'a [SourceFile],
    /// For debug information: the texts of `OpModuleProcessed`, in order.
    pub processes: &'a [String],
    /// For `debug.non_semantic`. Without it there is no `DebugEntryPoint`.
    pub invocation: Option<Invocation<'a>>,
}

/// How the compiler was run.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    pub compiler: &'a str,
    /// The arguments after the program's name.
    pub command_line: &'a str,
    pub working_folder: &'a str,
}

pub struct Lowered {
    pub words: Vec<u32>,
    /// Whether the module is valid, unless a warning has said otherwise. Any other needs the validator.
    pub is_ordinary: bool,
}

/// The module with an `OpLine` before its types, variables and code. Each line number is the position of a span.
pub fn trace(ir: &Ir, unit: &Unit, names: &Names, sources: &Sources, options: &Options) -> Option<Vec<u32>> {
    let debug = DebugLevel { lines: true, has_spans_for_lines: true, ..DebugLevel::default() };
    let files = [SourceFile { name: String::new(), text: [].into() }];
    let options = Options { debug, files: &files, processes: &[], ..*options };
    Some(lower(ir, unit, names, sources, &options, &mut Diagnostics::new())?.words)
}

/// The module of one linked stage, or `None` after reporting an error.
pub fn lower(
    ir: &Ir,
    unit: &Unit,
    names: &Names,
    sources: &Sources,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Lowered> {
    let version = unit.env.target.spirv.unwrap_or(SpirvVersion::V1_0);
    let input = Input { ir, unit, names, sources, options, version, memory_model: memory_model::choose(ir, unit) };
    let mut walk = Walk::new(&input);
    walk::stage(&mut walk);
    walk.code.module.write_imports();
    if let Some(span) = walk.code.flow.too_deep() {
        let warning = Diagnostic::new(Code::DeepControlFlow, span, "control flow is nested more than 1,023 deep");
        let note = "that is SPIR-V's limit, in which each `else if` counts as a level; a driver may refuse the module";
        diagnostics.push(warning.note(note));
    }
    walk.code.module.finish(diagnostics)
}
