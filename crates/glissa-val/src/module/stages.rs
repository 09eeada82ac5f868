//! Sets of execution models.

use std::fmt;

use glissa_spirv::enumerants::ExecutionModel as Model;

/// A bit for each of [`MODELS`]. The bits above them say what some entry point of the set declares or lacks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stages(u32);

const MODELS: [Model; 16] = [
    Model::Vertex,
    Model::TessellationControl,
    Model::TessellationEvaluation,
    Model::Geometry,
    Model::Fragment,
    Model::GLCompute,
    Model::TaskNV,
    Model::MeshNV,
    Model::TaskEXT,
    Model::MeshEXT,
    Model::RayGenerationKHR,
    Model::IntersectionKHR,
    Model::AnyHitKHR,
    Model::ClosestHitKHR,
    Model::MissKHR,
    Model::CallableKHR,
];

impl Stages {
    pub const NONE: Stages = Stages(0);
    pub const ALL: Stages = Stages((1 << MODELS.len()) - 1);

    pub const VERTEX: Stages = Stages::of(Model::Vertex);
    pub const CONTROL: Stages = Stages::of(Model::TessellationControl);
    pub const EVALUATION: Stages = Stages::of(Model::TessellationEvaluation);
    pub const GEOMETRY: Stages = Stages::of(Model::Geometry);
    pub const FRAGMENT: Stages = Stages::of(Model::Fragment);
    pub const COMPUTE: Stages = Stages::of(Model::GLCompute);
    pub const TASK_NV: Stages = Stages::of(Model::TaskNV);
    pub const MESH_NV: Stages = Stages::of(Model::MeshNV);
    pub const TASK_EXT: Stages = Stages::of(Model::TaskEXT);
    pub const MESH_EXT: Stages = Stages::of(Model::MeshEXT);
    pub const RAY_GENERATION: Stages = Stages::of(Model::RayGenerationKHR);
    pub const INTERSECTION: Stages = Stages::of(Model::IntersectionKHR);
    pub const ANY_HIT: Stages = Stages::of(Model::AnyHitKHR);
    pub const CLOSEST_HIT: Stages = Stages::of(Model::ClosestHitKHR);
    pub const MISS: Stages = Stages::of(Model::MissKHR);
    pub const CALLABLE: Stages = Stages::of(Model::CallableKHR);

    pub const TESSELLATION: Stages = Stages::CONTROL.or(Stages::EVALUATION);
    pub const MESH: Stages = Stages::MESH_NV.or(Stages::MESH_EXT);
    pub const TASK: Stages = Stages::TASK_NV.or(Stages::TASK_EXT);
    pub const WITH_WORKGROUPS: Stages = Stages::COMPUTE.or(Stages::MESH).or(Stages::TASK);
    pub const HIT: Stages = Stages::ANY_HIT.or(Stages::CLOSEST_HIT);
    /// Those that can trace a ray.
    pub const TRACING: Stages = Stages::RAY_GENERATION.or(Stages::CLOSEST_HIT).or(Stages::MISS);
    pub const RAY: Stages = Stages::TRACING.or(Stages::INTERSECTION).or(Stages::ANY_HIT).or(Stages::CALLABLE);

    /// An entry point with workgroups has no `DerivativeGroup…` mode.
    pub const LACKS_DERIVATIVES: Stages = Stages(1 << 16);
    /// An entry point has no `…Interlock…` mode.
    pub const LACKS_INTERLOCK: Stages = Stages(1 << 17);
    pub const MAXIMALLY_RECONVERGES: Stages = Stages(1 << 18);

    pub const fn of(model: Model) -> Stages {
        let mut index = 0;
        while index < MODELS.len() && MODELS[index].0 != model.0 {
            index += 1;
        }
        if index < MODELS.len() { Stages(1 << index) } else { Stages::NONE }
    }

    pub const fn or(self, other: Stages) -> Stages {
        Stages(self.0 | other.0)
    }

    pub const fn without(self, other: Stages) -> Stages {
        Stages(self.0 & !other.0)
    }

    pub fn intersects(self, other: Stages) -> bool {
        self.0 & other.0 != 0
    }

    /// Without the bits that are no models.
    pub fn models(self) -> Stages {
        Stages(self.0 & Stages::ALL.0)
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        for model in MODELS.into_iter().filter(|&model| self.intersects(Stages::of(model))) {
            write!(f, "{separator}{model:?}")?;
            separator = " or ";
        }
        Ok(())
    }
}
