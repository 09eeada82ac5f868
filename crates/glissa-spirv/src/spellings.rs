//! Where the listing's names are not the grammar's. Tools and tests compare listings, so its slips are kept too.

use crate::Capability;
use crate::grammar::Kind;

/// Names that keep the suffix they had as an extension.
const SUFFIXED: [(Kind, &str, &str); 9] = [
    (
        Kind::Capability,
        "EXT",
        "ShaderNonUniform RuntimeDescriptorArray PhysicalStorageBufferAddresses DemoteToHelperInvocation",
    ),
    (
        Kind::Capability,
        "KHR",
        "VulkanMemoryModel VulkanMemoryModelDeviceScope DotProduct DotProductInputAll \
        DotProductInput4x8Bit DotProductInput4x8BitPacked",
    ),
    (Kind::Op, "KHR", "SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat"),
    (Kind::Op, "GOOGLE", "DecorateString MemberDecorateString"),
    (Kind::BuiltIn, "KHR", "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask"),
    (Kind::MemoryAccess, "KHR", "MakePointerAvailable MakePointerVisible NonPrivatePointer"),
    (Kind::ImageOperands, "KHR", "MakeTexelAvailable MakeTexelVisible NonPrivateTexel VolatileTexel"),
    (Kind::StorageClass, "EXT", "PhysicalStorageBuffer"),
    (Kind::AddressingModel, "EXT", "PhysicalStorageBuffer64"),
];

/// Names that end in NV, where the grammar has EXT.
const FROM_NV: &str = "ShaderViewportIndexLayerEXT GroupNonUniformPartitionedEXT CooperativeMatrixReductionsEXT \
    CooperativeMatrixPerElementOperationsEXT OutputLinesEXT OutputPrimitivesEXT OutputTrianglesEXT PerPrimitiveEXT \
    GroupNonUniformPartitionEXT PartitionedReduceEXT PartitionedInclusiveScanEXT PartitionedExclusiveScanEXT \
    CooperativeMatrixReduceEXT CooperativeMatrixPerElementOpEXT";

/// Names that start with the name of their kind.
const PREFIXED: [(Kind, &str); 3] = [
    (
        Kind::Decoration,
        "SaturatedToLargestFloat8NormalConversionEXT WeightTextureQCOM BlockMatchTextureQCOM \
        BlockMatchSamplerQCOM HitObjectShaderRecordBufferNV HitObjectShaderRecordBufferEXT CooperativeMatrixTransposeEXT",
    ),
    (Kind::Capability, "Shader64BitIndexingEXT"),
    (Kind::BuiltIn, "WarpMaxIDARM"),
];

fn renamed(kind: Kind, name: &'static str) -> &'static str {
    match (kind, name) {
        (Kind::Capability, "StorageBuffer16BitAccess") => "StorageUniformBufferBlock16",
        (Kind::Capability, "UniformAndStorageBuffer16BitAccess") => "StorageUniform16",
        (Kind::Capability, "RayTracingOpacityMicromapKHR") => "RayTracingOpacityMicromapEXT",
        (Kind::Capability, "ShaderLayer" | "ShaderViewportIndex" | "MultipleWaitQueuesQCOM") => "Bad",
        (Kind::ExecutionMode, "StencilRefGreaterFrontAMD" | "StencilRefUnchangedBackAMD" | "StencilRefLessBackAMD") => {
            "Bad"
        }
        (Kind::ExecutionMode, "SubgroupUniformControlFlowKHR" | "MaximallyReconvergesKHR") => {
            name.trim_end_matches("KHR")
        }
        (Kind::Decoration, "FPRoundingMode") => "FP Rounding Mode",
        (Kind::Decoration, "FPFastMathMode") => "FP Fast Math Mode",
        (Kind::Decoration, "LinkageAttributes") => "Linkage Attributes",
        (Kind::Decoration, "NonUniform") => "DecorationNonUniformEXT",
        (Kind::Decoration, "RestrictPointer") => "DecorationRestrictPointerEXT",
        (Kind::Decoration, "AliasedPointer") => "DecorationAliasedPointerEXT",
        (Kind::Decoration, "CounterBuffer") => "DecorationHlslCounterBufferGOOGLE",
        (Kind::Decoration, "UserSemantic") => "DecorationHlslSemanticGOOGLE",
        (Kind::BuiltIn, "HitLSSRadiiNV") => "HitLLSSRadiiNV",
        (Kind::MemoryModel, "Vulkan") => "VulkanKHR",
        (Kind::Op, "DemoteToHelperInvocation") => "DemoteToHelperInvocationEXT",
        (Kind::Op, "TypeVectorIdEXT") => "TypeCooperativeVectorNV",
        (Kind::Op, "CooperativeMatrixConvertUseEXT") => "CooperativeMatrixConvertNV",
        (Kind::Op, "HitObjectGetHitKindNV") => "HitObjectGetFrontFaceNV",
        (Kind::CooperativeMatrixOperands, _) => name.trim_start_matches("Matrix"),
        _ => name,
    }
}

/// The listing's name for an opcode or enumerant.
pub(crate) fn spelling(kind: Kind, number: u32) -> String {
    let Some(name) = kind.entry(number).map(|entry| entry.name()) else { return "Bad".into() };
    let among = |list: &str| list.split(' ').any(|listed| listed == name);
    if let Some((_, suffix, _)) = SUFFIXED.iter().find(|&&(own_kind, _, names)| own_kind == kind && among(names)) {
        format!("{name}{suffix}")
    } else if kind == Kind::Capability && number > Capability::ShaderNonUniform && name.ends_with("Indexing") {
        // These came with SPV_EXT_descriptor_indexing.
        format!("{name}EXT")
    } else if name.ends_with("EXT") && among(FROM_NV) {
        name.replace("EXT", "NV")
    } else if PREFIXED.iter().any(|&(own_kind, names)| own_kind == kind && among(names)) {
        format!("{kind:?}{name}")
    } else {
        renamed(kind, name).into()
    }
}
