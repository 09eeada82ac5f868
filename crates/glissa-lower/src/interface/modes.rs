//! Execution modes, and the capabilities that a stage needs as a whole.

use glissa_ir::{Depth, Interlock, Modes, Primitive, Spacing, Stencil, Winding};
use glissa_language::{Builtin, Extension, SpirvVersion, Stage};
use glissa_spirv::{Capability, ExecutionMode as Mode, Gives, Id, Op, Section, joined};

use crate::input::Input;
use crate::interface::named_constants;
use crate::module::Module;
use crate::walk::{Walk, intrinsics};

/// A mode without operands: the flag that asks for it, the mode, and its capability and extension. The tables below are
/// in the order in which the modes are written.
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

pub fn execution_modes(walk: &mut Walk, entry: Option<Id>) {
    let unit = walk.input.unit;
    flag_modes(&mut walk.code.module, entry, &EARLY_MODES);
    if walk.input.has_mode(Modes::USE_VARIABLE_POINTERS) {
        walk.code.module.capability(Capability::VariablePointers);
    }
    if walk.input.has_mode(Modes::PRIMITIVE_CULLING) {
        walk.code.module.capability(Capability::RayTraversalPrimitiveCullingKHR);
    }

    if uses_builtin(walk.input, Builtin::RayFlagsForceOpacityMicromap2StateEXT) {
        walk.code.module.require(Capability::RayTracingOpacityMicromapKHR, "SPV_EXT_opacity_micromap");
    }
    // The other stages' own capabilities imply this one.
    if matches!(unit.env.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        walk.code.module.capability(Capability::Shader);
    }
    match unit.env.stage {
        Stage::Vertex => {}
        Stage::TessControl | Stage::TessEvaluation => tessellation_modes(&mut walk.code.module, entry),
        Stage::Geometry => geometry_modes(&mut walk.code.module, entry),
        Stage::Fragment => fragment_modes(&mut walk.code.module, entry),
        Stage::Compute => workgroup_modes(&mut walk.code.module, entry),
        Stage::Task | Stage::Mesh => mesh_modes(&mut walk.code.module, entry),
        _ => ray_tracing_capabilities(&mut walk.code.module),
    }
    intrinsics::intrinsic_requirements(walk, entry);
}

fn ray_tracing_capabilities(module: &mut Module) {
    let unit = module.input.unit;
    let stage = unit.env.stage;
    let extensions = &unit.extensions;
    if extensions.contains(Extension::NV_ray_tracing) {
        module.require(Capability::RayTracingNV, "SPV_NV_ray_tracing");
    } else {
        module.require(Capability::RayTracingKHR, "SPV_KHR_ray_tracing");
    }
    if !matches!(stage, Stage::RayGen | Stage::Callable) && extensions.contains(Extension::EXT_ray_cull_mask) {
        module.require(Capability::RayCullMaskKHR, "SPV_KHR_ray_cull_mask");
    }
    if matches!(stage, Stage::AnyHit | Stage::ClosestHit)
        && extensions.contains(Extension::EXT_ray_tracing_position_fetch)
    {
        module.require(Capability::RayTracingPositionFetchKHR, "SPV_KHR_ray_tracing_position_fetch");
    }
}

/// A library has no entry point, and so no modes.
pub fn add_mode(module: &mut Module, entry: Option<Id>, op: Op, operands: &[u32]) {
    if let Some(entry) = entry {
        module.add(Section::ExecutionModes, op, Gives::Nothing, &joined(&[entry], operands));
    }
}

fn add_plain_mode(module: &mut Module, entry: Option<Id>, operands: &[u32]) {
    add_mode(module, entry, Op::ExecutionMode, operands);
}

/// Unwraps a count such as `max_vertices`. Linking has checked that it is there, unless the module is a library.
#[track_caller]
fn stated_count(module: &Module, entry: Option<Id>, count: Option<u32>) -> u32 {
    if entry.is_some() { module.sure(count) } else { 0 }
}

fn flag_modes(module: &mut Module, entry: Option<Id>, rows: &[ModeRow]) {
    for &(_, mode, capability, extension) in rows.iter().filter(|row| module.input.unit.layout.modes.contains(row.0)) {
        if let Some(capability) = capability {
            module.capability(capability);
        }
        if let Some(extension) = extension {
            module.extension(extension);
        }
        add_plain_mode(module, entry, &[mode]);
    }
}

fn uses_builtin(input: &Input, builtin: Builtin) -> bool {
    input.unit.builtins.iter().any(|&id| input.ir[id].qualifiers.builtin == Some(builtin) && input.ir[id].used)
}

