//! Gathers the loose uniforms of a program in one block, and its atomic counters in one block for each binding.

use glissa_ir::{
    ExprId, ExprKind, Flags, Ir, MatrixOrder, Member, Packing, Qualifiers, Slot, Storage, Struct, StructId, Type,
    TypeId, Unit, Variable, VariableId,
};
use glissa_source::{Code, Diagnostic, Diagnostics, Name, Names};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::edit::{mention, new_variable, requalify_block};

/// The block that a loose variable goes into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    Uniforms,
    /// By binding.
    Counters(u32),
}

struct Block {
    id: StructId,
    ty: TypeId,
    qualifiers: Qualifiers,
    /// The index of each member.
    places: FxHashMap<Name, u32>,
}

fn home(ir: &Ir, id: VariableId) -> Option<Home> {
    let types = &ir.types;
    let variable = &ir[id];
    let is_data = !types.is_block(variable.ty)
        && !types.is_opaque(variable.ty)
        && !matches!(types[types.innermost(variable.ty)], Type::Spirv(_));
    match variable.qualifiers.storage {
        Storage::Uniform if is_data => Some(Home::Uniforms),
        // Analysis has made each counter a `buffer uint`.
        Storage::Buffer if is_data => Some(Home::Counters(variable.qualifiers.layout.get(Slot::Binding).unwrap_or(0))),
        _ => None,
    }
}

/// Takes from each loose uniform what a member of a block cannot have.
pub(crate) fn strip_loose_uniforms(ir: &mut Ir, names: &Names, diagnostics: &mut Diagnostics, unit: &Unit) {
    for &id in &unit.globals {
        if home(ir, id) != Some(Home::Uniforms) {
            continue;
        }
        let variable = &mut ir[id];
        let mut warn = |what: &str, help: &str| {
            let message = format!("`{}` goes into a block, where it has no {what}", names.text(variable.name));
            diagnostics.push(Diagnostic::new(Code::NoEffect, variable.span, message).help(help));
        };
        if variable.value.take().is_some() {
            warn("initializer", "the application must write that value itself");
        }
        if variable.qualifiers.layout.has(Slot::Location) {
            warn("`location`", "reflection gives its offset");
            variable.qualifiers.layout.clear(Slot::Location);
        }
    }
}

pub(super) fn gather_default_blocks(options: &Options, ir: &mut Ir, names: &mut Names, stages: &mut [Unit]) {
    let mut blocks: FxHashMap<Home, Block> = FxHashMap::default();
    // For each loose variable, the instance of its block in its stage, and its index there.
    let mut moved: FxHashMap<VariableId, (VariableId, u32)> = FxHashMap::default();
    for stage in stages {
        let mut instances: FxHashMap<Home, VariableId> = FxHashMap::default();
        for id in std::mem::take(&mut stage.globals) {
            let Some(home) = home(ir, id) else {
                stage.globals.push(id);
                continue;
            };
            let block = blocks.entry(home).or_insert_with(|| new_block(options, ir, names, home, id));
            let instance = *instances.entry(home).or_insert_with(|| {
                let instance = new_variable(ir, Name::EMPTY, ir[id].span, block.ty, block.qualifiers);
                stage.globals.push(instance);
                instance
            });
            ir[instance].used |= ir[id].used;
            moved.insert(id, (instance, place_in(ir, block, id)));
        }
    }
    for block in blocks.values() {
        requalify_block(&mut ir.types, block.id, block.qualifiers);
    }
    // Each use of a loose variable becomes a use of its member.
    for expr in (0..ir.exprs.len()).map(ExprId::new) {
        if let ExprKind::Variable(id) = ir[expr].kind
            && let Some(&(instance, index)) = moved.get(&id)
        {
            ir[expr].kind = ExprKind::Member(mention(ir, expr, instance), index);
        }
    }
}

fn new_block(options: &Options, ir: &mut Ir, names: &mut Names, home: Home, first: VariableId) -> Block {
    let chosen = options.relaxed_blocks;
    let (storage, packing, name, set, binding) = match home {
        Home::Uniforms => {
            let name = chosen.uniforms.name.as_deref().unwrap_or("gl_DefaultUniformBlock").to_owned();
            (Storage::Uniform, Packing::Std140, name, chosen.uniforms.set, chosen.uniforms.binding)
        }
        Home::Counters(binding) => {
            let name = format!("{}_{binding}", chosen.counters.name.as_deref().unwrap_or("gl_AtomicCounterBlock"));
            let binding = (!options.mapping.auto_bindings).then_some(binding);
            (Storage::Buffer, Packing::Std430, name, chosen.counters.set, binding)
        }
    };
    let mut qualifiers = Qualifiers::of(storage);
    qualifiers.packing = Some(packing);
    qualifiers.order = Some(MatrixOrder::ColumnMajor);
    qualifiers.flags = Flags::DEFAULT_BLOCK;
    if let Some(set) = set {
        qualifiers.layout.set(Slot::Set, set);
    }
    if let Some(binding) = binding {
        qualifiers.layout.set(Slot::Binding, binding);
    }
    let name = names.intern(&name);
    let span = ir[first].span;
    let (id, ty) =
        ir.types.new_struct(Struct { name, span, start: span, members: Vec::new(), block: Some(qualifiers) });
    Block { id, ty, qualifiers, places: FxHashMap::default() }
}

/// The index of the member for `id`, which an earlier stage may have added.
fn place_in(ir: &mut Ir, block: &mut Block, id: VariableId) -> u32 {
    let Variable { name, span, ty, mut qualifiers, .. } = ir[id];
    let members = &mut ir.types[block.id].members;
    *block.places.entry(name).or_insert_with(|| {
        qualifiers.order = qualifiers.order.or(block.qualifiers.order);
        for slot in [Slot::Set, Slot::Binding] {
            qualifiers.layout.clear(slot);
        }
        members.push(Member { name, span, ty, qualifiers, hidden: false });
        members.len() as u32 - 1
    })
}
