//! Opcodes and enumerants, under the names that the specification gives them.
#![allow(non_upper_case_globals)]

/// An opcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(pub u16);

macro_rules! opcodes {
    ($($name:ident = $number:literal,)*) => {
        impl Op { $(pub const $name: Op = Op($number);)* }
    };
}

// Enumerants are plain words, since they go straight into operand lists.
macro_rules! enumerants {
    ($kind:ident: $($name:ident = $number:literal,)*) => {
        pub enum $kind {}
        impl $kind { $(pub const $name: u32 = $number;)* }
    };
}

include!("generated/numbers.rs");

impl Op {
    /// Whether its result is a type.
    #[inline]
    pub fn declares_type(self) -> bool {
        (Op::TypeVoid..=Op::TypePipe).contains(&self)
            || matches!(
                self,
                Op::TypePipeStorage
                    | Op::TypeNamedBarrier
                    | Op::TypeTensorARM
                    | Op::TypeGraphARM
                    | Op::TypeUntypedPointerKHR
                    | Op::TypeCooperativeMatrixKHR
                    | Op::TypeRayQueryKHR
                    | Op::TypeNodePayloadArrayAMDX
                    | Op::TypeBufferEXT
                    | Op::TypeHitObjectNV
                    | Op::TypeVectorIdEXT
                    | Op::TypeHitObjectEXT
                    | Op::TypeAccelerationStructureKHR
                    | Op::TypeCooperativeMatrixNV
                    | Op::TypeTensorLayoutNV
                    | Op::TypeTensorViewNV
            )
    }

    /// Whether its result is a constant or a specialization constant.
    #[inline]
    pub fn declares_constant(self) -> bool {
        (Op::ConstantTrue..=Op::ConstantNull).contains(&self)
            || self.declares_specialization_constant()
            || matches!(
                self,
                Op::ConstantCompositeReplicateEXT
                    | Op::ConstantStringAMDX
                    | Op::ConstantSizeOfEXT
                    | Op::ConstantDataKHR
                    | Op::GraphConstantARM
            )
    }

    #[inline]
    pub fn declares_specialization_constant(self) -> bool {
        (Op::SpecConstantTrue..=Op::SpecConstantOp).contains(&self)
            || matches!(
                self,
                Op::SpecConstantCompositeReplicateEXT | Op::SpecConstantStringAMDX | Op::SpecConstantDataKHR
            )
    }

    /// Whether it is an instruction of an imported set. Its first operands are the set and a number in that.
    #[inline]
    pub fn is_extended(self) -> bool {
        matches!(self, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }

    /// Whether it is the last instruction of a block.
    #[inline]
    pub fn ends_block(self) -> bool {
        matches!(
            self,
            Op::Branch
                | Op::BranchConditional
                | Op::Switch
                | Op::Kill
                | Op::Return
                | Op::ReturnValue
                | Op::Unreachable
                | Op::TerminateInvocation
                | Op::TerminateRayKHR
                | Op::IgnoreIntersectionKHR
                | Op::EmitMeshTasksEXT
                | Op::AbortKHR
        )
    }
}
