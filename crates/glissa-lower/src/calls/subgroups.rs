//! Operations across the invocations of a subgroup.

use glissa_builtins::Traits;
use glissa_language::Scalar;
use glissa_spirv::{Capability, GroupOperation, Id, Op, Scope, Words, joined};

use crate::calls::Call;
use crate::code::Code;
use crate::quirks;
use crate::values::composites;

fn group_operation(call: Call) -> Option<u32> {
    let kinds = [
        (Traits::REDUCE, GroupOperation::Reduce, GroupOperation::PartitionedReduceEXT),
        (Traits::INCLUSIVE, GroupOperation::InclusiveScan, GroupOperation::PartitionedInclusiveScanEXT),
        (Traits::EXCLUSIVE, GroupOperation::ExclusiveScan, GroupOperation::PartitionedExclusiveScanEXT),
        (Traits::CLUSTERED, GroupOperation::ClusteredReduce, GroupOperation::ClusteredReduce),
    ];
    let &(_, plain, partitioned) = kinds.iter().find(|kind| call.has(kind.0))?;
    Some(if call.has(Traits::PARTITIONED) { partitioned } else { plain })
}

pub(super) fn operation(code: &mut Code, call: Call, ty: Id, mut ids: Words) -> Id {
    if !call.has(Traits::PARTITIONED)
        && !matches!(call.op(), Op::GroupNonUniformRotateKHR | Op::GroupNonUniformPartitionEXT)
    {
        code.module.capability(Capability::GroupNonUniform);
    }
    if call.has(Traits::UNSCOPED) && call.op() != Op::GroupNonUniformPartitionEXT {
        quirks::declare_quad_vote(&mut code.module);
    }
    let is_swap = Op(call.lowering.codes[0] as u16) == Op::GroupNonUniformQuadSwap;
    let mut operands = Words::new();
    if !call.has(Traits::UNSCOPED) {
        operands.push(code.module.uint(Scope::Subgroup));
    }
    if is_swap {
        // The second code is the direction.
        ids.push(code.module.uint(call.lowering.codes[1]));
    }
    operands.extend(group_operation(call));
    code.op(if is_swap { Op::GroupNonUniformQuadSwap } else { call.op() }, ty, &joined(&operands, &ids))
}

/// The first two lanes of a `uvec4` as one number of the type `ty`.
pub fn low_64_bits(code: &mut Code, mask: Id, ty: Id) -> Id {
    let halves = [0, 1].map(|index| code.constituent(mask, index));
    let pair = code.module.vector_of(Scalar::U32, 2);
    let pair = code.op(Op::CompositeConstruct, pair, &halves);
    code.op(Op::Bitcast, ty, &[pair])
}

pub(super) fn invocations(code: &mut Code, call: Call, ty: Id, ids: &[Id]) -> Id {
    if call.op() == Op::SubgroupBallotKHR {
        // The instruction gives 128 bits, and `ballotARB` the low 64.
        let wide = code.module.vector_of(Scalar::U32, 4);
        let ballot = code.op(call.op(), wide, ids);
        return low_64_bits(code, ballot, ty);
    }
    let mut before = Words::new();
    if let Some(operation) = group_operation(call) {
        before.extend([code.module.uint(Scope::Subgroup), operation]);
    }
    if !code.module.is_vector(ids[0]) {
        return code.op(call.op(), ty, &joined(&before, ids));
    }
    // As in glslang, a vector is taken apart, and each component gets its own instruction.
    let lanes: Words = (0..code.module.constituents(ty))
        .map(|index| {
            let lane = code.constituent(ids[0], index);
            code.op(call.op(), code.module.contained(ty, 0), &joined(&before, &joined(&[lane], &ids[1..])))
        })
        .collect();
    composites::composite(code, ty, &lanes)
}
