//! What a unit declares about its stage as a whole.

use std::collections::BTreeMap;

use glissa_source::Name;

use crate::SpirvAnnotation;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    LineStrip,
    Triangles,
    TrianglesAdjacency,
    TriangleStrip,
    Quads,
    Isolines,
}

impl Primitive {
    /// The vertices of one input primitive of a geometry shader, or one output primitive of a mesh shader.
    pub fn vertices(self) -> Option<u32> {
        match self {
            Primitive::Points => Some(1),
            Primitive::Lines => Some(2),
            Primitive::Triangles => Some(3),
            Primitive::LinesAdjacency => Some(4),
            Primitive::TrianglesAdjacency => Some(6),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Winding {
    Clockwise,
    CounterClockwise,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Depth {
    Any,
    Greater,
    Less,
    Unchanged,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stencil {
    UnchangedFront,
    GreaterFront,
    LessFront,
    UnchangedBack,
    GreaterBack,
    LessBack,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Interlock {
    PixelOrdered,
    PixelUnordered,
    SampleOrdered,
    SampleUnordered,
    ShadingRateOrdered,
    ShadingRateUnordered,
}

bitflags::bitflags! {
    /// Layout qualifiers, attributes, pragmas and uses that hold for the whole stage.
    #[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
    pub struct Modes: u64 {
        const POINT_MODE = 1;
        /// Also set under Vulkan, where it is the only origin.
        const ORIGIN_UPPER_LEFT = 1 << 1;
        const PIXEL_CENTER_INTEGER = 1 << 2;
        const EARLY_FRAGMENT_TESTS = 1 << 3;
        const EARLY_AND_LATE_FRAGMENT_TESTS = 1 << 4;
        const POST_DEPTH_COVERAGE = 1 << 5;
        const NON_COHERENT_COLOR_READ = 1 << 6;
        const NON_COHERENT_DEPTH_READ = 1 << 7;
        const NON_COHERENT_STENCIL_READ = 1 << 8;
        const NON_COHERENT_TILE_READ = 1 << 9;
        const OVERRIDE_COVERAGE = 1 << 10;
        const DERIVATIVE_GROUP_QUADS = 1 << 11;
        const DERIVATIVE_GROUP_LINEAR = 1 << 12;
        const DERIVATIVE_GROUPS = Self::DERIVATIVE_GROUP_QUADS.bits() | Self::DERIVATIVE_GROUP_LINEAR.bits();
        const PRIMITIVE_CULLING = 1 << 13;
        const QUAD_DERIVATIVES = 1 << 14;
        const FULL_QUADS = 1 << 15;
        const SUBGROUP_UNIFORM_CONTROL_FLOW = 1 << 16;
        const MAXIMALLY_RECONVERGES = 1 << 17;
        /// Some `xfb_` qualifier was written.
        const XFB = 1 << 18;
        /// A stream other than 0 was named.
        const MULTI_STREAM = 1 << 19;
        const GEOMETRY_PASSTHROUGH = 1 << 20;
        /// `gl_FragDepth` is written.
        const DEPTH_REPLACING = 1 << 21;
        const FRAG_COORD_REDECLARED = 1 << 22;
        const USE_STORAGE_BUFFER = 1 << 23;
        /// By pragma, or by a qualifier or a cooperative type that needs the model.
        const USE_VULKAN_MEMORY_MODEL = 1 << 24;
        const USE_VARIABLE_POINTERS = 1 << 25;
        const USE_REPLICATED_COMPOSITES = 1 << 26;
        const USE_PHYSICAL_STORAGE_BUFFER = 1 << 27;
        const SHADER_64BIT_INDEXING = 1 << 28;
        const PROMOTE_UINT32_INDICES = 1 << 29;
        const INVARIANT_ALL = 1 << 30;
        /// `gl_FragStencilRefARB` is written.
        const STENCIL_REPLACING = 1 << 31;
        /// Something that is `workgroupcoherent`, `nonprivate` or the like is used.
        const SCOPED_COHERENCE = 1 << 32;
        /// Something is `precise`.
        const PRECISE = 1 << 33;
        /// An atomic function or a barrier is called.
        const SYNCHRONIZES = 1 << 34;
    }
}

#[derive(Clone, Default, Debug)]
pub struct XfbBuffer {
    /// The declared stride. Linking fills in `implicit_stride` where there is none.
    pub stride: Option<u32>,
    /// The end of the last capture, not yet rounded up to `alignment`.
    pub implicit_stride: u32,
    /// The bytes of the widest component captured.
    pub alignment: u32,
    pub captured: Vec<std::ops::Range<u32>>,
}

#[derive(Clone, Default, Debug)]
pub struct StageLayout {
    pub modes: Modes,
    /// Each time that the source asked for the Vulkan memory model or variable pointers. Debug information lists them.
    pub requests: Vec<Modes>,
    pub input_primitive: Option<Primitive>,
    pub output_primitive: Option<Primitive>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub depth: Option<Depth>,
    pub stencil: Option<Stencil>,
    pub interlock: Option<Interlock>,
    /// `vertices` or `max_vertices`.
    pub vertices: Option<u32>,
    pub primitives: Option<u32>,
    pub invocations: Option<u32>,
    pub views: Option<u32>,
    pub local_size: [Option<u32>; 3],
    pub local_size_ids: [Option<u32>; 3],
    pub tile_shading_rate: [Option<u32>; 3],
    /// One bit for each `blend_support_` qualifier.
    pub blend_equations: u32,
    pub xfb_buffers: BTreeMap<u32, XfbBuffer>,
    /// From GL_EXT_spirv_intrinsics, in source order.
    pub spirv_extensions: Vec<Name>,
    pub spirv_capabilities: Vec<u32>,
    pub spirv_modes: Vec<SpirvAnnotation>,
}

impl StageLayout {
    pub fn request(&mut self, mode: Modes) {
        self.modes |= mode;
        self.requests.push(mode);
    }
}
