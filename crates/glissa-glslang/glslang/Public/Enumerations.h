// The enumerations of the C++ interface. Their names and numbers are glslang's.
#ifndef GLISSA_GLSLANG_PUBLIC_ENUMERATIONS_H
#define GLISSA_GLSLANG_PUBLIC_ENUMERATIONS_H

enum EShLanguage {
  EShLangVertex = 0, EShLangTessControl = 1, EShLangTessEvaluation = 2, EShLangGeometry = 3, EShLangFragment = 4,
  EShLangCompute = 5, EShLangRayGen = 6, EShLangRayGenNV = 6, EShLangIntersect = 7, EShLangIntersectNV = 7,
  EShLangAnyHit = 8, EShLangAnyHitNV = 8, EShLangClosestHit = 9, EShLangClosestHitNV = 9, EShLangMiss = 10,
  EShLangMissNV = 10, EShLangCallable = 11, EShLangCallableNV = 11, EShLangTask = 12, EShLangTaskNV = 12,
  EShLangMesh = 13, EShLangMeshNV = 13, EShLangCount = 14,
};

enum EShLanguageMask : unsigned {
  EShLangVertexMask = 1, EShLangTessControlMask = 2, EShLangTessEvaluationMask = 4, EShLangGeometryMask = 8,
  EShLangFragmentMask = 0x10, EShLangComputeMask = 0x20, EShLangRayGenMask = 0x40, EShLangRayGenNVMask = 0x40,
  EShLangIntersectMask = 0x80, EShLangIntersectNVMask = 0x80, EShLangAnyHitMask = 0x100, EShLangAnyHitNVMask = 0x100,
  EShLangClosestHitMask = 0x200, EShLangClosestHitNVMask = 0x200, EShLangMissMask = 0x400, EShLangMissNVMask = 0x400,
  EShLangCallableMask = 0x800, EShLangCallableNVMask = 0x800, EShLangTaskMask = 0x1000, EShLangTaskNVMask = 0x1000,
  EShLangMeshMask = 0x2000, EShLangMeshNVMask = 0x2000, EShLanguageMaskCount = 0x2001,
};

enum EShMessages : unsigned {
  EShMsgDefault = 0, EShMsgRelaxedErrors = 1, EShMsgSuppressWarnings = 2, EShMsgAST = 4, EShMsgSpvRules = 8,
  EShMsgVulkanRules = 0x10, EShMsgOnlyPreprocessor = 0x20, EShMsgReadHlsl = 0x40, EShMsgCascadingErrors = 0x80,
  EShMsgKeepUncalled = 0x100, EShMsgHlslOffsets = 0x200, EShMsgDebugInfo = 0x400, EShMsgHlslEnable16BitTypes = 0x800,
  EShMsgHlslLegalization = 0x1000, EShMsgHlslDX9Compatible = 0x2000, EShMsgBuiltinSymbolTable = 0x4000,
  EShMsgEnhanced = 0x8000, EShMsgAbsolutePath = 0x10000, EShMsgDisplayErrorColumn = 0x20000,
  EShMsgLinkTimeOptimization = 0x40000, EShMsgValidateCrossStageIO = 0x80000, EShMsgRelaxSetBindingLimits = 0x100000,
  EShMsgCount = 0x100001,
};

enum EShReflectionOptions {
  EShReflectionDefault = 0, EShReflectionStrictArraySuffix = 1, EShReflectionBasicArraySuffix = 2,
  EShReflectionIntermediateIO = 4, EShReflectionSeparateBuffers = 8, EShReflectionAllBlockVariables = 0x10,
  EShReflectionUnwrapIOBlocks = 0x20, EShReflectionAllIOVariables = 0x40, EShReflectionSharedStd140SSBO = 0x80,
  EShReflectionSharedStd140UBO = 0x100, EShReflectionCount = 0x101,
};

enum EShTextureSamplerTransformMode {
  EShTexSampTransKeep = 0, EShTexSampTransUpgradeTextureRemoveSampler = 1, EShTexSampTransCount = 2,
};

namespace glslang {

enum EShSource {
  EShSourceNone = 0, EShSourceGlsl = 1, EShSourceHlsl = 2, EShSourceCount = 3,
};

enum EShClient {
  EShClientNone = 0, EShClientVulkan = 1, EShClientOpenGL = 2, EShClientCount = 3,
};

enum EShTargetLanguage {
  EShTargetNone = 0, EShTargetSpv = 1, EshTargetSpv = 1, EShTargetCount = 2,
};

enum EShTargetClientVersion {
  EShTargetVulkan_1_0 = 0x400000, EShTargetVulkan_1_1 = 0x401000, EShTargetVulkan_1_2 = 0x402000,
  EShTargetVulkan_1_3 = 0x403000, EShTargetVulkan_1_4 = 0x404000, EShTargetOpenGL_450 = 450,
  EShTargetClientVersionCount = 6,
};

enum EShTargetLanguageVersion {
  EShTargetSpv_1_0 = 0x10000, EShTargetSpv_1_1 = 0x10100, EShTargetSpv_1_2 = 0x10200, EShTargetSpv_1_3 = 0x10300,
  EShTargetSpv_1_4 = 0x10400, EShTargetSpv_1_5 = 0x10500, EShTargetSpv_1_6 = 0x10600,
  EShTargetLanguageVersionCount = 7,
};

enum TResourceType {
  EResSampler = 0, EResTexture = 1, EResImage = 2, EResUbo = 3, EResSsbo = 4, EResUav = 5, EResCombinedSampler = 6,
  EResAs = 7, EResTensor = 8, EResCount = 9,
};

enum TBlockStorageClass {
  EbsUniform = 0, EbsStorageBuffer = 1, EbsPushConstant = 2, EbsNone = 3, EbsCount = 4,
};

using EshTargetClientVersion = EShTargetClientVersion;

} // namespace glslang

#endif
