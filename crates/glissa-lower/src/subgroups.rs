//! Operations across the invocations of a subgroup.

use glissa_builtins::Traits;
use glissa_language::Scalar;
use glissa_spirv::{Capability, GroupOperation, Id, Op, Scope, Words, joined};

use crate::Lowerer;
use crate::builtin_calls::Call;

fn group_operation(call: Call) -> Option<u32> {
    let kinds = [
        (Traits::REDUCE, GroupOperation::Reduce, GroupOperation::PartitionedReduceEXT),
        (Traits::INCLUSIVE, GroupOperation::InclusiveScan, GroupOperation::PartitionedInclusiveScanEXT),
        (Traits::EXCLUSIVE, GroupOperation::ExclusiveScan, GroupOperation::PartitionedExclusiveScanEXT),
        (Traits::CLUSTERED, GroupOperation::ClusteredReduce, GroupOperation::ClusteredReduce),
    ];
    kinds.iter().find(|kind| call.has(kind.0)).map(|kind| if call.has(Traits::PARTITIONED) { kind.2 } else { kind.1 })
}

impl Lowerer<'_> {
    pub fn subgroup(&mut self, call: Call, ty: Id, mut ids: Words) -> Id {
        if !call.has(Traits::PARTITIONED)
            && !matches!(call.op(), Op::GroupNonUniformRotateKHR | Op::GroupNonUniformPartitionEXT)
        {
            self.module.capability(Capability::GroupNonUniform);
        }
        if call.has(Traits::UNSCOPED) && call.op() != Op::GroupNonUniformPartitionEXT {
            self.declare_quad_vote();
        }
        let is_swap = Op(call.lowering.codes[0] as u16) == Op::GroupNonUniformQuadSwap;
        let mut operands = Words::new();
        if !call.has(Traits::UNSCOPED) {
            operands.push(self.uint(Scope::Subgroup));
        }
        if is_swap {
            // The second code is the direction.
            ids.push(self.uint(call.lowering.codes[1]));
        }
        operands.extend(group_operation(call));
        self.op(if is_swap { Op::GroupNonUniformQuadSwap } else { call.op() }, ty, &joined(&operands, &ids))
    }

    /// The first two lanes of a `uvec4` as one number of the type `ty`.
    pub fn low_64_bits(&mut self, mask: Id, ty: Id) -> Id {
        let halves = [0, 1].map(|index| self.constituent(mask, index));
        let pair = self.vector_of(Scalar::U32, 2);
        let pair = self.op(Op::CompositeConstruct, pair, &halves);
        self.op(Op::Bitcast, ty, &[pair])
    }

    pub fn invocations(&mut self, call: Call, ty: Id, ids: &[Id]) -> Id {
        if call.op() == Op::SubgroupBallotKHR {
            // The instruction gives 128 bits, and `ballotARB` the low 64.
            let wide = self.vector_of(Scalar::U32, 4);
            let ballot = self.op(call.op(), wide, ids);
            return self.low_64_bits(ballot, ty);
        }
        let mut before = Words::new();
        if let Some(operation) = group_operation(call) {
            before.extend([self.uint(Scope::Subgroup), operation]);
        }
        if !self.is_vector(ids[0]) {
            return self.op(call.op(), ty, &joined(&before, ids));
        }
        let lanes: Words = (0..self.constituents(ty))
            .map(|index| {
                let lane = self.constituent(ids[0], index);
                self.op(call.op(), self.contained(ty, 0), &joined(&before, &joined(&[lane], &ids[1..])))
            })
            .collect();
        self.composite(ty, &lanes)
    }
}
