//! The active uniforms, blocks, inputs and outputs of a program, as `glslang -q` lists them.

mod interface;
mod resources;
mod table;

use glissa_ir::walk::whole_expressions;
use glissa_ir::{ExprId, ExprKind, Ir, Packing, Storage, TypeId, Unit, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_source::{Name, Names};
use rustc_hash::FxHashMap;
use table::Section;
pub use table::{Declaration, Subject, Table};

/// Arrays of structures are listed element by element, so the listing needs an end of its own.
const MOST_VISITS: u32 = 1 << 22;

/// A change to what the listing of active resources holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[warn(missing_docs)]
pub enum ListingOption {
    /// Subscript every array on the way to a variable, and list only element 0 of a buffer's top-level arrays.
    StrictArraySuffix,
    /// Arrays of basic types end in `[0]`.
    BasicArraySuffix,
    /// List the inputs and outputs of the first and last stage present, not only of vertex and fragment shaders.
    IntermediateIo,
    /// List buffers apart from uniforms.
    SeparateBuffers,
    /// List the inactive members of active blocks too.
    AllBlockVariables,
    /// List the members of input and output blocks.
    UnwrapIoBlocks,
    /// List inactive inputs and outputs too.
    AllIoVariables,
    /// List inactive uniform blocks with `shared` or `std140` layout too.
    SharedStd140Uniforms,
    /// List inactive buffer blocks with `shared` or `std140` layout too.
    SharedStd140Buffers,
}

struct Lister<'a> {
    ir: &'a Ir,
    names: &'a Names,
    options: &'a [ListingOption],
    stage: Stage,
    /// The stages whose inputs and whose outputs are listed.
    ends: (Stage, Stage),
    /// Unnamed blocks are numbered in the order of declaration.
    unnamed: FxHashMap<VariableId, usize>,
    table: Table,
    visits: u32,
    memory: resources::Memory,
}

pub fn active_resources(ir: &Ir, stages: &[Unit], names: &Names, options: &[ListingOption]) -> Table {
    let ends = match (stages.first(), stages.last()) {
        (Some(first), Some(last)) if options.contains(&ListingOption::IntermediateIo) => {
            (first.env.stage, last.env.stage)
        }
        _ => (Stage::Vertex, Stage::Fragment),
    };
    let (unnamed, table, memory) = Default::default();
    let mut lister = Lister { ir, names, options, stage: Stage::Vertex, ends, unnamed, table, visits: 0, memory };
    stages.iter().for_each(|unit| lister.list_stage(unit));
    lister.table
}

impl Lister<'_> {
    fn has(&self, option: ListingOption) -> bool {
        self.options.contains(&option)
    }

    fn stage_bit(&self) -> u32 {
        1 << self.stage as u32
    }

    fn list_stage(&mut self, unit: &Unit) {
        let ir = self.ir;
        self.stage = unit.env.stage;
        self.memory = Default::default();
        let unnamed =
            unit.globals.iter().filter(|&&id| ir[id].name == Name::EMPTY && ir[id].qualifiers.builtin.is_none());
        self.unnamed = unnamed.copied().zip(0..).collect();
        let initializers = unit.initializers.iter().map(|statement| (statement.span, std::slice::from_ref(statement)));
        let bodies = unit.functions.iter().filter_map(|&id| Some((ir[id].span, ir[id].body.as_deref()?)));
        let mut code: Vec<_> = initializers.chain(bodies).collect();
        code.sort_by_cached_key(|row| row.0.position());
        for expr in code.iter().flat_map(|&(_, body)| whole_expressions(body)) {
            self.visit(expr);
        }
        for &id in &unit.globals {
            match ir[id].qualifiers.storage {
                Storage::In | Storage::Out if self.has(ListingOption::AllIoVariables) => self.interface(id),
                _ if self.is_always_listed(id) => self.whole_resource(id, false),
                _ => {}
            }
        }
        if !self.has(ListingOption::AllBlockVariables) {
            let stage = self.stage_bit();
            // glslang counts a variable as used by every stage from the first that uses it.
            for section in [Section::Uniforms, Section::BufferVariables] {
                self.table.entries(section).for_each(|entry| entry.stages |= stage);
            }
        }
        let has_instance_id = unit.env.desktop_at_least(140) || unit.env.es_at_least(300);
        if self.has(ListingOption::AllIoVariables)
            && self.stage == Stage::Vertex
            && !unit.env.is_vulkan()
            && has_instance_id
        {
            // OpenGL's vertex shaders have these inputs whether they name them or not.
            for builtin in [Builtin::VertexID, Builtin::InstanceID] {
                let subject = Subject::new(TypeId::INT, Declaration::Implicit);
                self.interface_entry(Section::Inputs, builtin.name().into(), subject, None);
            }
        }
    }

    fn is_always_listed(&self, id: VariableId) -> bool {
        let qualifiers = &self.ir[id].qualifiers;
        let is_wanted = match qualifiers.storage {
            Storage::Uniform => self.has(ListingOption::SharedStd140Uniforms),
            storage => storage == Storage::Buffer && self.has(ListingOption::SharedStd140Buffers),
        };
        is_wanted
            && matches!(qualifiers.packing, Some(Packing::Std140 | Packing::Shared))
            && self.ir.types.is_block(self.ir[id].ty)
    }

    fn visit(&mut self, root: ExprId) {
        let ir = self.ir;
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            match ir[expr].kind {
                ExprKind::Variable(id) if ir[id].qualifiers.storage.is_interface() => self.interface(id),
                ExprKind::Variable(id)
                    if ir[id].qualifiers.storage == Storage::Uniform && !ir.types.is_block(ir[id].ty) =>
                {
                    self.whole_resource(id, true)
                }
                ExprKind::Index(..) | ExprKind::Member(..) if self.access(expr, &mut pending) => {}
                _ => pending.extend(ir.operands(expr).rev()),
            }
        }
    }

    /// Whether a type gets one entry: it is no structure, and has at most one dimension.
    fn is_basic(&self, ty: TypeId) -> bool {
        self.ir.types.struct_id(ty).is_none() && self.ir.types.dimensions(ty).count() < 2
    }

    fn suffix(&self, ty: TypeId) -> &'static str {
        if self.ir.types.is_array(ty) && self.has(ListingOption::BasicArraySuffix) { "[0]" } else { "" }
    }

    fn outer_size(&self, ty: TypeId) -> Option<u32> {
        let types = &self.ir.types;
        types.dimensions(ty).next().map(|length| types.count_of(length).unwrap_or(0))
    }
}
