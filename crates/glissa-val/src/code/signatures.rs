//! The types that each instruction takes and gives. Where a row cannot say it all, a rule in another file follows it.

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;

use super::patterns::Pattern::{ComponentOf, Constant, Declared, Either, TypeOf, Unchecked, VariableIn};
use super::patterns::*;
use super::ray_signatures;

const RESULT: Peer = Peer::Result;
/// Integer arithmetic does not mind signedness.
const INTS_LIKE_RESULT: Pattern = INTS.or_cooperative().shaped_as(RESULT);
const BALLOT: Pattern = U32.vector(4);
/// The rules for scopes check it.
const SCOPE: Pattern = Unchecked;
const LITERAL: Pattern = Unchecked;
const HANDLE_BITS: Pattern = Either(&UINT.bits(32 | 64), &U32.vector(2));

#[inline]
pub fn of(op: Op) -> Option<Signature> {
    Some(match op {
        // Arithmetic
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => signature![FLOATS.or_cooperative(); SAME, SAME],
        Op::FRem | Op::FMod | Op::FmaKHR => signature![FLOATS; SAME, SAME, SAME],
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv => {
            signature![INTS.or_cooperative(); INTS_LIKE_RESULT, INTS_LIKE_RESULT]
        }
        Op::SRem | Op::SMod => signature![INTS; INTS_LIKE_RESULT, INTS_LIKE_RESULT],
        Op::UDiv => signature![UINTS.or_cooperative(); SAME, SAME],
        Op::UMod => signature![UINTS; SAME, SAME],
        Op::VectorTimesScalar => signature![FLOATS.any_vector(); SAME, ComponentOf(RESULT)],
        Op::MatrixTimesScalar => signature![NUMBERS.matrix().or_cooperative(); SAME, ComponentOf(RESULT)],
        Op::Dot => signature![ComponentOf(FIRST); ANY_FLOATS.any_vector(), TypeOf(FIRST)],
        Op::FDot2MixAcc32VALVE => signature![F32; ANY_FLOATS.bits(16).vector(2), TypeOf(FIRST), SAME],
        Op::FDot2MixAcc16VALVE => signature![ComponentOf(FIRST); ANY_FLOATS.bits(16).vector(2), TypeOf(FIRST), SAME],
        Op::FDot4MixAcc32VALVE => signature![F32; ANY_FLOATS.bits(8).vector(4), ANY_FLOATS.bits(8).vector(4), SAME],
        _ if (Op::DPdx..=Op::FwidthCoarse).contains(&op) => signature![FLOATS.bits(16 | 32); SAME],

        // Bits
        Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical => {
            signature![INTS; INTS_LIKE_RESULT, INTS.sized_as(RESULT)]
        }
        Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd | Op::Not => {
            signature![INTS; INTS_LIKE_RESULT, INTS_LIKE_RESULT]
        }
        Op::BitFieldInsert => signature![INTS; SAME, SAME, INT, INT],
        Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse => signature![INTS; SAME, INT, INT],
        Op::BitCount => signature![INTS; INTS.sized_as(RESULT)],
        Op::BitcastExtractEXT => signature![NUMBERS; NUMBERS.sized_as(RESULT), INT],

        // Comparisons and logic
        Op::Any | Op::All => signature![BOOL; BOOLS.any_vector()],
        Op::IsNan | Op::IsInf => signature![BOOLS; FLOATS.sized_as(RESULT)],
        _ if (Op::LogicalEqual..=Op::LogicalNot).contains(&op) => signature![BOOLS; SAME, SAME],
        _ if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => {
            signature![BOOLS; INTS.sized_as(RESULT), INTS.shaped_as(FIRST)]
        }
        _ if (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&op) => {
            signature![BOOLS; FLOATS.sized_as(RESULT), TypeOf(FIRST)]
        }
        Op::PtrEqual | Op::PtrNotEqual => signature![BOOL],
        Op::PtrDiff => signature![INT],

        // Conversions
        Op::ConvertFToU => signature![UINTS.or_cooperative(); ANY_FLOATS.or_cooperative().converted()],
        Op::ConvertFToS => signature![INTS.or_cooperative(); ANY_FLOATS.or_cooperative().converted()],
        Op::ConvertSToF | Op::ConvertUToF => signature![ANY_FLOATS.or_cooperative(); INTS.or_cooperative().converted()],
        Op::UConvert => signature![UINTS.or_cooperative(); INTS.or_cooperative().converted()],
        Op::SConvert => signature![INTS.or_cooperative(); INTS.or_cooperative().converted()],
        Op::FConvert => signature![ANY_FLOATS.or_cooperative(); ANY_FLOATS.or_cooperative().converted()],
        Op::QuantizeToF16 => signature![FLOATS.bits(32); SAME],
        Op::ConvertUToImageNV => signature![Declared(Op::TypeImage); HANDLE_BITS],
        Op::ConvertUToSamplerNV => signature![Declared(Op::TypeSampler); HANDLE_BITS],
        Op::ConvertUToSampledImageNV => signature![Declared(Op::TypeSampledImage); HANDLE_BITS],
        Op::ConvertImageToUNV => signature![HANDLE_BITS; Declared(Op::TypeImage)],
        Op::ConvertSamplerToUNV => signature![HANDLE_BITS; Declared(Op::TypeSampler)],
        Op::ConvertSampledImageToUNV => signature![HANDLE_BITS; Declared(Op::TypeSampledImage)],

        // Composites and copies
        Op::VectorExtractDynamic => signature![ComponentOf(FIRST); VALUES.any_vector(), INT],
        Op::VectorInsertDynamic => signature![VALUES.any_vector(); SAME, ComponentOf(RESULT), INT],
        Op::CopyObject | Op::FreezeKHR | Op::ArithmeticFenceEXT => signature![Unchecked; SAME],
        Op::ExpectKHR => signature![Either(&INTS, &BOOLS); SAME, SAME],
        Op::AssumeTrueKHR => signature![NOTHING; BOOL],

        Op::Load | Op::Store | Op::AccessChain | Op::CompositeExtract | Op::CompositeConstruct => return None,
        _ => return of_subgroups(op).or_else(|| of_stages(op)).or_else(|| ray_signatures::of(op)),
    })
}

