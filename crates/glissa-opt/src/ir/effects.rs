//! What each instruction may do besides giving its result. One that is not listed here may do anything.

use glissa_spirv::{Glsl, Op};

use super::flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Pure, quick, and harmless on any operands. It may run where a branch would have skipped it.
    Cheap,
    /// Its result follows from its operands.
    Pure,
    /// It reads a sampled image, which a store may reach under another name.
    Samples,
    /// It also depends on which neighbouring invocations run it.
    Derivative,
    /// It changes nothing, but two of them may differ.
    Observes,
    /// It ends the invocation.
    Ends,
    Anything,
}

/// Ranges of opcodes.
macro_rules! ops {
    ($($first:ident $(..= $last:ident)?),* $(,)?) => { &[$((Op::$first.0, ops!(@last $first $($last)?).0)),*] };
    (@last $first:ident) => { Op::$first };
    (@last $first:ident $last:ident) => { Op::$last };
}

type Ranges = &'static [(u16, u16)];

#[rustfmt::skip]
const ROWS: [(Effect, Ranges); 6] = [
    (Effect::Cheap, ops![
        VectorShuffle..=CopyObject, ConvertSToF..=FConvert, Bitcast..=FMul, VectorTimesScalar, Any..=IsInf,
        LogicalEqual..=FUnordGreaterThanEqual, ShiftRightLogical..=Not,
    ]),
    (Effect::Pure, ops![
        ImageTexelPointer, AccessChain..=ArrayLength, VectorExtractDynamic, VectorInsertDynamic, Transpose, SampledImage,
        Image, ImageQuerySizeLod, ImageQuerySize, ImageQueryLevels..=ConvertFToS, QuantizeToF16, ConvertPtrToU,
        ConvertUToPtr, UDiv..=FMod, MatrixTimesScalar..=SMulExtended, BitFieldInsert..=BitCount,
        ImageSparseTexelsResident, CopyLogical..=PtrDiff, UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR,
        UntypedArrayLengthKHR, FmaKHR, ConvertUToAccelerationStructureKHR, SDot..=SUDotAccSat,
        CooperativeMatrixLengthKHR, CompositeConstructReplicateEXT, CooperativeMatrixLengthNV, CreateTensorLayoutNV,
        TensorLayoutSetDimensionNV..=TensorViewSetStrideNV, TensorViewSetClipNV, TensorLayoutSetBlockSizeNV,
        FDot2MixAcc32VALVE..=FDot4MixAcc32VALVE,
    ]),
    (Effect::Samples, ops![
        ImageSampleExplicitLod, ImageSampleDrefExplicitLod, ImageSampleProjExplicitLod,
        ImageSampleProjDrefExplicitLod..=ImageDrefGather, ImageSparseSampleExplicitLod,
        ImageSparseSampleDrefExplicitLod, ImageSparseFetch..=ImageSparseDrefGather,
    ]),
    (Effect::Derivative, ops![
        ImageSampleImplicitLod, ImageSampleDrefImplicitLod, ImageSampleProjImplicitLod, ImageSampleProjDrefImplicitLod,
        ImageQueryLod, DPdx..=FwidthCoarse, ImageSparseSampleImplicitLod, ImageSparseSampleDrefImplicitLod,
    ]),
    (Effect::Observes, ops![
        Load, ImageRead, Phi, ImageSparseRead, GroupAll..=GroupSMax, GroupNonUniformElect..=GroupNonUniformQuadSwap,
        ColorAttachmentReadEXT..=StencilAttachmentReadEXT, SubgroupBallotKHR, SubgroupFirstInvocationKHR,
        SubgroupAllKHR..=SubgroupReadInvocationKHR, CooperativeMatrixMulAddKHR, RayQueryGetIntersectionTypeKHR,
        GroupIAddNonUniformAMD..=GroupSMaxNonUniformAMD, FragmentMaskFetchAMD, FragmentFetchAMD,
        GroupNonUniformQuadAllKHR, GroupNonUniformQuadAnyKHR, HitObjectGetWorldToObjectNV..=HitObjectGetObjectRayOriginNV,
        HitObjectGetHitKindNV..=HitObjectIsMissNV, GroupNonUniformPartitionEXT, CooperativeMatrixMulAddNV,
        IsHelperInvocationEXT, RayQueryGetRayTMinKHR..=RayQueryGetIntersectionWorldToObjectKHR,
    ]),
    (Effect::Ends, ops![
        Kill, Unreachable, TerminateInvocation, IgnoreIntersectionKHR, TerminateRayKHR, AbortKHR, EmitMeshTasksEXT,
    ]),
];

