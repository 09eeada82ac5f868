//! The instructions that only some stages can run.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{Capability, ExecutionMode};

use crate::check::{Check, NO_VUID, Outcome};
use crate::module::Stages;

#[inline]
pub fn check(c: &Check) -> Outcome {
    let op = c.inst.op;
    let allowed = match op {
        Op::ImageSampleImplicitLod
        | Op::ImageSampleDrefImplicitLod
        | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod
        | Op::ImageSparseSampleImplicitLod
        | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageQueryLod => return derivative(c),
        _ if op < Op::DPdx => return Ok(()),
        _ if op <= Op::FwidthCoarse => return difference(c),
        Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {
            let has_mode = !c.stages.intersects(Stages::LACKS_INTERLOCK);
            require!(c, has_mode, "the entry point needs one of the execution modes of interlocks");
            Stages::FRAGMENT
        }
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => {
            Stages::FRAGMENT
        }
        Op::ColorAttachmentReadEXT | Op::DepthAttachmentReadEXT | Op::StencilAttachmentReadEXT => Stages::FRAGMENT,
        Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => Stages::GEOMETRY,
        Op::ControlBarrier if !c.is_at_least_spirv(1, 3) => Stages::WITH_WORKGROUPS.or(Stages::CONTROL),
        Op::EmitMeshTasksEXT => Stages::TASK_EXT,
        Op::SetMeshOutputsEXT => {
            mesh_size(c)?;
            Stages::MESH_EXT
        }
        Op::TraceRayKHR | Op::TraceRayMotionNV => Stages::TRACING,
        Op::ExecuteCallableKHR => Stages::TRACING.or(Stages::CALLABLE),
        Op::ReportIntersectionKHR => Stages::INTERSECTION,
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => Stages::ANY_HIT,
        Op::ReorderThreadWithHitObjectNV | Op::ReorderThreadWithHintNV => Stages::RAY_GENERATION,
        _ if (Op::HitObjectReorderExecuteShaderEXT..=Op::ReorderThreadWithHitObjectEXT).contains(&op) => {
            Stages::RAY_GENERATION
        }
        _ if (Op::HitObjectRecordHitMotionNV..=Op::HitObjectIsMissNV).contains(&op)
            || (Op::HitObjectRecordFromQueryEXT..=Op::HitObjectGetRayTMaxEXT).contains(&op)
            || (Op::HitObjectGetRayTMinEXT..=Op::HitObjectIsMissEXT).contains(&op) =>
        {
            Stages::TRACING
        }
        _ => return Ok(()),
    };
    c.only_in(allowed, NO_VUID, "this instruction")
}

/// In a module with several mesh shaders, a count need only suit the largest.
fn mesh_size(c: &Check) -> Outcome {
    for (&id, mode) in c.inst.operands.iter().zip([ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT]) {
        if let (Some(count), Some(most)) = (c.integer(id), c.entry_points.greatest(mode)) {
            require!(
                c,
                count <= most.into() || c.stages == Stages::NONE,
                "the count {count} is more than {mode:?} allows"
            );
        }
    }
    Ok(())
}

/// `OpDPdx` and its like.
fn difference(c: &Check) -> Outcome {
    let is_allowed = c.result_type().width == 32 || c.features.has_extension("SPV_AMD_gpu_shader_half_float");
    require!(c, is_allowed, "a derivative is of floats with 32 bits");
    c.only_in(Stages::FRAGMENT.or(Stages::WITH_WORKGROUPS), NO_VUID, "a derivative")?;
    let has_groups =
        c.has(Capability::ComputeDerivativeGroupQuadsKHR) || c.has(Capability::ComputeDerivativeGroupLinearKHR);
    c.advise_if(!has_groups, derivative)
}

fn derivative(c: &Check) -> Outcome {
    c.only_in(Stages::FRAGMENT.or(Stages::WITH_WORKGROUPS), NO_VUID, "a derivative")?;
    require!(
        c,
        !c.stages.intersects(Stages::LACKS_DERIVATIVES),
        "in a workgroup, a derivative needs the mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR"
    );
    Ok(())
}