/// Whether `spirv-val` enforces the row of an instruction.
#[inline]
pub fn is_enforced(op: Op) -> bool {
    const RUNS: [(Op, Op); 12] = [
        (Op::SubgroupBallotKHR, Op::SubgroupFirstInvocationKHR),
        (Op::SubgroupAllKHR, Op::SubgroupAllEqualKHR),
        (Op::SubgroupReadInvocationKHR, Op::SubgroupReadInvocationKHR),
        (Op::GroupIAddNonUniformAMD, Op::FragmentFetchAMD),
        (Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR),
        (Op::HitObjectRecordHitMotionNV, Op::HitObjectRecordMissMotionNV),
        (Op::ImageSampleFootprintNV, Op::ImageSampleFootprintNV),
        (Op::GroupNonUniformPartitionEXT, Op::GroupNonUniformPartitionEXT),
        (Op::WritePackedPrimitiveIndices4x8NV, Op::FetchMicroTriangleVertexBarycentricNV),
        (Op::TraceNV, Op::TraceRayMotionNV),
        (Op::ExecuteCallableNV, Op::ExecuteCallableNV),
        (Op::GroupIMulKHR, Op::GroupLogicalXorKHR),
    ];
    op < Op::SubgroupBallotKHR || !RUNS.iter().any(|&(first, last)| (first..=last).contains(&op))
}

