//! Gives locations to the inputs, outputs and loose uniforms that have none.

use glissa_ir::layout;
use glissa_ir::{Ir, Slot, Storage, Type, TypeId, Types, Unit, VariableId};
use glissa_language::{Client, Opaque, Stage};
use glissa_source::Names;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::interfaces::namesakes;
use crate::linker::is_builtin;
use crate::taken::Taken;

/// The start and the count of locations, for each member of a block that states its own `slot`.
pub(crate) fn member_runs(types: &Types, ty: TypeId, slot: Slot) -> impl Iterator<Item = (u32, u32)> {
    types.struct_of(ty).into_iter().flat_map(|block| &block.members).filter_map(move |member| {
        let start = member.qualifiers.layout.get(slot)?;
        Some((start, layout::locations(types, member.ty, layout::WideVectors::TakeTwo)))
    })
}

/// An input takes the location of the output with its name, if `producer` has one. All else counts up in the order
/// of declaration, used or not, so that two stages with the same list agree even if they are compiled apart. It
/// steps over the locations that are taken, where glslang gives them out again.
pub(crate) fn map_locations(
    options: &Options,
    ir: &mut Ir,
    names: &Names,
    producer: Option<&Unit>,
    unit: &Unit,
    consumer: Option<&Unit>,
) {
    let mapping = options.mapping;
    if !mapping.auto_locations {
        return;
    }
    if let Some(producer) = producer {
        follow_outputs(options, ir, producer, unit);
    }
    let inputs = stated_locations(options, ir, unit, Storage::In);
    let outputs = stated_locations(options, ir, unit, Storage::Out);
    let uniforms = stated_locations(options, ir, unit, Storage::Uniform);
    // An output that will pass its location on must also keep clear of those that the next stage states.
    let mut followed = FxHashSet::default();
    let mut outputs_and_next_inputs = outputs.clone();
    if let Some(consumer) = consumer {
        followed.extend(namesakes(ir, unit, consumer).into_values());
        reserve_stated(options, ir, &mut outputs_and_next_inputs, consumer, Storage::In);
    }

    let mut next_input = 0u32;
    let mut next_output = 0u32;
    let mut next_uniform = mapping.uniform_base;
    for &id in &unit.globals {
        if !lacks_location(ir, id) || is_builtin(ir, id) {
            continue;
        }
        let is_placed = has_placed_members(ir, id);
        let take = |next: &mut u32, stated: &Taken| {
            let count = locations(options, ir, id, unit.env.stage);
            let start = if is_placed { *next } else { stated.first_gap(*next, count) };
            *next = start.saturating_add(count);
            start
        };
        let location = match ir[id].qualifiers.storage {
            // Vulkan forbids a location on both a block and its members. Elsewhere those of the members win.
            Storage::In | Storage::Out if is_placed && unit.env.is_vulkan() => continue,
            Storage::In => take(&mut next_input, &inputs),
            Storage::Out if followed.contains(&id) => take(&mut next_output, &outputs_and_next_inputs),
            Storage::Out => take(&mut next_output, &outputs),
            Storage::Uniform if takes_uniform_location(options, ir, id) => {
                let chosen = mapping.uniform_location(names.text(ir[id].name));
                chosen.unwrap_or_else(|| take(&mut next_uniform, &uniforms))
            }
            _ => continue,
        };
        ir[id].qualifiers.layout.set(Slot::Location, location);
    }
}

/// A variable with `spirv_decorate` is left as the shader has it.
fn lacks_location(ir: &Ir, id: VariableId) -> bool {
    let qualifiers = &ir[id].qualifiers;
    !qualifiers.layout.has(Slot::Location) && qualifiers.decorations.is_none()
}

fn has_placed_members(ir: &Ir, id: VariableId) -> bool {
    member_runs(&ir.types, ir[id].ty, Slot::Location).next().is_some()
}

/// Gives each input without a location that of the output with its name.
fn follow_outputs(options: &Options, ir: &mut Ir, producer: &Unit, unit: &Unit) {
    let stated = stated_locations(options, ir, unit, Storage::In);
    for (input, output) in namesakes(ir, producer, unit) {
        let Some(location) = ir[output].qualifiers.layout.get(Slot::Location) else { continue };
        if !lacks_location(ir, input) || has_placed_members(ir, input) {
            continue;
        }
        if stated.is_free(location, locations(options, ir, input, unit.env.stage)) {
            ir[input].qualifiers.layout.set(Slot::Location, location);
        }
    }
}

fn stated_locations(options: &Options, ir: &Ir, unit: &Unit, storage: Storage) -> Taken {
    let mut taken = Taken::default();
    reserve_stated(options, ir, &mut taken, unit, storage);
    taken
}

fn reserve_stated(options: &Options, ir: &Ir, taken: &mut Taken, unit: &Unit, storage: Storage) {
    for &id in &unit.globals {
        let qualifiers = &ir[id].qualifiers;
        // The second source of a blend shares its location with the first.
        if qualifiers.storage != storage || qualifiers.layout.get(Slot::Index) == Some(1) {
            continue;
        }
        if let Some(start) = qualifiers.layout.get(Slot::Location) {
            taken.reserve(start, locations(options, ir, id, unit.env.stage));
        }
        for (start, count) in member_runs(&ir.types, ir[id].ty, Slot::Location) {
            taken.reserve(start, count);
        }
    }
}

fn locations(options: &Options, ir: &Ir, id: VariableId, stage: Stage) -> u32 {
    match ir[id].qualifiers.storage {
        Storage::Uniform => layout::uniform_locations(&ir.types, ir[id].ty),
        _ => interface_locations(options, ir, id, stage),
    }
}

/// The locations that an input or output takes for one vertex and view.
pub(crate) fn interface_locations(options: &Options, ir: &Ir, id: VariableId, stage: Stage) -> u32 {
    let types = &ir.types;
    let variable = &ir[id];
    // A `dvec4` attribute takes two locations in Vulkan, and one in OpenGL.
    if options.is_vulkan() && (stage, variable.qualifiers.storage) == (Stage::Vertex, Storage::In) {
        return layout::locations(types, variable.ty, layout::WideVectors::TakeTwo);
    }
    layout::interface_locations(types, variable.ty, &variable.qualifiers, stage)
}

/// Whether a uniform is one that gets a location. Samplers and images get one only for OpenGL.
pub(crate) fn takes_uniform_location(options: &Options, ir: &Ir, id: VariableId) -> bool {
    let types = &ir.types;
    let ty = ir[id].ty;
    !types.is_block(ty)
        && !matches!(types[types.innermost(ty)], Type::Opaque(Opaque::AtomicUint) | Type::Spirv(_))
        && (options.target.client == Some(Client::OpenGl) || !types.contains_opaque(ty))
}
