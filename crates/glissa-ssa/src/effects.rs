//! What each instruction may do besides giving its result. One that is not listed here may do anything.

use glissa_spirv::Op;
use glissa_spirv::enumerants::Glsl;

use crate::Opcode;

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
    /// It may read and write any memory, and must stay where it is.
    Anything,
}

/// A list of opcodes and ranges of them, in the order of their numbers, as [`Ranges`].
macro_rules! ops {
    ($($first:ident $(..= $last:ident)?),* $(,)?) => { &[$((Op::$first.0, ops!(@last $first $($last)?).0)),*] };
    (@last $first:ident) => { Op::$first };
    (@last $first:ident $last:ident) => { Op::$last };
}

/// The first and the last number of each range.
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

/// The sweep may make any component of their operands undefined, so a division of integers is not among them.
#[rustfmt::skip]
const COMPONENTWISE: Ranges = ops![
    CopyObject, ConvertSToF..=FConvert, Bitcast..=FMul, FDiv, VectorTimesScalar, IsNan, IsInf,
    LogicalEqual..=FUnordGreaterThanEqual, ShiftRightLogical..=Not, Phi,
];

/// `ROWS` by opcode. Nearly every instruction of a module has an opcode below this table's length.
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

#[inline(never)]
const fn of_opcode(op: u16) -> Effect {
    let mut row = 0;
    while row < ROWS.len() {
        let (effect, ranges) = ROWS[row];
        if is_in(op, ranges) {
            return effect;
        }
        row += 1;
    }
    Effect::Anything
}

impl Opcode {
    #[inline(always)]
    pub fn effect(self) -> Effect {
        match self {
            Opcode::Core(op) if let Some(&effect) = COMMON.get(usize::from(op.0)) => effect,
            Opcode::Core(op) => of_opcode(op.0),
            Opcode::Glsl(number) => of_glsl(Glsl(number.into())),
            _ => Effect::Anything,
        }
    }

    /// Whether each component of the result follows from the same component of the operands, and from nothing else.
    pub fn is_componentwise(self) -> bool {
        match self {
            Opcode::Core(op) => is_in(op.0, COMPONENTWISE),
            Opcode::Glsl(number) => {
                let ranges = [Glsl::Round..=Glsl::InverseSqrt, Glsl::FMin..=Glsl::Fma];
                ranges.iter().any(|range| range.contains(&Glsl(number.into())))
            }
            _ => self == Opcode::Alias,
        }
    }

    /// Whether it is one of the two access chains whose base is a typed pointer, and which only go inwards.
    #[inline]
    pub fn is_access_chain(self) -> bool {
        matches!(self, Opcode::Core(Op::AccessChain | Op::InBoundsAccessChain))
    }

    /// A quick test that rules out most arithmetic, and control flow.
    #[inline]
    pub fn may_take_pointer(self) -> bool {
        let Opcode::Core(op) = self else { return !self.is_control() };
        !((Op::ConvertFToU..=Op::FConvert).contains(&op)
            || (Op::SNegate..=Op::LogicalNot).contains(&op)
            || (Op::IEqual..=Op::BitCount).contains(&op)
            || op == Op::CompositeExtract)
    }

    /// Whether it may name a function. Those that take one to call back all come from extensions.
    #[inline]
    pub fn may_call(self) -> bool {
        const LAST_OF_CORE: Op = Op::PtrDiff;
        matches!(self, Opcode::Core(op) if op == Op::FunctionCall || op == Op::ExtInst || op > LAST_OF_CORE)
    }

    #[inline]
    pub fn is_return(self) -> bool {
        matches!(self, Opcode::Core(Op::Return | Op::ReturnValue))
    }

    #[inline]
    pub fn leaves_function(self) -> bool {
        self.is_return() || self.effect() == Effect::Ends
    }
}

#[inline(never)]
fn of_glsl(instruction: Glsl) -> Effect {
    let is_among = |first, last| (first..=last).contains(&instruction);
    match instruction {
        // These store a second result through a pointer.
        Glsl::Modf | Glsl::Frexp => Effect::Anything,
        _ if is_among(Glsl::InterpolateAtCentroid, Glsl::InterpolateAtOffset) => Effect::Observes,
        _ if is_among(Glsl::FAbs, Glsl::Fract) || is_among(Glsl::FMin, Glsl::SMax) => Effect::Cheap,
        _ if is_among(Glsl::Round, Glsl::NClamp) => Effect::Pure,
        _ => Effect::Anything,
    }
}
