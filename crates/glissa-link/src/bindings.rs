//! Shifts bindings, and gives bindings and sets to the resources that have none.

use glissa_ir::{Flags, Ir, Slot, Storage, Type, Unit, VariableId};
use glissa_language::{Opaque, SamplerKind, Stage};
use glissa_source::{Code, Diagnostics, Names};
use rustc_hash::FxHashMap;

use crate::linker::{Identity, error, identity, title};
use crate::liveness::live_variables;
use crate::mapping::{Mapping, ResourceKind};
use crate::taken::Taken;

/// The largest that glslang gives out. A shader may state a larger one itself.
const LARGEST_BINDING: u32 = 0xfffe;

/// Whether it is a uniform or buffer that the application binds.
pub(crate) fn is_resource(ir: &Ir, id: VariableId) -> bool {
    let qualifiers = &ir[id].qualifiers;
    qualifiers.storage.is_uniform_or_buffer()
        && !qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::DESCRIPTOR_HEAP)
}

fn resource_kind(ir: &Ir, id: VariableId) -> Option<ResourceKind> {
    let types = &ir.types;
    let variable = &ir[id];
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

/// A resource as one stage declares it.
struct Resource {
    id: VariableId,
    kind: ResourceKind,
    /// The set that it has in the module.
    set: u32,
    /// Where the bindings of its kind start.
    base: u32,
    /// How many bindings it takes.
    count: u32,
    /// The binding that the shader states, shifted by `base`.
    declared: Option<u32>,
    /// Whether the entry point can reach it. This is only worked out where bindings are given out.
    is_live: bool,
    binding: Option<u32>,
}

/// Shifts the declared bindings, and gives out the missing ones and the missing sets.
///
/// Each stage is numbered alone, as in glslang. Only if the stages then contradict each other are they numbered together.
pub(crate) fn map_bindings(
    mapping: &Mapping,
    ir: &mut Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    stages: &[Unit],
) {
    let has_several_stages = stages.len() > 1;
    let mut resources = Vec::new();
    for stage in stages {
        let start = resources.len();
        resources.extend(resources_of(mapping, ir, stage, has_several_stages));
        number_alone(mapping, ir, &mut resources[start..]);
    }
    // OpenGL counts each kind of resource apart, as `bindings_per_kind` asks to.
    let kinds_share_bindings = stages.iter().any(|stage| stage.env.is_vulkan()) && !mapping.bindings_per_kind;
    if has_several_stages && (has_two_bindings(ir, &resources) || kinds_share_bindings && has_two_kinds(&resources)) {
        number_together(mapping, ir, &mut resources);
    }

    for resource in &resources {
        let Some(binding) = resource.binding else { continue };
        let variable = &ir[resource.id];
        if binding > LARGEST_BINDING && Some(binding) != variable.qualifiers.layout.get(Slot::Binding) {
            let message =
                format!("`{}` would get binding {binding}, which is too large", title(ir, names, resource.id));
            diagnostics.push(error(Code::BindingRange, message).label(variable.span, "declared here"));
        }
        ir[resource.id].qualifiers.layout.set(Slot::Binding, binding);
    }
    for stage in stages {
        for &id in &stage.globals {
            if is_resource(ir, id) {
                let set = set_of(mapping, ir, id, stage.env.stage);
                ir[id].qualifiers.layout.set(Slot::Set, set);
            }
        }
    }
}

fn set_of(mapping: &Mapping, ir: &Ir, id: VariableId, stage: Stage) -> u32 {
    ir[id].qualifiers.layout.get(Slot::Set).or(mapping.default_set(stage)).unwrap_or(0)
}

/// The set that shifts and glslang's numbering go by: it takes no notice of a default set.
fn stated_set(ir: &Ir, id: VariableId) -> u32 {
    ir[id].qualifiers.layout.get(Slot::Set).unwrap_or(0)
}

/// The resources of a stage in the order of numbering: first those with a binding, and in each half first those with a set.
fn resources_of(mapping: &Mapping, ir: &Ir, unit: &Unit, has_other_stages: bool) -> Vec<Resource> {
    let stage = unit.env.stage;
    let mut ids: Vec<VariableId> = unit.globals.iter().copied().filter(|&id| is_resource(ir, id)).collect();
    let lacks = |id: VariableId, slot| !ir[id].qualifiers.layout.has(slot);
    ids.sort_by_cached_key(|&id| 2 * u32::from(lacks(id, Slot::Binding)) + u32::from(lacks(id, Slot::Set)));
    // Liveness takes a walk over all code, so it is worked out only where it can change a binding.
    let needs_liveness = mapping.auto_bindings && (has_other_stages || ids.iter().any(|&id| lacks(id, Slot::Binding)));
    let live = if needs_liveness { live_variables(ir, unit) } else { Default::default() };
    let describe = |id: VariableId| {
        let kind = resource_kind(ir, id)?;
        let base = mapping.base(kind, stage, Some(stated_set(ir, id))).or(mapping.base(kind, stage, None)).unwrap_or(0);
        let declared = ir[id].qualifiers.layout.get(Slot::Binding).map(|binding| binding.saturating_add(base));
        Some(Resource {
            id,
            kind,
            set: set_of(mapping, ir, id, stage),
            base,
            // OpenGL binds each element of an array on its own.
            count: if unit.env.is_opengl() { ir.types.total_elements(ir[id].ty) } else { 1 },
            declared,
            is_live: live.contains(&id),
            binding: declared,
        })
    };
    ids.into_iter().filter_map(describe).collect()
}

/// Declared bindings are reserved first, used or not. Then each resource in use takes the first free one.
fn number_alone(mapping: &Mapping, ir: &Ir, resources: &mut [Resource]) {
    let mut taken: FxHashMap<_, Taken> = FxHashMap::default();
    for resource in resources {
        let kind = mapping.bindings_per_kind.then_some(resource.kind);
        let taken = taken.entry((stated_set(ir, resource.id), kind)).or_default();
        if resource.declared.is_none() && resource.is_live {
            resource.binding = Some(taken.first_gap(resource.base, resource.count));
        }
        if let Some(binding) = resource.binding {
            taken.reserve(binding, resource.count);
        }
    }
}

/// As [`number_alone`], over all stages. A resource takes the binding that another stage states for it, or has got.
fn number_together(mapping: &Mapping, ir: &Ir, resources: &mut [Resource]) {
    let mut taken: FxHashMap<_, Taken> = FxHashMap::default();
    let mut known = FxHashMap::default();
    resources.sort_by_cached_key(|resource| u32::from(resource.declared.is_none()));
    for resource in resources.iter_mut().filter(|resource| resource.binding.is_some()) {
        let kind = mapping.bindings_per_kind.then_some(resource.kind);
        let taken = taken.entry((resource.set, kind)).or_default();
        let first_choice = || resource.declared.unwrap_or_else(|| taken.first_gap(resource.base, resource.count));
        let shared = *known.entry(sharing_key(ir, resource)).or_insert_with(first_choice);
        let binding = resource.declared.unwrap_or(shared);
        taken.reserve(binding, resource.count);
        resource.binding = Some(binding);
    }
}

/// Declarations with equal keys must share a binding. A set or a shift for one stage alone keeps them apart.
fn sharing_key(ir: &Ir, resource: &Resource) -> (Identity, u32, u32) {
    (identity(ir, resource.id), resource.set, resource.base)
}

/// Whether two stages use one resource under two bindings. Linking has refused two that are both declared.
fn has_two_bindings(ir: &Ir, resources: &[Resource]) -> bool {
    let mut bindings = FxHashMap::default();
    for resource in resources.iter().filter(|resource| resource.is_live) {
        let first = *bindings.entry(sharing_key(ir, resource)).or_insert(resource.binding);
        if first != resource.binding {
            return true;
        }
    }
    false
}

/// Whether a binding that was given out is also used for another kind of resource. No descriptor set has such a layout.
fn has_two_kinds(resources: &[Resource]) -> bool {
    let used = || resources.iter().filter(|resource| resource.is_live);
    let mut given = FxHashMap::default();
    for resource in used().filter(|resource| resource.declared.is_none()) {
        given.entry((resource.set, resource.binding)).or_insert(resource.kind);
    }
    used().any(|resource| given.get(&(resource.set, resource.binding)).is_some_and(|&kind| kind != resource.kind))
}