fn of_subgroups(op: Op) -> Option<Signature> {
    Some(match op {
        Op::GroupNonUniformElect => signature![BOOL],
        Op::GroupNonUniformAll | Op::GroupNonUniformAny | Op::GroupAll | Op::GroupAny => signature![BOOL; SCOPE, BOOL],
        Op::GroupNonUniformAllEqual => signature![BOOL; SCOPE, VALUES],
        Op::GroupNonUniformBroadcastFirst => signature![VALUES; SCOPE, SAME],
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => signature![VALUES; SCOPE, SAME, UINT],
        _ if (Op::GroupNonUniformShuffle..=Op::GroupNonUniformShuffleDown).contains(&op) => {
            signature![VALUES; SCOPE, SAME, UINT]
        }
        Op::GroupNonUniformQuadSwap => signature![VALUES; SCOPE, SAME, Constant(&UINT)],
        Op::GroupNonUniformRotateKHR => signature![VALUES; SCOPE, SAME, UINT, Constant(&UINT)],
        Op::GroupNonUniformBallot => signature![BALLOT; SCOPE, BOOL],
        Op::GroupNonUniformInverseBallot => signature![BOOL; SCOPE, BALLOT],
        Op::GroupNonUniformBallotBitExtract => signature![BOOL; SCOPE, BALLOT, UINT],
        Op::GroupNonUniformBallotBitCount => signature![UINT; SCOPE, LITERAL, BALLOT],
        Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => signature![UINT; SCOPE, BALLOT],
        Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul | Op::GroupNonUniformFMin | Op::GroupNonUniformFMax => {
            signature![FLOATS; SCOPE, LITERAL, SAME]
        }
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => signature![UINTS; SCOPE, LITERAL, SAME],
        _ if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformBitwiseXor).contains(&op) => {
            signature![INTS; SCOPE, LITERAL, SAME]
        }
        Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor => {
            signature![BOOLS; SCOPE, LITERAL, SAME]
        }
        Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR => signature![BOOL; BOOL],
        Op::GroupNonUniformPartitionEXT => signature![BALLOT; VALUES],

        Op::SubgroupBallotKHR => signature![I32.vector(4); BOOL],
        Op::SubgroupFirstInvocationKHR | Op::SubgroupReadInvocationKHR => signature![VALUES; SAME, INT],
        Op::SubgroupAllKHR | Op::SubgroupAnyKHR => signature![BOOL; BOOL],
        Op::SubgroupAllEqualKHR => signature![BOOL; VALUES],
        Op::GroupBroadcast => signature![VALUES; SCOPE, SAME, INTS],
        Op::GroupFAdd | Op::GroupFMin | Op::GroupFMax | Op::GroupFMulKHR => signature![FLOATS; SCOPE, LITERAL, SAME],
        Op::GroupFAddNonUniformAMD | Op::GroupFMinNonUniformAMD | Op::GroupFMaxNonUniformAMD => {
            signature![FLOATS; SCOPE, LITERAL, SAME]
        }
        _ if (Op::GroupIAdd..=Op::GroupSMax).contains(&op)
            || (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op)
            || (Op::GroupIMulKHR..=Op::GroupBitwiseXorKHR).contains(&op) =>
        {
            signature![INTS; SCOPE, LITERAL, SAME]
        }
        Op::GroupLogicalAndKHR | Op::GroupLogicalOrKHR | Op::GroupLogicalXorKHR => {
            signature![BOOLS; SCOPE, LITERAL, SAME]
        }
        Op::ReadClockKHR => signature![Either(&UINT.bits(64), &U32.vector(2))],
        _ => return None,
    })
}

/// The instructions of one stage, and the small ones of images.
fn of_stages(op: Op) -> Option<Signature> {
    Some(match op {
        Op::EmitStreamVertex | Op::EndStreamPrimitive => signature![NOTHING; Constant(&INT)],
        Op::IsHelperInvocationEXT => signature![BOOL],
        Op::SetMeshOutputsEXT => signature![NOTHING; U32, U32],
        Op::EmitMeshTasksEXT => {
            signature![NOTHING; U32, U32, U32, VariableIn(&[StorageClass::TaskPayloadWorkgroupEXT])]
        }
        Op::WritePackedPrimitiveIndices4x8NV => signature![NOTHING; I32, I32],
        Op::ColorAttachmentReadEXT => signature![NUMBERS; Declared(Op::TypeImage), I32],
        Op::DepthAttachmentReadEXT => signature![F32; I32],
        Op::StencilAttachmentReadEXT => signature![I32; I32],
        Op::ImageSparseTexelsResident => signature![BOOL; INT],
        Op::FragmentMaskFetchAMD => signature![I32; Declared(Op::TypeImage), INTS],
        Op::FragmentFetchAMD => signature![NUMBERS.vector(4); Declared(Op::TypeImage), INTS, INT],
        Op::ImageSampleFootprintNV => {
            signature![Declared(Op::TypeStruct); Declared(Op::TypeSampledImage), FLOATS, INT, BOOL]
        }
        _ => return None,
    })
}
