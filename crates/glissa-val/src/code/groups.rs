//! What the signatures cannot say of the `OpGroupNonUniform…` instructions.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{GroupOperation, Scope};

use super::patterns::{self, I32, Pattern, UINT};
use super::scopes;
use crate::check::{Check, Outcome};

pub fn operation(c: &Check) -> Outcome {
    let scope = scopes::execution_scope(c, 0)?;
    let op = c.inst.op;
    let is_subgroup = matches!(scope, None | Some(Scope::Subgroup));
    vulkan!(c, "None-04642", is_subgroup, "a group operation has the scope Subgroup");
    require!(
        c,
        is_subgroup || scope == Some(Scope::Workgroup),
        "a group operation has the scope Subgroup or Workgroup"
    );
    match op {
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => {
            require!(
                c,
                c.is_at_least_spirv(1, 5) || c.is_constant(c.operand(2)),
                "before SPIR-V 1.5, the index must be a constant"
            );
        }
        Op::GroupNonUniformBallotBitCount => {
            let is_plain = GroupOperation(c.operand(1)) <= GroupOperation::ExclusiveScan;
            vulkan!(c, "OpGroupNonUniformBallotBitCount-04685", is_plain, "the operation is a reduction or a scan");
        }
        Op::GroupNonUniformRotateKHR if c.has_operand(3) => cluster_size(c)?,
        _ if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
            let operation = GroupOperation(c.operand(1));
            require!(
                c,
                c.has_operand(3) || operation < GroupOperation::ClusteredReduce,
                "{operation:?} needs one more operand"
            );
            if operation > GroupOperation::ClusteredReduce {
                patterns::operand(c, 3, &I32.vector(4))?;
            } else if c.has_operand(3) {
                patterns::operand(c, 3, &Pattern::Constant(&UINT))?;
                cluster_size(c)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn cluster_size(c: &Check) -> Outcome {
    let is_power = c.integer(c.operand(3)).is_none_or(|size| (size as u64).is_power_of_two());
    advise!(c, is_power, "a cluster's size is a power of two");
    Ok(())
}
