//! Entry points and their execution modes.

use glissa_spirv::enumerants::{Capability, Decoration, ExecutionMode as Mode, FPFastMathMode};
use glissa_spirv::{Id, Op};
use rustc_hash::FxHashSet;

use crate::check::{Check, Outcome};
use crate::module::{EntryPoint, INTERLOCK_MODES, Module, Stages};
use crate::options::Relaxation;

/// The function, the mode, and the width or type for the modes that come once for each.
pub type Declared = FxHashSet<(Id, Mode, u32)>;

const DEPTH_MODES: [Mode; 3] = [Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged];
const FRONT_STENCIL_MODES: [Mode; 3] =
    [Mode::StencilRefUnchangedFrontAMD, Mode::StencilRefGreaterFrontAMD, Mode::StencilRefLessFrontAMD];
const BACK_STENCIL_MODES: [Mode; 3] =
    [Mode::StencilRefUnchangedBackAMD, Mode::StencilRefGreaterBackAMD, Mode::StencilRefLessBackAMD];
const SPACINGS: [Mode; 3] = [Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd];
const WINDINGS: [Mode; 2] = [Mode::VertexOrderCw, Mode::VertexOrderCcw];

/// What `FPFastMathDefault` may set.
const DEFAULT_MATH_FLAGS: u32 = FPFastMathMode::NotNaN.0
    | FPFastMathMode::NotInf.0
    | FPFastMathMode::NSZ.0
    | FPFastMathMode::AllowRecip.0
    | FPFastMathMode::AllowContract.0
    | FPFastMathMode::AllowReassoc.0
    | FPFastMathMode::AllowTransform.0;

/// The stages that a mode is for. A mode without a row is for all.
const STAGES_OF_MODES: [(&[Mode], Stages); 18] = [
    (&[Mode::Invocations, Mode::InputPoints, Mode::InputLines, Mode::InputLinesAdjacency], Stages::GEOMETRY),
    (&[Mode::InputTrianglesAdjacency, Mode::OutputLineStrip, Mode::OutputTriangleStrip], Stages::GEOMETRY),
    (&[Mode::OutputPoints], Stages::GEOMETRY.or(Stages::MESH)),
    (&SPACINGS, Stages::TESSELLATION),
    (&[Mode::VertexOrderCw, Mode::VertexOrderCcw, Mode::PointMode, Mode::Quads, Mode::Isolines], Stages::TESSELLATION),
    (&[Mode::Triangles], Stages::TESSELLATION.or(Stages::GEOMETRY)),
    (&[Mode::OutputVertices], Stages::TESSELLATION.or(Stages::GEOMETRY).or(Stages::MESH)),
    (&[Mode::OutputLinesEXT, Mode::OutputTrianglesEXT, Mode::OutputPrimitivesEXT], Stages::MESH),
    (&[Mode::PixelCenterInteger, Mode::OriginUpperLeft, Mode::OriginLowerLeft], Stages::FRAGMENT),
    (&[Mode::EarlyFragmentTests, Mode::EarlyAndLateFragmentTestsAMD, Mode::RequireFullQuadsKHR], Stages::FRAGMENT),
    (&[Mode::DepthReplacing, Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged], Stages::FRAGMENT),
    (&[Mode::NonCoherentColorAttachmentReadEXT, Mode::NonCoherentDepthAttachmentReadEXT], Stages::FRAGMENT),
    (&[Mode::NonCoherentStencilAttachmentReadEXT, Mode::NonCoherentTileAttachmentReadQCOM], Stages::FRAGMENT),
    (&INTERLOCK_MODES, Stages::FRAGMENT),
    (&FRONT_STENCIL_MODES, Stages::FRAGMENT),
    (&BACK_STENCIL_MODES, Stages::FRAGMENT),
    (&[Mode::LocalSize, Mode::LocalSizeId], Stages::WITH_WORKGROUPS),
    (&[Mode::QuadDerivativesKHR], Stages::FRAGMENT.or(Stages::COMPUTE)),
];

#[derive(PartialEq)]
enum Choice {
    AtMostOne,
    ExactlyOne,
}

/// The modes that exclude each other.
const CHOICES: [(Stages, Choice, &[Mode]); 13] = [
    (Stages::FRAGMENT, Choice::ExactlyOne, &[Mode::OriginUpperLeft, Mode::OriginLowerLeft]),
    (Stages::FRAGMENT, Choice::AtMostOne, &DEPTH_MODES),
    (Stages::FRAGMENT, Choice::AtMostOne, &INTERLOCK_MODES),
    (Stages::FRAGMENT, Choice::AtMostOne, &FRONT_STENCIL_MODES),
    (Stages::FRAGMENT, Choice::AtMostOne, &BACK_STENCIL_MODES),
    (Stages::TESSELLATION, Choice::AtMostOne, &SPACINGS),
    (Stages::TESSELLATION, Choice::AtMostOne, &WINDINGS),
    (Stages::TESSELLATION, Choice::AtMostOne, &[Mode::Triangles, Mode::Quads, Mode::Isolines]),
    (
        Stages::GEOMETRY,
        Choice::ExactlyOne,
        &[
            Mode::InputPoints,
            Mode::InputLines,
            Mode::InputLinesAdjacency,
            Mode::Triangles,
            Mode::InputTrianglesAdjacency,
        ],
    ),
    (Stages::GEOMETRY, Choice::ExactlyOne, &[Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip]),
    (Stages::MESH_EXT, Choice::ExactlyOne, &[Mode::OutputPoints, Mode::OutputLinesEXT, Mode::OutputTrianglesEXT]),
    (Stages::MESH_EXT, Choice::ExactlyOne, &[Mode::OutputVertices]),
    (Stages::MESH_EXT, Choice::ExactlyOne, &[Mode::OutputPrimitivesEXT]),
];

