//! Turns a syntax tree into a typed unit: names, types, conversions, overloads, constants, precision and the rules of
//! the language. Nothing here knows of SPIR-V ids.
//!
//! What was reported once gets the type [`glissa_ir::TypeId::ERROR`], which every rule accepts, so that one mistake
//! gives one error.

#[macro_use]
mod report;

mod attributes;
mod builtin_variables;
mod checker;
mod decl;
mod expr;
mod features;
mod fold;
mod precise;
mod precision;
mod quirks;
mod restricted_loops;
mod scopes;
mod statements;

use checker::Checker;
use glissa_ir::{Ir, Modes, StageLayout, Unit};
use glissa_language::Limits;
use glissa_source::{Depth, Diagnostics, Names};
use glissa_syntax::tree::Item;
use glissa_syntax::{Directives, PragmaKind, Reader};
pub use report::CODES;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub limits: &'a Limits,
    /// The function that the stage starts in.
    pub entry_point: &'a str,
    /// Some errors become warnings.
    pub relaxed_errors: bool,
    /// Linking gives missing locations, so they are not an error.
    pub auto_locations: bool,
    /// Linking gives missing bindings, so they are not an error.
    pub auto_bindings: bool,
    /// `set` and `binding` may be as large as SPIR-V allows.
    pub relaxed_binding_limits: bool,
    /// A unit that is analysed with no target will still be compiled to SPIR-V.
    pub legacy: bool,
}

/// The typed unit. After errors it is still whole, with the error type in the place of what was reported.
pub fn analyze(
    reader: &mut Reader,
    options: &Options,
    names: &mut Names,
    ir: &mut Ir,
    diagnostics: &mut Diagnostics,
) -> Unit {
    let (directives, tokens) = (reader.directives(), reader.token_count());
    let (env, name_count) = (directives.environment, names.count());
    ir.exprs.reserve(tokens / 2);
    ir.values.reserve(tokens / 6);
    ir.arguments.reserve(tokens / 6);
    ir.variables.reserve(12 + tokens / 20);
    let unit = Unit {
        env,
        extensions: directives.extensions.requested,
        layout: initial_layout(directives),
        globals: Vec::with_capacity(16),
        builtins: Vec::new(),
        initializers: Vec::new(),
        initializer_calls: Vec::new(),
        functions: Vec::new(),
        entry_point: None,
        exprs: ir.exprs.len()..ir.exprs.len(),
    };
    let mut checker = Checker {
        tree: reader.new_tree(),
        directives,
        options,
        env,
        names,
        ir,
        diagnostics: diagnostics.into(),
        unit,
        scopes: scopes::Scopes::for_names(name_count),
        builtins: Default::default(),
        functions: Default::default(),
        precisions: precision::DefaultPrecisions::new(&env),
        interface: decl::Interface::new(&env),
        body: Default::default(),
        structs: Default::default(),
        constants: Default::default(),
    };
    checker.read_parts(reader);
    if reader.depth() == Depth::Deep
        && let Err(problem) = Depth::Deep.run(|| checker.read_parts(reader))
    {
        checker.report(problem);
    }
    checker.finish_stage();
    checker.finish_builtins();
    checker.check_restricted_indices();
    let Checker { mut unit, ir, .. } = checker;
    unit.exprs.end = ir.exprs.len();
    if unit.layout.modes.contains(Modes::PRECISE) {
        precise::propagate(ir, &unit);
    }
    unit
}

impl Checker<'_> {
    /// Analyses the parts that the reader gives on this stack.
    fn read_parts(&mut self, reader: &mut Reader) {
        let mut initializers = Vec::new();
        while reader.read(&mut self.tree, self.names, self.diagnostics.get_mut()) {
            for index in 0..self.tree.items.len() {
                match self.tree.items[index] {
                    Item::Declaration(declaration) => self.declaration(declaration, &mut initializers),
                    Item::Function { prototype, body } => self.function_definition(&prototype, body),
                    Item::Empty(span) => self.require(&features::EMPTY_DECLARATION, span),
                }
            }
        }
        self.unit.initializers.append(&mut initializers);
    }
}

fn initial_layout(directives: &Directives) -> StageLayout {
    let mut layout = StageLayout::default();
    let modes = &mut layout.modes;
    modes.set(Modes::ORIGIN_UPPER_LEFT, directives.environment.is_vulkan());
    modes.set(Modes::USE_STORAGE_BUFFER, directives.environment.spirv_at_least(glissa_language::SpirvVersion::V1_3));
    for pragma in &directives.pragmas {
        layout.request(match pragma.kind {
            PragmaKind::InvariantAll => Modes::INVARIANT_ALL,
            PragmaKind::UseStorageBuffer => Modes::USE_STORAGE_BUFFER,
            PragmaKind::UseVulkanMemoryModel => Modes::USE_VULKAN_MEMORY_MODEL,
            PragmaKind::UseVariablePointers => Modes::USE_VARIABLE_POINTERS,
            PragmaKind::UseReplicatedComposites => Modes::USE_REPLICATED_COMPOSITES,
            PragmaKind::Shader64BitIndexing => Modes::SHADER_64BIT_INDEXING,
            PragmaKind::PromoteUint32Indices => Modes::PROMOTE_UINT32_INDICES,
            _ => continue,
        });
    }
    layout
}
