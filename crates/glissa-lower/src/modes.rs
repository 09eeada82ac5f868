//! Execution modes, and the capabilities that a stage needs as a whole.

use glissa_ir::{Depth, Interlock, Modes, Primitive, Spacing, Stencil, Winding};
use glissa_language::{Builtin, Extension, SpirvVersion, Stage};
use glissa_spirv::{Capability, ExecutionMode as Mode, Op, Section, joined};

use crate::Lowerer;
use crate::emit::NONE;

/// The modes that take no operand, in the order in which they are written, with what they need.
type ModeRow = (Modes, u32, u32, &'static str);

const TILE_IMAGE: &str = "SPV_EXT_shader_tile_image";

const EARLY_MODES: [ModeRow; 6] = [
    (Modes::XFB, Mode::Xfb, Capability::TransformFeedback, ""),
    (
        Modes::SUBGROUP_UNIFORM_CONTROL_FLOW,
        Mode::SubgroupUniformControlFlowKHR,
        NONE,
        "SPV_KHR_subgroup_uniform_control_flow",
    ),
    (Modes::MAXIMALLY_RECONVERGES, Mode::MaximallyReconvergesKHR, NONE, "SPV_KHR_maximal_reconvergence"),
    (Modes::QUAD_DERIVATIVES, Mode::QuadDerivativesKHR, Capability::QuadControlKHR, "SPV_KHR_quad_control"),
    (Modes::FULL_QUADS, Mode::RequireFullQuadsKHR, Capability::QuadControlKHR, "SPV_KHR_quad_control"),
    (
        Modes::SHADER_64BIT_INDEXING,
        Mode::Shader64BitIndexingEXT,
        Capability::Shader64BitIndexingEXT,
        "SPV_EXT_shader_64bit_indexing",
    ),
];

const TILE_ATTACHMENT_MODE: ModeRow = (
    Modes::NON_COHERENT_TILE_READ,
    Mode::NonCoherentTileAttachmentReadQCOM,
    Capability::TileShadingQCOM,
    "SPV_QCOM_tile_shading",
);

const FRAGMENT_MODES: [ModeRow; 9] = [
    (Modes::EARLY_FRAGMENT_TESTS, Mode::EarlyFragmentTests, NONE, ""),
    (
        Modes::EARLY_AND_LATE_FRAGMENT_TESTS,
        Mode::EarlyAndLateFragmentTestsAMD,
        NONE,
        "SPV_AMD_shader_early_and_late_fragment_tests",
    ),
    (
        Modes::POST_DEPTH_COVERAGE,
        Mode::PostDepthCoverage,
        Capability::SampleMaskPostDepthCoverage,
        "SPV_KHR_post_depth_coverage",
    ),
    (
        Modes::NON_COHERENT_COLOR_READ,
        Mode::NonCoherentColorAttachmentReadEXT,
        Capability::TileImageColorReadAccessEXT,
        TILE_IMAGE,
    ),
    (
        Modes::NON_COHERENT_DEPTH_READ,
        Mode::NonCoherentDepthAttachmentReadEXT,
        Capability::TileImageDepthReadAccessEXT,
        TILE_IMAGE,
    ),
    (
        Modes::NON_COHERENT_STENCIL_READ,
        Mode::NonCoherentStencilAttachmentReadEXT,
        Capability::TileImageStencilReadAccessEXT,
        TILE_IMAGE,
    ),
    TILE_ATTACHMENT_MODE,
    (Modes::DEPTH_REPLACING, Mode::DepthReplacing, NONE, ""),
    (Modes::STENCIL_REPLACING, Mode::StencilRefReplacingEXT, NONE, ""),
];

impl Lowerer<'_> {
    pub fn execution_modes(&mut self) {
        self.flag_modes(&EARLY_MODES);
        if self.has_mode(Modes::USE_VARIABLE_POINTERS) {
            self.module.capability(Capability::VariablePointers);
        }
        if self.has_mode(Modes::PRIMITIVE_CULLING) {
            self.module.capability(Capability::RayTraversalPrimitiveCullingKHR);
        }

        if self.uses_builtin(Builtin::RayFlagsForceOpacityMicromap2StateEXT) {
            self.require(Capability::RayTracingOpacityMicromapKHR, "SPV_EXT_opacity_micromap");
        }
        // The other stages' own capabilities imply this one.
        if matches!(self.unit.env.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            self.module.capability(Capability::Shader);
        }
        match self.unit.env.stage {
            Stage::Vertex => {}
            Stage::TessControl | Stage::TessEvaluation => self.tessellation_modes(),
            Stage::Geometry => self.geometry_modes(),
            Stage::Fragment => self.fragment_modes(),
            Stage::Compute => self.workgroup_modes(),
            Stage::Task | Stage::Mesh => self.mesh_modes(),
            _ => self.ray_tracing_capabilities(),
        }
        self.intrinsic_requirements();
    }

    fn ray_tracing_capabilities(&mut self) {
        let (stage, extensions) = (self.unit.env.stage, &self.unit.extensions);
        if extensions.contains(Extension::NV_ray_tracing) {
            self.require(Capability::RayTracingNV, "SPV_NV_ray_tracing");
        } else {
            self.require(Capability::RayTracingKHR, "SPV_KHR_ray_tracing");
        }
        if !matches!(stage, Stage::RayGen | Stage::Callable) && extensions.contains(Extension::EXT_ray_cull_mask) {
            self.require(Capability::RayCullMaskKHR, "SPV_KHR_ray_cull_mask");
        }
        if matches!(stage, Stage::AnyHit | Stage::ClosestHit)
            && extensions.contains(Extension::EXT_ray_tracing_position_fetch)
        {
            self.require(Capability::RayTracingPositionFetchKHR, "SPV_KHR_ray_tracing_position_fetch");
        }
    }

    pub fn mode_with(&mut self, op: Op, operands: &[u32]) {
        if let Some(entry) = self.entry_id() {
            self.module.add(Section::ExecutionModes, op, 0, 0, &joined(&[entry], operands));
        }
    }

    fn mode(&mut self, operands: &[u32]) {
        self.mode_with(Op::ExecutionMode, operands);
    }

    fn flag_modes(&mut self, rows: &[ModeRow]) {
        for &(_, mode, capability, extension) in rows.iter().filter(|row| self.unit.layout.modes.contains(row.0)) {
            self.require(capability, extension);
            self.mode(&[mode]);
        }
    }

    fn uses_builtin(&self, builtin: Builtin) -> bool {
        self.unit.builtins.iter().any(|&id| self.ir[id].qualifiers.builtin == Some(builtin) && self.ir[id].used)
    }

    fn tessellation_modes(&mut self) {
        let layout = &self.unit.layout;
        self.module.capability(Capability::Tessellation);
        if self.unit.env.stage == Stage::TessControl {
            self.mode(&[Mode::OutputVertices, layout.vertices.unwrap_or(0)]);
        }
        let primitive = layout.input_primitive.map(|primitive| match primitive {
            Primitive::Quads => Mode::Quads,
            Primitive::Isolines => Mode::Isolines,
            _ => Mode::Triangles,
        });
        let spacing = layout.spacing.map(|spacing| match spacing {
            Spacing::Equal => Mode::SpacingEqual,
            Spacing::FractionalEven => Mode::SpacingFractionalEven,
            Spacing::FractionalOdd => Mode::SpacingFractionalOdd,
        });
        let winding = layout
            .winding
            .map(|winding| if winding == Winding::Clockwise { Mode::VertexOrderCw } else { Mode::VertexOrderCcw });
        let points = self.has_mode(Modes::POINT_MODE).then_some(Mode::PointMode);
        [primitive, spacing, winding, points].into_iter().flatten().for_each(|mode| self.mode(&[mode]));
    }

    fn geometry_modes(&mut self) {
        let layout = &self.unit.layout;
        self.module.capability(Capability::Geometry);
        if let Some(primitive) = layout.input_primitive {
            self.mode(&[match primitive {
                Primitive::Points => Mode::InputPoints,
                Primitive::Lines => Mode::InputLines,
                Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
                Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
                _ => Mode::Triangles,
            }]);
        }
        self.mode(&[Mode::Invocations, layout.invocations.unwrap_or(1)]);
        self.output_primitive();
        self.mode(&[Mode::OutputVertices, layout.vertices.unwrap_or(u32::MAX)]);
    }

    fn output_primitive(&mut self) {
        if let Some(primitive) = self.unit.layout.output_primitive {
            self.mode(&[match primitive {
                Primitive::Points => Mode::OutputPoints,
                Primitive::LineStrip => Mode::OutputLineStrip,
                Primitive::Lines => Mode::OutputLinesEXT,
                Primitive::Triangles => Mode::OutputTrianglesEXT,
                _ => Mode::OutputTriangleStrip,
            }]);
        }
    }

    fn fragment_modes(&mut self) {
        let layout = &self.unit.layout;
        if self.has_mode(Modes::PIXEL_CENTER_INTEGER) {
            self.mode(&[Mode::PixelCenterInteger]);
        }
        self.mode(&[if self.has_mode(Modes::ORIGIN_UPPER_LEFT) {
            Mode::OriginUpperLeft
        } else {
            Mode::OriginLowerLeft
        }]);
        self.flag_modes(&FRAGMENT_MODES);

        match layout.depth {
            Some(Depth::Greater) => self.mode(&[Mode::DepthGreater]),
            Some(Depth::Less) => self.mode(&[Mode::DepthLess]),
            Some(Depth::Unchanged) => self.mode(&[Mode::DepthUnchanged]),
            Some(Depth::Any) | None => {}
        }
        if let Some(stencil) = layout.stencil {
            self.mode(&[match stencil {
                Stencil::UnchangedFront => Mode::StencilRefUnchangedFrontAMD,
                Stencil::GreaterFront => Mode::StencilRefGreaterFrontAMD,
                Stencil::LessFront => Mode::StencilRefLessFrontAMD,
                Stencil::UnchangedBack => Mode::StencilRefUnchangedBackAMD,
                Stencil::GreaterBack => Mode::StencilRefGreaterBackAMD,
                Stencil::LessBack => Mode::StencilRefLessBackAMD,
            }]);
        }
        if let Some(interlock) = layout.interlock {
            self.interlock_mode(interlock);
        }
    }

    fn interlock_mode(&mut self, interlock: Interlock) {
        let (pixel, sample) =
            (Capability::FragmentShaderPixelInterlockEXT, Capability::FragmentShaderSampleInterlockEXT);
        let rate = Capability::FragmentShaderShadingRateInterlockEXT;
        let (mode, capability) = match interlock {
            Interlock::PixelOrdered => (Mode::PixelInterlockOrderedEXT, pixel),
            Interlock::PixelUnordered => (Mode::PixelInterlockUnorderedEXT, pixel),
            Interlock::SampleOrdered => (Mode::SampleInterlockOrderedEXT, sample),
            Interlock::SampleUnordered => (Mode::SampleInterlockUnorderedEXT, sample),
            Interlock::ShadingRateOrdered => (Mode::ShadingRateInterlockOrderedEXT, rate),
            Interlock::ShadingRateUnordered => (Mode::ShadingRateInterlockUnorderedEXT, rate),
        };
        self.require(capability, "SPV_EXT_fragment_shader_interlock");
        self.mode(&[mode]);
    }

    /// Whether the execution mode gives the local size as constants, rather than as literals.
    fn has_local_size_ids(&self) -> bool {
        self.version >= SpirvVersion::V1_6
            && (self.unit.layout.local_size_ids != [None; 3] || self.unit.env.stage != Stage::Compute)
    }

    fn workgroup_modes(&mut self) {
        let layout = &self.unit.layout;
        if layout.tile_shading_rate != [None; 3] {
            self.require(Capability::TileShadingQCOM, "SPV_QCOM_tile_shading");
            self.mode(&joined(&[Mode::TileShadingRateQCOM], &layout.tile_shading_rate.map(|rate| rate.unwrap_or(1))));
        } else if self.has_local_size_ids() {
            let sizes = self.local_size_constants();

            self.mode_with(Op::ExecutionModeId, &joined(&[Mode::LocalSizeId], &sizes));
        } else {
            self.mode(&joined(&[Mode::LocalSize], &layout.local_size.map(|size| size.unwrap_or(1))));
        }
        let is_khr = self.unit.extensions.contains(Extension::KHR_compute_shader_derivatives);
        let extension = if is_khr { "SPV_KHR_compute_shader_derivatives" } else { "SPV_NV_compute_shader_derivatives" };
        self.flag_modes(&[
            (
                Modes::DERIVATIVE_GROUP_QUADS,
                Mode::DerivativeGroupQuadsKHR,
                Capability::ComputeDerivativeGroupQuadsKHR,
                extension,
            ),
            (
                Modes::DERIVATIVE_GROUP_LINEAR,
                Mode::DerivativeGroupLinearKHR,
                Capability::ComputeDerivativeGroupLinearKHR,
                extension,
            ),
            TILE_ATTACHMENT_MODE,
        ]);
    }

    fn mesh_modes(&mut self) {
        self.require_mesh_shading();
        self.workgroup_modes();
        if self.unit.env.stage == Stage::Mesh {
            self.mode(&[Mode::OutputVertices, self.unit.layout.vertices.unwrap_or(0)]);
            self.mode(&[Mode::OutputPrimitivesEXT, self.unit.layout.primitives.unwrap_or(0)]);
            self.output_primitive();
        }
    }
}
