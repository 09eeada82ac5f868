//! Shader stages and sets of them.

/// The pipeline stage that a shader is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[warn(missing_docs)]
pub enum Stage {
    /// A vertex shader: `.vert`.
    Vertex,
    /// A tessellation control shader: `.tesc`.
    TessControl,
    /// A tessellation evaluation shader: `.tese`.
    TessEvaluation,
    /// A geometry shader: `.geom`.
    Geometry,
    /// A fragment shader: `.frag`.
    Fragment,
    /// A compute shader: `.comp`.
    Compute,
    /// A ray generation shader: `.rgen`.
    RayGen,
    /// An intersection shader: `.rint`.
    Intersect,
    /// An any-hit shader: `.rahit`.
    AnyHit,
    /// A closest-hit shader: `.rchit`.
    ClosestHit,
    /// A miss shader: `.rmiss`.
    Miss,
    /// A callable shader: `.rcall`.
    Callable,
    /// A task shader: `.task`.
    Task,
    /// A mesh shader: `.mesh`.
    Mesh,
}

impl Stage {
    /// In the order in which stages are linked and written.
    pub const ALL: [Stage; 14] = {
        use Stage::*;
        [
            Vertex,
            TessControl,
            TessEvaluation,
            Geometry,
            Fragment,
            Compute,
            RayGen,
            Intersect,
            AnyHit,
            ClosestHit,
            Miss,
            Callable,
            Task,
            Mesh,
        ]
    };

    /// Its suffix and its name.
    const fn words(self) -> (&'static str, &'static str) {
        match self {
            Stage::Vertex => ("vert", "vertex"),
            Stage::TessControl => ("tesc", "tessellation control"),
            Stage::TessEvaluation => ("tese", "tessellation evaluation"),
            Stage::Geometry => ("geom", "geometry"),
            Stage::Fragment => ("frag", "fragment"),
            Stage::Compute => ("comp", "compute"),
            Stage::RayGen => ("rgen", "ray generation"),
            Stage::Intersect => ("rint", "intersection"),
            Stage::AnyHit => ("rahit", "any-hit"),
            Stage::ClosestHit => ("rchit", "closest-hit"),
            Stage::Miss => ("rmiss", "miss"),
            Stage::Callable => ("rcall", "callable"),
            Stage::Task => ("task", "task"),
            Stage::Mesh => ("mesh", "mesh"),
        }
    }

    /// The file name suffix, such as `vert`.
    pub const fn suffix(self) -> &'static str {
        self.words().0
    }

    /// The stage as a message names it, such as `vertex`.
    pub const fn name(self) -> &'static str {
        self.words().1
    }

    /// The stage that a file name suffix stands for.
    pub fn from_suffix(suffix: &str) -> Option<Stage> {
        Stage::ALL.into_iter().find(|stage| stage.suffix() == suffix)
    }

    /// Whether it is a stage of a ray tracing pipeline.
    pub const fn is_ray_tracing(self) -> bool {
        StageSet::RAY_TRACING.contains(self)
    }
}

/// Bit `n` stands for `Stage::ALL[n]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StageSet(pub u16);

impl StageSet {
    pub const EMPTY: StageSet = StageSet(0);
    pub const ALL: StageSet = StageSet::of(&Stage::ALL);
    pub const RAY_TRACING: StageSet = StageSet::of(&[
        Stage::RayGen,
        Stage::Intersect,
        Stage::AnyHit,
        Stage::ClosestHit,
        Stage::Miss,
        Stage::Callable,
    ]);

    pub const fn of(stages: &[Stage]) -> StageSet {
        match stages {
            [] => StageSet::EMPTY,
            [first, rest @ ..] => StageSet::of(rest).with(*first),
        }
    }

    pub const fn with(self, stage: Stage) -> StageSet {
        StageSet(self.0 | 1 << stage as u16)
    }

    pub const fn union(self, other: StageSet) -> StageSet {
        StageSet(self.0 | other.0)
    }

    pub const fn contains(self, stage: Stage) -> bool {
        self.0 >> stage as u16 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(move |&stage| self.contains(stage))
    }
}
