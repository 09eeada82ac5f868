//! What each decoration can be applied to.

use glissa_spirv::enumerants::{Decoration as D, StorageClass as S};

use crate::check::NO_VUID;

/// What a decoration of an id needs that id to be.
#[derive(Clone, Copy)]
pub enum Target {
    Anything,
    /// It is for members only.
    Nothing,
    Structure,
    ArrayOrPointerType,
    ScalarSpecializationConstant,
    Variable,
    /// A variable or a parameter that is a pointer.
    MemoryObject,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnMembers {
    Yes,
    No,
}

/// Under Vulkan, the storage classes that a decorated variable can have, and the VUID that says so.
pub type Storages = Option<(&'static [S], &'static str)>;

const INTERFACE: &[S] = &[S::Input, S::Output];
const WITH_LOCATIONS: &[S] = &[
    S::Input,
    S::Output,
    S::RayPayloadKHR,
    S::IncomingRayPayloadKHR,
    S::HitAttributeKHR,
    S::HitObjectAttributeNV,
    S::HitObjectAttributeEXT,
    S::CallableDataKHR,
    S::IncomingCallableDataKHR,
    S::ShaderRecordBufferKHR,
    S::TileImageEXT,
];
const WITH_BINDINGS: &[S] = &[S::StorageBuffer, S::Uniform, S::UniformConstant, S::TileAttachmentQCOM];

pub fn row(decoration: D) -> (Target, OnMembers, Storages) {
    use OnMembers::{No, Yes};
    match decoration {
        D::SpecId => (Target::ScalarSpecializationConstant, No, None),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => (Target::Structure, No, None),
        D::ArrayStride | D::ArrayStrideIdEXT => (Target::ArrayOrPointerType, No, None),
        D::RowMajor | D::ColMajor | D::MatrixStride | D::OffsetIdEXT => (Target::Nothing, Yes, None),
        D::NoPerspective | D::Flat | D::Centroid | D::Sample => {
            (Target::MemoryObject, Yes, Some((INTERFACE, "Flat-04670")))
        }
        D::Component => (Target::MemoryObject, Yes, Some((WITH_LOCATIONS, "Location-06672"))),
        D::Patch | D::Restrict | D::Volatile | D::Coherent | D::NonWritable | D::NonReadable => {
            (Target::MemoryObject, Yes, None)
        }
        D::XfbBuffer | D::XfbStride | D::Stream | D::PerPrimitiveEXT => (Target::MemoryObject, Yes, None),
        D::Aliased | D::RestrictPointer | D::AliasedPointer => (Target::MemoryObject, No, None),
        D::Invariant => (Target::Variable, Yes, Some((INTERFACE, "Invariant-04677"))),
        D::Location => (Target::Variable, Yes, Some((WITH_LOCATIONS, "Location-06672"))),
        D::Index => (Target::Variable, No, Some((&[S::Output], NO_VUID))),
        D::Binding | D::DescriptorSet => (Target::Variable, No, Some((WITH_BINDINGS, "DescriptorSet-06491"))),
        D::InputAttachmentIndex => (Target::Variable, No, Some((&[S::UniformConstant], "InputAttachmentIndex-06678"))),
        D::PerVertexKHR => (Target::Anything, Yes, Some((&[S::Input], "PerVertexKHR-06777"))),
        D::Uniform | D::UniformId | D::FPRoundingMode | D::FPFastMathMode | D::NoContraction => {
            (Target::Anything, No, None)
        }
        D::LinkageAttributes | D::NoSignedWrap | D::NoUnsignedWrap | D::NonUniform | D::CounterBuffer => {
            (Target::Anything, No, None)
        }
        D::Alignment | D::AlignmentId | D::MaxByteOffset | D::MaxByteOffsetId => (Target::Anything, No, None),
        _ => (Target::Anything, Yes, None),
    }
}

/// The decorations whose operands are ids.
pub fn takes_ids(decoration: D) -> bool {
    matches!(decoration, D::UniformId | D::AlignmentId | D::MaxByteOffsetId | D::CounterBuffer)
        || matches!(decoration, D::ArrayStrideIdEXT | D::OffsetIdEXT)
        || matches!(decoration, D::NodeMaxPayloadsAMDX | D::NodeSharesPayloadLimitsWithAMDX | D::PayloadNodeNameAMDX)
        || matches!(decoration, D::PayloadNodeArraySizeAMDX | D::PayloadNodeBaseIndexAMDX)
}

/// The pairs that one id or member cannot have both of.
pub const EXCLUSIVE: [(D, D); 8] = [
    (D::Block, D::BufferBlock),
    (D::RowMajor, D::ColMajor),
    (D::Restrict, D::Aliased),
    (D::RestrictPointer, D::AliasedPointer),
    (D::ArrayStride, D::ArrayStrideIdEXT),
    (D::Offset, D::OffsetIdEXT),
    (D::FPFastMathMode, D::NoContraction),
    (D::GLSLShared, D::GLSLPacked),
];