/// Each component of the result follows from the same component of the operands, and any component may be undefined.
#[rustfmt::skip]
const LANE_WISE: Ranges = ops![
    CopyObject, ConvertSToF..=FConvert, Bitcast..=FMul, FDiv, VectorTimesScalar, IsNan, IsInf,
    LogicalEqual..=FUnordGreaterThanEqual, ShiftRightLogical..=Not, Phi,
];

/// Nearly every instruction of a module has an opcode below this table's length.
static COMMON: [Effect; 404] = {
    let mut table = [Effect::Anything; _];
    let mut op = 0;
    while op < table.len() {
        table[op] = of_opcode(op as u16);
        op += 1;
    }
    table
};

const fn is_in(op: u16, mut ranges: Ranges) -> bool {
    while let [(first, last), rest @ ..] = ranges {
        if *first <= op && op <= *last {
            return true;
        }
        ranges = rest;
    }
    false
}

const fn of_opcode(op: u16) -> Effect {
    let mut row = 0;
    while row < ROWS.len() {
        if is_in(op, ROWS[row].1) {
            return ROWS[row].0;
        }
        row += 1;
    }
    Effect::Anything
}

#[inline]
pub fn effect(op: Op) -> Effect {
    if let Some(&effect) = COMMON.get(usize::from(op.0)) {
        return effect;
    }
    match flow::as_glsl(op) {
        None if op >= flow::IF => Effect::Anything,
        None => of_opcode(op.0),
        Some(Glsl::Modf | Glsl::Frexp) => Effect::Anything,
        Some(Glsl::InterpolateAtCentroid..=Glsl::InterpolateAtOffset) => Effect::Observes,
        Some(Glsl::FAbs..=Glsl::Fract | Glsl::FMin..=Glsl::SMax) => Effect::Cheap,
        Some(Glsl::Round..=Glsl::NClamp) => Effect::Pure,
        Some(_) => Effect::Anything,
    }
}

pub fn is_lane_wise(op: Op) -> bool {
    match flow::as_glsl(op) {
        None => is_in(op.0, LANE_WISE),
        Some(number) => matches!(number, Glsl::Round..=Glsl::InverseSqrt | Glsl::FMin..=Glsl::Fma),
    }
}

pub fn is_access_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// A quick test that rules out arithmetic and control flow.
#[inline]
pub fn may_take_pointer(op: Op) -> bool {
    !((Op::ConvertFToU..=Op::FConvert).contains(&op)
        || (Op::SNegate..=Op::LogicalNot).contains(&op)
        || (Op::IEqual..=Op::BitCount).contains(&op)
        || op == Op::CompositeExtract
        || flow::is_control(op))
}

/// Whether it may name a function: it is a call, or takes a function to call back.
#[inline]
pub fn may_call(op: Op) -> bool {
    op == Op::FunctionCall || op > Op::PtrDiff && flow::as_glsl(op).is_none() && op < flow::IF || op == Op::ExtInst
}

/// Whether it is an access chain of any kind.
pub fn has_indices(op: Op) -> bool {
    (Op::AccessChain..=Op::PtrAccessChain).contains(&op)
        || (Op::UntypedAccessChainKHR..=Op::UntypedInBoundsPtrAccessChainKHR).contains(&op)
            && effect(op) == Effect::Pure
}

/// Whether it leaves the function.
pub fn leaves(op: Op) -> bool {
    matches!(op, Op::Return | Op::ReturnValue) || effect(op) == Effect::Ends
}
