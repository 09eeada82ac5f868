//! Gives out locations and bindings by name over the whole program, as an OpenGL driver's linker does.

use glissa_ir::{Flags, Ir, Slot, Storage, Unit, VariableId, layout};
use glissa_language::{Builtin, Client, Stage};
use glissa_source::Names;
use rustc_hash::FxHashMap;

use crate::bindings::is_resource;
use crate::linker::{is_builtin, title};
use crate::locations::{interface_locations, member_runs, takes_uniform_location};
use crate::taken::Taken;
use crate::{Options, sizes};

/// A variable that needs a run of slots. Those with one name get the same run.
struct Request {
    name: String,
    id: VariableId,
    count: u32,
}

/// The output that feeds an input.
fn feeder(input: &str) -> &str {
    match Builtin::from_name(input) {
        Some(Builtin::Color) => Builtin::FrontColor.name(),
        Some(Builtin::SecondaryColor) => Builtin::FrontSecondaryColor.name(),
        _ => input,
    }
}

pub(crate) fn assign_slots(options: &Options, ir: &mut Ir, names: &mut Names, stages: &mut [Unit]) {
    for at in (1..stages.len()).rev() {
        let [producer, consumer] = &mut stages[at - 1..=at] else { continue };
        match_outputs(options, ir, names, producer, consumer);
    }
    // Each boundary is numbered by itself: that before the first stage, those between two, and that after the last.
    for at in 0..=stages.len() {
        let producer = stages[..at].last();
        let consumer = stages.get(at);
        let mut requests = interface(options, ir, names, producer, Storage::Out);
        requests.extend(interface(options, ir, names, consumer, Storage::In));
        // The application names attributes and colours by number. Between stages, an order by name lets two that
        // are compiled apart agree too, if they declare the same variables.
        let is_outermost = consumer.is_some_and(|unit| unit.env.stage == Stage::Vertex)
            || producer.is_some_and(|unit| unit.env.stage == Stage::Fragment);
        if !is_outermost {
            requests.sort_by_cached_key(|request| (Builtin::from_name(&request.name).is_some(), request.name.clone()));
        }
        assign(ir, &requests, Slot::Location, 0);
    }
    assign_resources(options, ir, names, stages);
}

/// The inputs or the outputs of a stage that are not built in.
fn interface(options: &Options, ir: &Ir, names: &Names, unit: Option<&Unit>, storage: Storage) -> Vec<Request> {
    let Some(unit) = unit else { return Vec::new() };
    let is_own = |&id: &VariableId| ir[id].qualifiers.storage == storage && !is_builtin(ir, id);
    let request = |id| Request {
        name: feeder(title(ir, names, id)).into(),
        id,
        count: interface_locations(options, ir, id, unit.env.stage),
    };
    unit.globals.iter().copied().filter(is_own).map(request).collect()
}

/// OpenGL lets an input go without an output, or have another size than it. Vulkan does not.
fn match_outputs(options: &Options, ir: &mut Ir, names: &mut Names, producer: &mut Unit, consumer: &Unit) {
    let outputs = interface(options, ir, names, Some(producer), Storage::Out);
    let outputs: FxHashMap<&str, VariableId> = outputs.iter().map(|it| (it.name.as_str(), it.id)).collect();
    for input in interface(options, ir, names, Some(consumer), Storage::In) {
        let mut twin = ir[input.id].clone();
        if twin.qualifiers.is_arrayed_io(consumer.env.stage) || ir.types.is_block(twin.ty) {
            continue;
        }
        if let Some(&output) = outputs.get(input.name.as_str()) {
            let types = [ir[output].ty, twin.ty];
            sizes::equalize(&mut ir.types, types);
        } else if !twin.qualifiers.layout.has(Slot::Location) {
            // The producer gets an output that it never writes.
            twin.name = names.intern(&input.name);
            twin.used = false;
            twin.qualifiers.storage = Storage::Out;
            producer.globals.push(ir.variables.push(twin));
        }
    }
}

/// The block of loose uniforms comes first, so that it is at binding 0 in every program.
fn assign_resources(options: &Options, ir: &mut Ir, names: &Names, stages: &[Unit]) {
    let is_opengl = options.target.client == Some(Client::OpenGl);
    let mut resources: Vec<VariableId> =
        stages.iter().flat_map(|stage| &stage.globals).copied().filter(|&id| is_resource(ir, id)).collect();
    resources.sort_by_cached_key(|&id| u32::from(!ir[id].qualifiers.has(Flags::DEFAULT_BLOCK)));
    let mut bound = Vec::new();
    let mut located = Vec::new();
    for id in resources {
        let types = &ir.types;
        let ty = ir[id].ty;
        let request = |count| Request { name: title(ir, names, id).into(), id, count };
        if types.is_block(ty) || types.sampler_of(ty).is_some() {
            bound.push(request(if is_opengl { types.total_elements(ty) } else { 1 }));
        }
        if !is_opengl {
            ir[id].qualifiers.layout.clear(Slot::Location);
        } else if takes_uniform_location(options, ir, id) {
            located.push(request(layout::uniform_locations(types, ty)));
            if let Some(chosen) = options.mapping.uniform_location(title(ir, names, id)) {
                ir[id].qualifiers.layout.set(Slot::Location, chosen);
            }
        }
    }
    assign(ir, &bound, Slot::Binding, 0);
    assign(ir, &located, Slot::Location, options.mapping.uniform_base);
}

/// What a shader states stays, and the rest take the first free slots from `base`.
fn assign(ir: &mut Ir, requests: &[Request], slot: Slot, base: u32) {
    let mut taken = Taken::default();
    // By name: the start of the run once that is known, and the most slots that any request needs.
    let mut runs: FxHashMap<&str, (Option<u32>, u32)> = FxHashMap::default();
    let mut open = Vec::new();
    for request in requests {
        let placed_members: Vec<_> = member_runs(&ir.types, ir[request.id].ty, slot).collect();
        if placed_members.is_empty() {
            open.push(request);
        }
        for (start, count) in placed_members {
            taken.reserve(start, count);
        }
        let stated = ir[request.id].qualifiers.layout.get(slot);
        if let Some(start) = stated {
            taken.reserve(start, request.count);
        }
        let (start, count) = runs.entry(&request.name).or_default();
        *start = start.or(stated);
        *count = request.count.max(*count);
    }
    for request in open {
        let (start, count) = runs.entry(&request.name).or_default();
        let start = *start.get_or_insert_with(|| taken.first_gap(base, *count));
        taken.reserve(start, *count);
        let layout = &mut ir[request.id].qualifiers.layout;
        layout.set(slot, layout.get(slot).unwrap_or(start));
    }
}