pub fn execution_mode(c: &Check, declared: &mut Declared) -> Outcome {
    let function = c.operand(0);
    let mode = Mode(c.operand(1));
    let Some(stages) = c.entry_points.own_stages(function) else {
        return c.fail(format_args!("%{function} is no entry point"));
    };
    if let Some(&(_, allowed)) = STAGES_OF_MODES.iter().find(|(modes, _)| modes.contains(&mode)) {
        require!(c, stages.without(allowed) == Stages::NONE, "{mode:?} is only for the execution model {allowed}");
    }

    let takes_ids = matches!(mode, Mode::LocalSizeId | Mode::FPFastMathDefault | Mode::OpacityMicromapIdKHR)
        || matches!(mode, Mode::IsApiEntryAMDX | Mode::MaxNodeRecursionAMDX | Mode::StaticNumWorkgroupsAMDX)
        || matches!(mode, Mode::ShaderIndexAMDX | Mode::MaxNumWorkgroupsAMDX | Mode::SharesInputWithAMDX);
    let proper = if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
    require!(c, c.inst.op == proper, "{mode:?} is declared with Op{}", proper.name().unwrap_or_default());

    let is_for_one_type =
        (Mode::DenormPreserve..=Mode::RoundingModeRTZ).contains(&mode) || mode == Mode::FPFastMathDefault;
    let is_new = declared.insert((function, mode, if is_for_one_type { c.operand(2) } else { 0 }));
    require!(c, is_new, "the entry point has {mode:?} already");
    mode_operands(c, mode, stages)
}

/// The rules of single modes. A mode's own operands start at 2, after the function and the mode.
fn mode_operands(c: &Check, mode: Mode, stages: Stages) -> Outcome {
    match mode {
        Mode::OriginLowerLeft => {
            vulkan!(c, "OriginLowerLeft-04653", false, "Vulkan's origin is at the upper left");
        }
        Mode::PixelCenterInteger => {
            vulkan!(c, "PixelCenterInteger-04654", false, "Vulkan's pixels have their centres at half-integers");
        }
        Mode::LocalSize => workgroup_size(c, c.operands_from(2).iter().map(|&size| Some(size.into())))?,
        Mode::LocalSizeId => {
            require!(c, c.relaxes(Relaxation::LocalSizeId), "LocalSizeId needs Vulkan 1.3 or `maintenance4`");
            let sizes = c.operands_from(2);
            require!(c, sizes.iter().all(|&size| c.is_constant(size)), "a workgroup's size is made of constants");
            advise!(c, sizes.iter().all(|&size| c.type_of(size).is_int32()), "a workgroup's size is made of integers");
            workgroup_size(c, sizes.iter().map(|&size| c.integer(size)))?;
        }
        Mode::OutputVertices if stages.intersects(Stages::MESH_EXT) => {
            vulkan!(c, "MeshEXT-07330", c.operand(2) > 0, "a mesh has room for at least one vertex");
        }
        Mode::OutputPrimitivesEXT if stages.intersects(Stages::MESH_EXT) => {
            vulkan!(c, "MeshEXT-07331", c.operand(2) > 0, "a mesh has room for at least one primitive");
        }
        Mode::TileShadingRateQCOM => {
            let are_powers = c.operand(2).is_power_of_two() && c.operand(3).is_power_of_two();
            require!(c, are_powers, "a tile's shading rates in x and y are powers of two");
        }
        Mode::FPFastMathDefault => {
            require!(c, c.ty(c.operand(2)).op == Op::TypeFloat, "the target type must be a float");
            let flags = c.integer(c.operand(3));
            let is_fixed = flags.is_some() && c.operand_type(3).is_int32();
            require!(c, is_fixed, "the default must be a 32-bit integer that cannot be specialized");
            let flags = flags.unwrap_or(0) as u32;
            require!(c, flags & !DEFAULT_MATH_FLAGS == 0, "the default has Fast, or a bit that FPFastMathMode lacks");
            fast_math_flags(c, flags)?;
        }
        Mode::OpacityMicromapIdKHR => {
            let is_boolean = c.is_constant(c.operand(2)) && c.operand_type(2).op == Op::TypeBool;
            require!(c, is_boolean, "the operand must be a Boolean constant");
        }
        _ => {}
    }
    Ok(())
}

