//! The options for giving out bindings, sets and locations.

use glissa_language::Stage;

/// The kinds of resource that bindings can be shifted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[warn(missing_docs)]
pub enum ResourceKind {
    /// A sampler without a texture.
    Sampler,
    /// A texture without a sampler.
    Texture,
    /// A storage image or a tensor.
    Image,
    /// A `uniform` block.
    UniformBuffer,
    /// A `buffer` block.
    StorageBuffer,
    /// Only HLSL has these, so shifting them changes nothing.
    UnorderedAccess,
    /// A texture with its sampler, such as a `sampler2D`.
    CombinedSampler,
    /// An acceleration structure.
    AccelerationStructure,
}

/// Adds `base` to the bindings of one kind of resource.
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
    /// The set of the resources that name none, for one stage or for all. A later one overrides an earlier one.
    pub default_sets: Vec<(Option<Stage>, u32)>,
    /// The first location for loose uniforms.
    pub uniform_base: u32,
    /// The locations of single loose uniforms, by name.
    pub uniform_locations: Vec<(String, u32)>,
}

impl Mapping {
    pub(crate) fn is_needed(&self) -> bool {
        let shifts = self.shifts.iter().any(|shift| shift.base != 0);
        self.auto_bindings || self.auto_locations || shifts || !self.default_sets.is_empty()
    }

    /// The shift that was given for just this `set`, or with `None` the one for every set.
    pub fn base(&self, kind: ResourceKind, stage: Stage, set: Option<u32>) -> Option<u32> {
        let applies =
            |shift: &&BindingShift| shift.kind == kind && shift.set == set && shift.stage.is_none_or(|it| it == stage);
        self.shifts.iter().rfind(applies).map(|shift| shift.base)
    }

    pub(crate) fn uniform_location(&self, name: &str) -> Option<u32> {
        self.uniform_locations.iter().find(|(uniform, _)| uniform == name).map(|&(_, location)| location)
    }

    pub fn default_set(&self, stage: Stage) -> Option<u32> {
        self.default_sets.iter().rfind(|(only, _)| only.is_none_or(|it| it == stage)).map(|&(_, set)| set)
    }
}
