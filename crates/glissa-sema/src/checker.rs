//! The walk over a unit's parts, and the owners of what it has declared so far.

use glissa_ir::{Modes, StageLayout, Unit};
use glissa_source::Depth;
use glissa_syntax::tree::{Item, Tree};
use glissa_syntax::{Directives, PragmaKind, Reader};

use crate::body::{CurrentFunction, restricted_loops};
use crate::builtins::Builtins;
use crate::context::Context;
use crate::decl::function_table::Functions;
use crate::decl::functions;
use crate::decl::specializations::Specializations;
use crate::decl::structs::Structs;
use crate::interface::{Interface, stage_layout};
use crate::precision::DefaultPrecisions;
use crate::scopes::Scopes;
use crate::{builtins, decl, features};

/// Only a function that walks the syntax, or makes a built-in variable, takes all of this. A rule takes the owners
/// that it needs.
pub(crate) struct Checker<'a> {
    pub cx: Context<'a>,
    /// The part of the shader that is being read. Nothing may keep its ids for a later one.
    pub tree: Tree,
    pub unit: Unit,
    pub scopes: Scopes,
    pub builtins: Builtins,
    pub functions: Functions,
    pub precisions: DefaultPrecisions,
    pub interface: Interface,
    pub current: CurrentFunction,
    pub structs: Structs,
    pub constants: Specializations,
}

impl<'a> Checker<'a> {
    pub fn new(cx: Context<'a>, tree: Tree) -> Self {
        let unit = Unit {
            env: cx.env,
            extensions: cx.directives.extensions.requested,
            layout: initial_layout(cx.directives),
            globals: Vec::with_capacity(16),
            builtins: Vec::new(),
            initializers: Vec::new(),
            initializer_calls: Vec::new(),
            functions: Vec::new(),
            entry_point: None,
            exprs: cx.ir.exprs.len()..cx.ir.exprs.len(),
            depth: Depth::Shallow,
        };
        Checker {
            tree,
            unit,
            scopes: Scopes::for_names(cx.names.count()),
            builtins: Builtins::default(),
            functions: Functions::default(),
            precisions: DefaultPrecisions::new(&cx.env),
            interface: Interface::new(&cx.env),
            current: CurrentFunction::default(),
            structs: Structs::default(),
            constants: Specializations::default(),
            cx,
        }
    }

    /// Analyses the parts that the reader gives on this stack.
    pub fn read_parts(&mut self, reader: &mut Reader) {
        let mut initializers = Vec::new();
        while reader.read(&mut self.tree, self.cx.names, self.cx.diagnostics.get_mut()) {
            for index in 0..self.tree.items.len() {
                match self.tree.items[index] {
                    Item::Declaration(declaration) => {
                        decl::declaration(self, declaration, &mut initializers);
                        self.cx.is_in_global_constant = false;
                    }
                    Item::Function { prototype, body } => functions::function_definition(self, &prototype, body),
                    Item::Empty(span) => self.cx.require_unless_legacy(&features::EMPTY_DECLARATION, span),
                }
            }
        }
        self.unit.initializers.append(&mut initializers);
    }

    /// Applies the rules that need the whole unit.
    pub fn finish(mut self) -> Unit {
        stage_layout::finish_stage(&self.cx, &mut self.unit);
        builtins::finish_builtins(&mut self);
        restricted_loops::check_restricted_indices(&self.cx, &mut self.current);
        self.unit.exprs.end = self.cx.ir.exprs.len();
        self.unit.depth = Depth::of(self.structs.deepest() + self.constants.deepest());
        self.unit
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
