//! The active uniforms, blocks, inputs and outputs of a program, as `glslang -q` lists them.

mod access;
mod interface;
mod resources;
mod table;

use glissa_ir::walk::whole_expressions;
use glissa_ir::{ExprId, ExprKind, Ir, Member, Packing, Storage, TypeId, Unit, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_source::{Name, Names};
use resources::Activity;
use rustc_hash::FxHashMap;
use table::Section;
pub use table::{Declaration, ListingTooLong, Subject, Table};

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
    /// The stage that is being listed.
    stage: Stage,
    /// The stage whose inputs are listed.
    first_stage: Stage,
    /// The stage whose outputs are listed.
    last_stage: Stage,
    /// Unnamed blocks are numbered in the order of declaration.
    unnamed: FxHashMap<VariableId, usize>,
    table: Table,
    /// How many parts of variables have been visited, toward [`MOST_VISITS`].
    visits: u32,
    cache: resources::Cache,
}

pub fn active_resources(ir: &Ir, stages: &[Unit], names: &Names, options: &[ListingOption]) -> Table {
    let (first_stage, last_stage) = match (stages.first(), stages.last()) {
        (Some(first), Some(last)) if options.contains(&ListingOption::IntermediateIo) => {
            (first.env.stage, last.env.stage)
        }
        _ => (Stage::Vertex, Stage::Fragment),
    };
    let mut lister = Lister {
        ir,
        names,
        options,
        stage: first_stage,
        first_stage,
        last_stage,
        unnamed: FxHashMap::default(),
        table: Table::default(),
        visits: 0,
        cache: resources::Cache::default(),
    };
    for unit in stages {
        lister.list_stage(unit);
    }
    lister.table
}

impl Lister<'_> {
    fn has(&self, option: ListingOption) -> bool {
        self.options.contains(&option)
    }

    fn stage_bit(&self) -> u32 {
        1 << self.stage as u32
    }

    /// Whether `count` more parts fit. If not, the listing ends here, and is marked as cut short.
    fn has_room_for(&mut self, count: u32) -> bool {
        self.table.is_truncated |= self.visits.saturating_add(count) > MOST_VISITS;
        !self.table.is_truncated
    }

    fn list_stage(&mut self, unit: &Unit) {
        let ir = self.ir;
        self.stage = unit.env.stage;
        self.cache = resources::Cache::default();
        let unnamed =
            unit.globals.iter().filter(|&&id| ir[id].name == Name::EMPTY && ir[id].qualifiers.builtin.is_none());
        self.unnamed = unnamed.copied().zip(0..).collect();

        self.list_uses(unit);
        for &id in &unit.globals {
            match ir[id].qualifiers.storage {
                Storage::In | Storage::Out if self.has(ListingOption::AllIoVariables) => self.interface(id),
                _ if self.is_always_listed(id) => self.whole_resource(id, Activity::Inactive),
                _ => {}
            }
        }
        if !self.has(ListingOption::AllBlockVariables) {
            // glslang counts a variable as used by every stage from the first that uses it.
            let stage = self.stage_bit();
            for section in [Section::Uniforms, Section::BufferVariables] {
                for entry in self.table.entries(section) {
                    entry.stages |= stage;
                }
            }
        }
        if self.has(ListingOption::AllIoVariables) {
            self.list_implicit_inputs(unit);
        }
    }

    /// Lists what the initializers and functions name, in the order of the source.
    fn list_uses(&mut self, unit: &Unit) {
        let ir = self.ir;
        let initializers = unit.initializers.iter().map(|statement| (statement.span, std::slice::from_ref(statement)));
        let bodies = unit.functions.iter().filter_map(|&id| Some((ir[id].span, ir[id].body.as_deref()?)));
        let mut code: Vec<_> = initializers.chain(bodies).collect();
        code.sort_by_cached_key(|(span, _)| span.position());
        for expr in code.iter().flat_map(|&(_, body)| whole_expressions(body)) {
            self.visit(expr);
        }
    }

    /// OpenGL's vertex shaders have these inputs whether they name them or not.
    fn list_implicit_inputs(&mut self, unit: &Unit) {
        let has_instance_id = unit.env.desktop_at_least(140) || unit.env.es_at_least(300);
        if self.stage == Stage::Vertex && !unit.env.is_vulkan() && has_instance_id {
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
            Storage::Buffer => self.has(ListingOption::SharedStd140Buffers),
            _ => false,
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
                    self.whole_resource(id, Activity::Active)
                }
                ExprKind::Index(..) | ExprKind::Member(..) if let Some(access) = self.access(expr) => {
                    self.accessed_resource(&access);
                    pending.extend(access.operands);
                }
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

    /// `name` is that of the structure, and is empty for a block without an instance name.
    fn member_name(&self, name: &str, member: &Member) -> String {
        let dot = if name.is_empty() { "" } else { "." };
        [name, dot, self.names.text(member.name)].concat()
    }

    /// The length of an array, which is 0 if it has none.
    fn outer_size(&self, ty: TypeId) -> Option<u32> {
        let types = &self.ir.types;
        types.dimensions(ty).next().map(|length| types.count_of(length).unwrap_or(0))
    }
}