pub fn fast_math_flags(c: &Check, flags: u32) -> Outcome {
    let needed = FPFastMathMode::AllowContract.0 | FPFastMathMode::AllowReassoc.0;
    let is_whole = flags & FPFastMathMode::AllowTransform.0 == 0 || flags & needed == needed;
    require!(c, is_whole, "AllowTransform needs AllowContract and AllowReassoc");
    Ok(())
}

/// A size that can be specialized is `None`.
fn workgroup_size(c: &Check, sizes: impl Iterator<Item = Option<i64>>) -> Outcome {
    // The constant overrides the mode. A fourth part is enough to tell that it has too many.
    let sizes: Option<Vec<i64>> = match c.workgroup_size {
        Some(constant) => c.definition(constant).operands.iter().take(4).map(|&size| c.integer(size)).collect(),
        None => sizes.collect(),
    };
    let Some(&[x, y, z]) = sizes.as_deref() else { return Ok(()) };
    require!(c, x != 0 && y != 0 && z != 0, "a workgroup's size cannot be zero");
    let has = |mode| c.entry_points.function_has_mode(c.operand(0), mode);
    if has(Mode::DerivativeGroupQuadsKHR) {
        vulkan!(c, "DerivativeGroupQuadsKHR-10151", x % 2 == 0 && y % 2 == 0, "quads need an even width and height");
    }
    if has(Mode::DerivativeGroupLinearKHR) {
        let invocations = x.wrapping_mul(y).wrapping_mul(z);
        vulkan!(
            c,
            "DerivativeGroupLinearKHR-10152",
            invocations % 4 == 0,
            "derivatives need a multiple of 4 invocations"
        );
    }
    Ok(())
}

pub fn check_entry_points(module: &Module) {
    let mut names = FxHashSet::default();
    let mut stages = Stages::NONE;
    for entry in &module.entry_points.list {
        let c = module.at(entry.inst);
        let is_new = names.insert((entry.model, entry.name));
        stages = stages.or(entry.stage);
        let _ = entry_point(&c, entry).and_then(|()| {
            require!(c, is_new, "another entry point has the same name and execution model");
            let mixes_meshes = stages.intersects(Stages::MESH_NV.or(Stages::TASK_NV))
                && stages.intersects(Stages::MESH_EXT.or(Stages::TASK_EXT));
            vulkan!(c, "MeshEXT-07102", !mixes_meshes, "a module cannot have both NV and EXT mesh or task shaders");
            Ok(())
        });
    }
}

fn entry_point(c: &Check, entry: &EntryPoint) -> Outcome {
    let function = c.definition(entry.function);
    require!(c, function.op == Op::Function, "%{} is no function", entry.function);
    let takes_nothing = c.definition(function.operands[1]).operands.len() == 1;
    let gives_nothing = c.ty(function.ty).op == Op::TypeVoid;
    let is_plain = takes_nothing && gives_nothing;
    require!(c, vuid "None-04633", is_plain, "an entry point has no parameters and returns nothing");
    let is_linked = c.decorations.has(entry.function, Decoration::LinkageAttributes);
    require!(c, !is_linked, "an entry point cannot be imported or exported");

    for (stages, choice, modes) in CHOICES.iter().filter(|(stages, ..)| stages.intersects(entry.stage)) {
        let count = c.entry_points.count(entry, modes);
        require!(c, count <= 1, "an entry point can have only one of the modes {modes:?}");
        let is_made = count == 1 || *choice == Choice::AtMostOne;
        require!(c, is_made, "an entry point for {} needs one of the modes {modes:?}", stages.models());
    }
    let has = |mode| c.entry_points.mode(entry, mode).is_some();
    let has_size = has(Mode::LocalSize) || has(Mode::LocalSizeId);
    if entry.stage.intersects(Stages::WITH_WORKGROUPS) {
        let is_sized = has_size || c.workgroup_size.is_some() || has(Mode::TileShadingRateQCOM);
        vulkan!(c, "None-10685", is_sized, "the entry point does not give the size of its workgroups");
    }
    if has(Mode::TileShadingRateQCOM) {
        vulkan!(c, "TileShadingRateQCOM-10692", !has_size, "a tile's shading rate takes the place of the local size");
    }
    if c.has(Capability::TileShadingQCOM) {
        let is_allowed = entry.stage.intersects(Stages::FRAGMENT.or(Stages::COMPUTE));
        vulkan!(c, "TileShadingQCOM-10686", is_allowed, "tile shading is for fragment and compute shaders");
    }
    if has(Mode::FPFastMathDefault) {
        let is_alone = !has(Mode::SignedZeroInfNanPreserve) && !has(Mode::ContractionOff);
        require!(c, is_alone, "FPFastMathDefault takes the place of SignedZeroInfNanPreserve and ContractionOff");
    }
    Ok(())
}
