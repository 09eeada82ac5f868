//! Execution modes, and the capabilities that a stage needs as a whole.

use glissa_ir::{Depth, Interlock, Modes, Primitive, Spacing, Stencil, Winding};
use glissa_language::{Builtin, Extension, SpirvVersion, Stage};
use glissa_spirv::{Capability, ExecutionMode as Mode, Gives, Id, Op, Section, joined};

use crate::Lowerer;

/// The modes that take no operand, in the order in which they are written, with what they need.
type ModeRow = (Modes, u32, Option<u32>, Option<&'static str>);

const TILE_IMAGE: &str = "SPV_EXT_shader_tile_image";

const EARLY_MODES: [ModeRow; 6] = [
    (Modes::XFB, Mode::Xfb, Some(Capability::TransformFeedback), None),
    (
        Modes::SUBGROUP_UNIFORM_CONTROL_FLOW,
        Mode::SubgroupUniformControlFlowKHR,
        None,
        Some("SPV_KHR_subgroup_uniform_control_flow"),
    ),
    (Modes::MAXIMALLY_RECONVERGES, Mode::MaximallyReconvergesKHR, None, Some("SPV_KHR_maximal_reconvergence")),
    (Modes::QUAD_DERIVATIVES, Mode::QuadDerivativesKHR, Some(Capability::QuadControlKHR), Some("SPV_KHR_quad_control")),
    (Modes::FULL_QUADS, Mode::RequireFullQuadsKHR, Some(Capability::QuadControlKHR), Some("SPV_KHR_quad_control")),
    (
        Modes::SHADER_64BIT_INDEXING,
        Mode::Shader64BitIndexingEXT,
        Some(Capability::Shader64BitIndexingEXT),
        Some("SPV_EXT_shader_64bit_indexing"),
    ),
];

const TILE_ATTACHMENT_MODE: ModeRow = (
    Modes::NON_COHERENT_TILE_READ,
    Mode::NonCoherentTileAttachmentReadQCOM,
    Some(Capability::TileShadingQCOM),
    Some("SPV_QCOM_tile_shading"),
);

const FRAGMENT_MODES: [ModeRow; 9] = [
    (Modes::EARLY_FRAGMENT_TESTS, Mode::EarlyFragmentTests, None, None),
    (
        Modes::EARLY_AND_LATE_FRAGMENT_TESTS,
        Mode::EarlyAndLateFragmentTestsAMD,
        None,
        Some("SPV_AMD_shader_early_and_late_fragment_tests"),
    ),
    (
        Modes::POST_DEPTH_COVERAGE,
        Mode::PostDepthCoverage,
        Some(Capability::SampleMaskPostDepthCoverage),
        Some("SPV_KHR_post_depth_coverage"),
    ),
    (
        Modes::NON_COHERENT_COLOR_READ,
        Mode::NonCoherentColorAttachmentReadEXT,
        Some(Capability::TileImageColorReadAccessEXT),
        Some(TILE_IMAGE),
    ),
    (
        Modes::NON_COHERENT_DEPTH_READ,
        Mode::NonCoherentDepthAttachmentReadEXT,
        Some(Capability::TileImageDepthReadAccessEXT),
        Some(TILE_IMAGE),
    ),
    (
        Modes::NON_COHERENT_STENCIL_READ,
        Mode::NonCoherentStencilAttachmentReadEXT,
        Some(Capability::TileImageStencilReadAccessEXT),
        Some(TILE_IMAGE),
    ),
    TILE_ATTACHMENT_MODE,
    (Modes::DEPTH_REPLACING, Mode::DepthReplacing, None, None),
    (Modes::STENCIL_REPLACING, Mode::StencilRefReplacingEXT, None, None),
];

impl Lowerer<'_> {
    pub fn execution_modes(&mut self, entry: Option<Id>) {
        self.flag_modes(entry, &EARLY_MODES);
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
            Stage::TessControl | Stage::TessEvaluation => self.tessellation_modes(entry),
            Stage::Geometry => self.geometry_modes(entry),
            Stage::Fragment => self.fragment_modes(entry),
            Stage::Compute => self.workgroup_modes(entry),
            Stage::Task | Stage::Mesh => self.mesh_modes(entry),
            _ => self.ray_tracing_capabilities(),
        }
        self.intrinsic_requirements(entry);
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

    /// A library has no entry point, and so no modes.
    pub fn add_mode(&mut self, entry: Option<Id>, op: Op, operands: &[u32]) {
        if let Some(entry) = entry {
            self.module.add(Section::ExecutionModes, op, Gives::Nothing, &joined(&[entry], operands));
        }
    }

    fn mode(&mut self, entry: Option<Id>, operands: &[u32]) {
        self.add_mode(entry, Op::ExecutionMode, operands);
    }

    /// A count that linking has asked for, if there is an entry point.
    #[track_caller]
    fn stated_count(&self, entry: Option<Id>, count: Option<u32>) -> u32 {
        entry.map_or(0, |_| self.sure(count))
    }

    fn flag_modes(&mut self, entry: Option<Id>, rows: &[ModeRow]) {
        for &(_, mode, capability, extension) in rows.iter().filter(|row| self.unit.layout.modes.contains(row.0)) {
            capability.into_iter().for_each(|capability| self.module.capability(capability));
            extension.into_iter().for_each(|extension| self.module.extension(extension));
            self.mode(entry, &[mode]);
        }
    }

    fn uses_builtin(&self, builtin: Builtin) -> bool {
        self.unit.builtins.iter().any(|&id| self.ir[id].qualifiers.builtin == Some(builtin) && self.ir[id].used)
    }

    fn tessellation_modes(&mut self, entry: Option<Id>) {
        let layout = &self.unit.layout;
        self.module.capability(Capability::Tessellation);
        if self.unit.env.stage == Stage::TessControl {
            self.mode(entry, &[Mode::OutputVertices, self.stated_count(entry, layout.vertices)]);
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
        [primitive, spacing, winding, points].into_iter().flatten().for_each(|mode| self.mode(entry, &[mode]));
    }

    fn geometry_modes(&mut self, entry: Option<Id>) {
        let layout = &self.unit.layout;
        self.module.capability(Capability::Geometry);
        if let Some(primitive) = layout.input_primitive {
            self.mode(
                entry,
                &[match primitive {
                    Primitive::Points => Mode::InputPoints,
                    Primitive::Lines => Mode::InputLines,
                    Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
                    Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
                    _ => Mode::Triangles,
                }],
            );
        }
        self.mode(entry, &[Mode::Invocations, layout.invocations.unwrap_or(1)]);
        self.output_primitive(entry);
        self.mode(entry, &[Mode::OutputVertices, self.stated_count(entry, layout.vertices)]);
    }

    fn output_primitive(&mut self, entry: Option<Id>) {
        if let Some(primitive) = self.unit.layout.output_primitive {
            self.mode(
                entry,
                &[match primitive {
                    Primitive::Points => Mode::OutputPoints,
                    Primitive::LineStrip => Mode::OutputLineStrip,
                    Primitive::Lines => Mode::OutputLinesEXT,
                    Primitive::Triangles => Mode::OutputTrianglesEXT,
                    _ => Mode::OutputTriangleStrip,
                }],
            );
        }
    }

    fn fragment_modes(&mut self, entry: Option<Id>) {
        let layout = &self.unit.layout;
        if self.has_mode(Modes::PIXEL_CENTER_INTEGER) {
            self.mode(entry, &[Mode::PixelCenterInteger]);
        }
        self.mode(
            entry,
            &[if self.has_mode(Modes::ORIGIN_UPPER_LEFT) { Mode::OriginUpperLeft } else { Mode::OriginLowerLeft }],
        );
        self.flag_modes(entry, &FRAGMENT_MODES);

        match layout.depth {
            Some(Depth::Greater) => self.mode(entry, &[Mode::DepthGreater]),
            Some(Depth::Less) => self.mode(entry, &[Mode::DepthLess]),
            Some(Depth::Unchanged) => self.mode(entry, &[Mode::DepthUnchanged]),
            Some(Depth::Any) | None => {}
        }
        if let Some(stencil) = layout.stencil {
            self.mode(
                entry,
                &[match stencil {
                    Stencil::UnchangedFront => Mode::StencilRefUnchangedFrontAMD,
                    Stencil::GreaterFront => Mode::StencilRefGreaterFrontAMD,
                    Stencil::LessFront => Mode::StencilRefLessFrontAMD,
                    Stencil::UnchangedBack => Mode::StencilRefUnchangedBackAMD,
                    Stencil::GreaterBack => Mode::StencilRefGreaterBackAMD,
                    Stencil::LessBack => Mode::StencilRefLessBackAMD,
                }],
            );
        }
        if let Some(interlock) = layout.interlock {
            self.interlock_mode(entry, interlock);
        }
    }

    fn interlock_mode(&mut self, entry: Option<Id>, interlock: Interlock) {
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
        self.mode(entry, &[mode]);
    }

    /// Whether the execution mode gives the local size as constants, rather than as literals.
    fn has_local_size_ids(&self) -> bool {
        self.version >= SpirvVersion::V1_6
            && (self.unit.layout.local_size_ids != [None; 3] || self.unit.env.stage != Stage::Compute)
    }

    fn workgroup_modes(&mut self, entry: Option<Id>) {
        let layout = &self.unit.layout;
        if layout.tile_shading_rate != [None; 3] {
            self.require(Capability::TileShadingQCOM, "SPV_QCOM_tile_shading");
            self.mode(
                entry,
                &joined(&[Mode::TileShadingRateQCOM], &layout.tile_shading_rate.map(|rate| rate.unwrap_or(1))),
            );
        } else if self.has_local_size_ids() {
            let sizes = self.local_size_constants();

            self.add_mode(entry, Op::ExecutionModeId, &joined(&[Mode::LocalSizeId], &sizes));
        } else {
            self.mode(entry, &joined(&[Mode::LocalSize], &layout.local_size.map(|size| size.unwrap_or(1))));
        }
        let is_khr = self.unit.extensions.contains(Extension::KHR_compute_shader_derivatives);
        let extension = if is_khr { "SPV_KHR_compute_shader_derivatives" } else { "SPV_NV_compute_shader_derivatives" };
        self.flag_modes(
            entry,
            &[
                (
                    Modes::DERIVATIVE_GROUP_QUADS,
                    Mode::DerivativeGroupQuadsKHR,
                    Some(Capability::ComputeDerivativeGroupQuadsKHR),
                    Some(extension),
                ),
                (
                    Modes::DERIVATIVE_GROUP_LINEAR,
                    Mode::DerivativeGroupLinearKHR,
                    Some(Capability::ComputeDerivativeGroupLinearKHR),
                    Some(extension),
                ),
                TILE_ATTACHMENT_MODE,
            ],
        );
    }

    fn mesh_modes(&mut self, entry: Option<Id>) {
        self.require_mesh_shading();
        self.workgroup_modes(entry);
        if self.unit.env.stage == Stage::Mesh {
            self.mode(entry, &[Mode::OutputVertices, self.stated_count(entry, self.unit.layout.vertices)]);
            self.mode(entry, &[Mode::OutputPrimitivesEXT, self.stated_count(entry, self.unit.layout.primitives)]);
            self.output_primitive(entry);
        }
    }
}
