//! Gives the arrays that were declared with `[]` their final size.

use glissa_ir::{Ir, Length, Primitive, Storage, Type, TypeId, Types, Unit, VariableId};
use glissa_language::Stage;
use glissa_source::{Code, Diagnostics, Names};

use crate::linker::{error, title};
use crate::quirks;

/// An array gets the size that its constant indices need. It stays a run-time array if it is indexed by a variable,
/// or ends a buffer block.
pub fn fix_sizes(ir: &mut Ir) {
    let types = &mut ir.types;
    if types.implicit.is_empty() {
        return;
    }
    let mut ends_buffer = vec![false; types.implicit.len()];
    for definition in types.structs() {
        if definition.block.is_some_and(|block| block.storage == Storage::Buffer)
            && let Some(Type::Array(_, Length::Implicit(id))) = definition.members.last().map(|member| types[member.ty])
        {
            ends_buffer[id.index()] = true;
        }
    }
    for (length, ends_buffer) in types.implicit.as_mut_slice().iter_mut().zip(ends_buffer) {
        if length.given.is_none() && !length.variably_indexed && !ends_buffer {
            length.given = Some(Length::Fixed(length.used.max(1)));
            length.is_inferred = true;
        }
    }
}

/// Grows whichever of two arrays was declared with `[]` to the size of the larger.
pub fn equalize(types: &mut Types, arrays: [TypeId; 2]) {
    let [Type::Array(_, first), Type::Array(_, second)] = arrays.map(|ty| types[ty]) else { return };
    let larger = types.count_of(first).max(types.count_of(second));
    for length in [first, second] {
        if let Length::Implicit(open) = length {
            types.implicit[open].given = larger.map(Length::Fixed);
        }
    }
}

/// The elements that the layout of a stage gives to its per-vertex inputs or outputs.
fn vertex_count(unit: &Unit) -> Option<(Storage, u32)> {
    match unit.env.stage {
        Stage::Geometry => Some((Storage::In, unit.layout.input_primitive.and_then(Primitive::vertices)?)),
        Stage::TessControl => Some((Storage::Out, unit.layout.vertices?)),
        _ => None,
    }
}

/// The per-vertex arrays among `globals`, each with its outer length.
fn vertex_arrays(ir: &Ir, stage: Stage, globals: &[VariableId], storage: Storage) -> Vec<(VariableId, Length)> {
    let length = |&id: &VariableId| {
        let qualifiers = &ir[id].qualifiers;
        let is_per_vertex = qualifiers.storage == storage && qualifiers.is_arrayed_io(stage);
        if is_per_vertex { Some((id, ir.types.dimensions(ir[id].ty).next()?)) } else { None }
    };
    globals.iter().filter_map(length).collect()
}

/// The inputs of a later unit must fit the primitive that the stage has so far.
pub(crate) fn check_vertex_counts(ir: &Ir, names: &Names, diagnostics: &mut Diagnostics, stage: &Unit, later: &Unit) {
    let Some((Storage::In, count)) = vertex_count(stage) else { return };
    for (id, length) in vertex_arrays(ir, later.env.stage, &later.globals, Storage::In) {
        if quirks::elements_so_far(&ir.types, length) != Some(count) {
            let message =
                format!("`{}` does not have the {count} elements of the input primitive", title(ir, names, id));
            let problem = error(Code::LinkMismatch, message).label(ir[id].span, "declared here");
            diagnostics.push(problem.help("declare the input primitive in this shader too"));
        }
    }
}

/// One unit may have the layout, and another the arrays. The first `done` globals have been sized before.
pub(crate) fn size_vertex_arrays(ir: &mut Ir, stage: &Unit, done: &mut usize) {
    let Some((storage, count)) = vertex_count(stage) else { return };
    let new = &stage.globals[*done..];
    *done = stage.globals.len();
    for (_, length) in vertex_arrays(ir, stage.env.stage, new, storage) {
        if let Length::Implicit(open) = length {
            let open = &mut ir.types.implicit[open];
            open.given = Some(Length::Fixed(count.max(open.used)));
        }
    }
}