fn tessellation_modes(module: &mut Module, entry: Option<Id>) {
    let unit = module.input.unit;
    let layout = &unit.layout;
    module.capability(Capability::Tessellation);
    if unit.env.stage == Stage::TessControl {
        add_plain_mode(module, entry, &[Mode::OutputVertices, stated_count(module, entry, layout.vertices)]);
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
    let points = module.input.has_mode(Modes::POINT_MODE).then_some(Mode::PointMode);
    for mode in [primitive, spacing, winding, points].into_iter().flatten() {
        add_plain_mode(module, entry, &[mode]);
    }
}

fn geometry_modes(module: &mut Module, entry: Option<Id>) {
    let layout = &module.input.unit.layout;
    module.capability(Capability::Geometry);
    if let Some(primitive) = layout.input_primitive {
        add_plain_mode(
            module,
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
    add_plain_mode(module, entry, &[Mode::Invocations, layout.invocations.unwrap_or(1)]);
    output_primitive(module, entry);
    add_plain_mode(module, entry, &[Mode::OutputVertices, stated_count(module, entry, layout.vertices)]);
}

fn output_primitive(module: &mut Module, entry: Option<Id>) {
    if let Some(primitive) = module.input.unit.layout.output_primitive {
        add_plain_mode(
            module,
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

fn fragment_modes(module: &mut Module, entry: Option<Id>) {
    let layout = &module.input.unit.layout;
    if module.input.has_mode(Modes::PIXEL_CENTER_INTEGER) {
        add_plain_mode(module, entry, &[Mode::PixelCenterInteger]);
    }
    add_plain_mode(
        module,
        entry,
        &[if module.input.has_mode(Modes::ORIGIN_UPPER_LEFT) { Mode::OriginUpperLeft } else { Mode::OriginLowerLeft }],
    );
    flag_modes(module, entry, &FRAGMENT_MODES);

    match layout.depth {
        Some(Depth::Greater) => add_plain_mode(module, entry, &[Mode::DepthGreater]),
        Some(Depth::Less) => add_plain_mode(module, entry, &[Mode::DepthLess]),
        Some(Depth::Unchanged) => add_plain_mode(module, entry, &[Mode::DepthUnchanged]),
        Some(Depth::Any) | None => {}
    }
    if let Some(stencil) = layout.stencil {
        add_plain_mode(
            module,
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
        interlock_mode(module, entry, interlock);
    }
}

fn interlock_mode(module: &mut Module, entry: Option<Id>, interlock: Interlock) {
    let pixel = Capability::FragmentShaderPixelInterlockEXT;
    let sample = Capability::FragmentShaderSampleInterlockEXT;
    let rate = Capability::FragmentShaderShadingRateInterlockEXT;
    let (mode, capability) = match interlock {
        Interlock::PixelOrdered => (Mode::PixelInterlockOrderedEXT, pixel),
        Interlock::PixelUnordered => (Mode::PixelInterlockUnorderedEXT, pixel),
        Interlock::SampleOrdered => (Mode::SampleInterlockOrderedEXT, sample),
        Interlock::SampleUnordered => (Mode::SampleInterlockUnorderedEXT, sample),
        Interlock::ShadingRateOrdered => (Mode::ShadingRateInterlockOrderedEXT, rate),
        Interlock::ShadingRateUnordered => (Mode::ShadingRateInterlockUnorderedEXT, rate),
    };
    module.require(capability, "SPV_EXT_fragment_shader_interlock");
    add_plain_mode(module, entry, &[mode]);
}

/// Whether the execution mode gives the local size as constants, rather than as literals.
fn has_local_size_ids(input: &Input) -> bool {
    input.version >= SpirvVersion::V1_6
        && (input.unit.layout.local_size_ids != [None; 3] || input.unit.env.stage != Stage::Compute)
}

fn workgroup_modes(module: &mut Module, entry: Option<Id>) {
    let unit = module.input.unit;
    let layout = &unit.layout;
    if layout.tile_shading_rate != [None; 3] {
        module.require(Capability::TileShadingQCOM, "SPV_QCOM_tile_shading");
        add_plain_mode(
            module,
            entry,
            &joined(&[Mode::TileShadingRateQCOM], &layout.tile_shading_rate.map(|rate| rate.unwrap_or(1))),
        );
    } else if has_local_size_ids(module.input) {
        let sizes = named_constants::local_size_constants(module);

        add_mode(module, entry, Op::ExecutionModeId, &joined(&[Mode::LocalSizeId], &sizes));
    } else {
        add_plain_mode(module, entry, &joined(&[Mode::LocalSize], &layout.local_size.map(|size| size.unwrap_or(1))));
    }
    let is_khr = unit.extensions.contains(Extension::KHR_compute_shader_derivatives);
    let extension = if is_khr { "SPV_KHR_compute_shader_derivatives" } else { "SPV_NV_compute_shader_derivatives" };
    flag_modes(
        module,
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

fn mesh_modes(module: &mut Module, entry: Option<Id>) {
    let unit = module.input.unit;
    module.require_mesh_shading();
    workgroup_modes(module, entry);
    if unit.env.stage == Stage::Mesh {
        add_plain_mode(module, entry, &[Mode::OutputVertices, stated_count(module, entry, unit.layout.vertices)]);
        add_plain_mode(
            module,
            entry,
            &[Mode::OutputPrimitivesEXT, stated_count(module, entry, unit.layout.primitives)],
        );
        output_primitive(module, entry);
    }
}
