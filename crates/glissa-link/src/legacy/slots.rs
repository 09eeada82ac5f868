//! Gives out locations and bindings by name over the whole program, as an OpenGL driver's linker does.

use glissa_ir::{Flags, Slot, Storage, Unit, VariableId, layout};
use glissa_language::{Builtin, Stage};
use rustc_hash::FxHashMap;

use crate::linker::{Linker, is_builtin};
use crate::locations::member_runs;
use crate::sizes;
use crate::taken::Taken;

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

impl Linker<'_> {
    pub(crate) fn assign_slots(&mut self, stages: &mut [Unit]) {
        for at in (1..stages.len()).rev() {
            let [producer, consumer] = &mut stages[at - 1..=at] else { continue };
            self.match_outputs(producer, consumer);
        }
        for at in 0..=stages.len() {
            let (producer, consumer) = (stages[..at].last(), stages.get(at));
            let mut requests = self.interface(producer, Storage::Out);
            requests.extend(self.interface(consumer, Storage::In));
            // The application names attributes and colours by number. Between stages, an order by name lets two that
            // are compiled apart agree too, if they declare the same variables.
            let is_outermost = consumer.is_some_and(|unit| unit.env.stage == Stage::Vertex)
                || producer.is_some_and(|unit| unit.env.stage == Stage::Fragment);
            if !is_outermost {
                requests
                    .sort_by_cached_key(|request| (Builtin::from_name(&request.name).is_some(), request.name.clone()));
            }
            self.assign(&requests, Slot::Location, 0);
        }
        self.assign_resources(stages);
    }

    fn interface(&self, unit: Option<&Unit>, storage: Storage) -> Vec<Request> {
        let Some(unit) = unit else { return Vec::new() };
        let is_own = |&id: &VariableId| self.ir[id].qualifiers.storage == storage && !is_builtin(self.ir, id);
        let request = |id| Request {
            name: feeder(self.title(id)).into(),
            id,
            count: self.interface_locations(id, unit.env.stage),
        };
        unit.globals.iter().copied().filter(is_own).map(request).collect()
    }

    /// OpenGL lets an input go without an output, or have another size than it. Vulkan does not.
    fn match_outputs(&mut self, producer: &mut Unit, consumer: &Unit) {
        let outputs = self.interface(Some(producer), Storage::Out);
        let outputs: FxHashMap<&str, VariableId> = outputs.iter().map(|it| (it.name.as_str(), it.id)).collect();
        for input in self.interface(Some(consumer), Storage::In) {
            let mut twin = self.ir[input.id].clone();
            if twin.qualifiers.is_arrayed_io(consumer.env.stage) || self.ir.types.is_block(twin.ty) {
                continue;
            }
            if let Some(&output) = outputs.get(input.name.as_str()) {
                let types = [self.ir[output].ty, twin.ty];
                sizes::equalize(&mut self.ir.types, types);
            } else if !twin.qualifiers.layout.has(Slot::Location) {
                (twin.name, twin.used) = (self.names.intern(&input.name), false);
                twin.qualifiers.storage = Storage::Out;
                producer.globals.push(self.ir.variables.push(twin));
            }
        }
    }

    /// The block of loose uniforms comes first, so that it is at binding 0 in every program.
    fn assign_resources(&mut self, stages: &[Unit]) {
        let is_opengl = self.options.target.client == Some(glissa_language::Client::OpenGl);
        let mut resources: Vec<VariableId> =
            stages.iter().flat_map(|stage| &stage.globals).copied().filter(|&id| self.is_resource(id)).collect();
        resources.sort_by_cached_key(|&id| u32::from(!self.ir[id].qualifiers.has(Flags::DEFAULT_BLOCK)));
        let (mut bound, mut located) = (Vec::new(), Vec::new());
        for id in resources {
            let (types, ty) = (&self.ir.types, self.ir[id].ty);
            let request = |count| Request { name: self.title(id).into(), id, count };
            if types.is_block(ty) || types.sampler_of(ty).is_some() {
                bound.push(request(if is_opengl { types.total_elements(ty) } else { 1 }));
            }
            if !is_opengl {
                self.ir[id].qualifiers.layout.clear(Slot::Location);
            } else if self.takes_uniform_location(id) {
                located.push(request(layout::uniform_locations(types, ty)));
                if let Some(chosen) = self.options.mapping.uniform_location(self.title(id)) {
                    self.ir[id].qualifiers.layout.set(Slot::Location, chosen);
                }
            }
        }
        self.assign(&bound, Slot::Binding, 0);
        self.assign(&located, Slot::Location, self.options.mapping.uniform_base);
    }

    /// What a shader states stays, and the rest take the first free slots from `base`.
    fn assign(&mut self, requests: &[Request], slot: Slot, base: u32) {
        let mut taken = Taken::default();
        let mut runs: FxHashMap<&str, (Option<u32>, u32)> = FxHashMap::default();
        let mut open = Vec::new();
        for request in requests {
            let placed: Vec<_> = member_runs(&self.ir.types, self.ir[request.id].ty, slot).collect();
            placed.iter().for_each(|&(start, count)| taken.reserve(start, count));
            open.extend(placed.is_empty().then_some(request));
            let stated = self.ir[request.id].qualifiers.layout.get(slot);
            stated.into_iter().for_each(|start| taken.reserve(start, request.count));
            let (start, count) = runs.entry(&request.name).or_default();
            (*start, *count) = (start.or(stated), request.count.max(*count));
        }
        for request in open {
            let (start, count) = runs.entry(&request.name).or_default();
            let start = *start.get_or_insert_with(|| taken.first_gap(base, *count));
            taken.reserve(start, *count);
            let layout = &mut self.ir[request.id].qualifiers.layout;
            layout.set(slot, layout.get(slot).unwrap_or(start));
        }
    }
}
