//! Shifts bindings, and gives bindings and sets to the resources that have none.

use glissa_ir::{Flags, Slot, Storage, Type, Unit, VariableId};
use glissa_language::{Opaque, SamplerKind, Stage};
use glissa_source::Code;
use rustc_hash::FxHashMap;

use crate::linker::{Linker, error};
use crate::taken::Taken;
use crate::walk::live_variables;

const LARGEST_BINDING: u32 = 0xfffe;

/// The kinds of resource that bindings can be shifted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    Sampler,
    Texture,
    Image,
    UniformBuffer,
    StorageBuffer,
    /// Only HLSL has these, so shifting them changes nothing.
    UnorderedAccess,
    CombinedSampler,
    AccelerationStructure,
}

#[derive(Clone, Copy, Debug)]
pub struct BindingShift {
    pub kind: ResourceKind,
    /// `None` for every stage.
    pub stage: Option<Stage>,
    /// `None` for every set that has no shift of its own.
    pub set: Option<u32>,
    pub base: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Mapping {
    pub auto_bindings: bool,
    pub auto_locations: bool,
    /// Each kind of resource counts its bindings from 0.
    pub bindings_per_kind: bool,
    /// A later one overrides an earlier one.
    pub shifts: Vec<BindingShift>,
    /// The set of the resources that name none.
    pub default_sets: Vec<(Option<Stage>, u32)>,
    pub uniform_base: u32,
    pub uniform_locations: Vec<(String, u32)>,
}

impl Mapping {
    pub(crate) fn is_needed(&self) -> bool {
        let shifts = self.shifts.iter().any(|shift| shift.base != 0);
        self.auto_bindings || self.auto_locations || shifts || !self.default_sets.is_empty()
    }

    pub fn base(&self, kind: ResourceKind, stage: Stage, set: Option<u32>) -> Option<u32> {
        let applies =
            |shift: &&BindingShift| shift.kind == kind && shift.set == set && shift.stage.is_none_or(|it| it == stage);
        self.shifts.iter().rfind(applies).map(|shift| shift.base)
    }

    pub(crate) fn uniform_location(&self, name: &str) -> Option<u32> {
        self.uniform_locations.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    pub fn default_set(&self, stage: Stage) -> Option<u32> {
        self.default_sets.iter().rfind(|row| row.0.is_none_or(|it| it == stage)).map(|row| row.1)
    }
}

impl Linker<'_> {
    /// Whether it is a uniform or buffer that the application binds.
    pub(crate) fn is_resource(&self, id: VariableId) -> bool {
        let qualifiers = &self.ir[id].qualifiers;
        qualifiers.storage.is_uniform_or_buffer()
            && !qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP)
    }

    fn resource_kind(&self, id: VariableId) -> Option<ResourceKind> {
        let (types, variable) = (&self.ir.types, &self.ir[id]);
        Some(match types[types.innermost(variable.ty)] {
            _ if variable.qualifiers.storage == Storage::Buffer => ResourceKind::StorageBuffer,
            Type::Struct(_) => ResourceKind::UniformBuffer,
            Type::Sampler(sampler) if sampler.is_combined() => ResourceKind::CombinedSampler,
            Type::Sampler(sampler) if sampler.kind == SamplerKind::Sampler => ResourceKind::Sampler,
            Type::Sampler(sampler) if sampler.kind == SamplerKind::Image => ResourceKind::Image,
            Type::Sampler(_) => ResourceKind::Texture,
            Type::Opaque(Opaque::AccelerationStructure) => ResourceKind::AccelerationStructure,
            Type::Tensor(..) => ResourceKind::Image,
            _ => return None,
        })
    }

    /// Declared bindings are reserved first, used or not. Then each resource in use takes the first free one.
    pub(crate) fn map_bindings(&mut self, unit: &Unit) {
        let (mapping, stage) = (self.options.mapping, unit.env.stage);
        let mut resources: Vec<VariableId> = unit.globals.iter().copied().filter(|&id| self.is_resource(id)).collect();
        let lacks = |id: VariableId, slot| u32::from(!self.ir[id].qualifiers.layout.has(slot));
        resources.sort_by_cached_key(|&id| 2 * lacks(id, Slot::Binding) + lacks(id, Slot::Set));
        let is_unbound = |&id: &VariableId| !self.ir[id].qualifiers.layout.has(Slot::Binding);
        let live = if mapping.auto_bindings && resources.iter().any(is_unbound) {
            live_variables(self.ir, unit)
        } else {
            Default::default()
        };
        let mut taken: FxHashMap<_, Taken> = FxHashMap::default();
        for id in resources {
            let mut layout = self.ir[id].qualifiers.layout;
            if let Some(kind) = self.resource_kind(id) {
                let set = layout.get(Slot::Set).unwrap_or(0);
                let base = mapping.base(kind, stage, Some(set)).or(mapping.base(kind, stage, None)).unwrap_or(0);
                // OpenGL binds each element of an array on its own.
                let count = if unit.env.is_opengl() { self.ir.types.total_elements(self.ir[id].ty) } else { 1 };
                let taken = taken.entry((set, mapping.bindings_per_kind.then_some(kind))).or_default();
                let declared = layout.get(Slot::Binding).map(|binding| binding.saturating_add(base));
                if let Some(binding) = declared.or_else(|| live.contains(&id).then(|| taken.first_gap(base, count))) {
                    taken.reserve(binding, count);
                    if binding > LARGEST_BINDING && Some(binding) != layout.get(Slot::Binding) {
                        let problem = error(
                            Code::BindingRange,
                            format!("`{}` would get binding {binding}, which is too large", self.title(id)),
                        );
                        self.diagnostics.push(problem.label(self.ir[id].span, "declared here"));
                    }
                    layout.set(Slot::Binding, binding);
                }
            }
            layout.set(Slot::Set, layout.get(Slot::Set).or(mapping.default_set(stage)).unwrap_or(0));
            self.ir[id].qualifiers.layout = layout;
        }
    }
}
