// Limits, for the C++ interface. They have the layout of glslang_resource_t.
#ifndef GLISSA_GLSLANG_INCLUDE_RESOURCELIMITS_H
#define GLISSA_GLSLANG_INCLUDE_RESOURCELIMITS_H

struct TLimits {
  bool nonInductiveForLoops, whileLoops, doWhileLoops, generalUniformIndexing, generalAttributeMatrixVectorIndexing;
  bool generalVaryingIndexing, generalSamplerIndexing, generalVariableIndexing, generalConstantMatrixVectorIndexing;
};

struct TBuiltInResource {
  int maxLights, maxClipPlanes, maxTextureUnits, maxTextureCoords, maxVertexAttribs, maxVertexUniformComponents;
  int maxVaryingFloats, maxVertexTextureImageUnits, maxCombinedTextureImageUnits, maxTextureImageUnits;
  int maxFragmentUniformComponents, maxDrawBuffers, maxVertexUniformVectors, maxVaryingVectors;
  int maxFragmentUniformVectors, maxVertexOutputVectors, maxFragmentInputVectors, minProgramTexelOffset;
  int maxProgramTexelOffset, maxClipDistances, maxComputeWorkGroupCountX, maxComputeWorkGroupCountY;
  int maxComputeWorkGroupCountZ, maxComputeWorkGroupSizeX, maxComputeWorkGroupSizeY, maxComputeWorkGroupSizeZ;
  int maxComputeUniformComponents, maxComputeTextureImageUnits, maxComputeImageUniforms, maxComputeAtomicCounters;
  int maxComputeAtomicCounterBuffers, maxVaryingComponents, maxVertexOutputComponents, maxGeometryInputComponents;
  int maxGeometryOutputComponents, maxFragmentInputComponents, maxImageUnits;
  int maxCombinedImageUnitsAndFragmentOutputs, maxCombinedShaderOutputResources, maxImageSamples;
  int maxVertexImageUniforms, maxTessControlImageUniforms, maxTessEvaluationImageUniforms, maxGeometryImageUniforms;
  int maxFragmentImageUniforms, maxCombinedImageUniforms, maxGeometryTextureImageUnits, maxGeometryOutputVertices;
  int maxGeometryTotalOutputComponents, maxGeometryUniformComponents, maxGeometryVaryingComponents;
  int maxTessControlInputComponents, maxTessControlOutputComponents, maxTessControlTextureImageUnits;
  int maxTessControlUniformComponents, maxTessControlTotalOutputComponents, maxTessEvaluationInputComponents;
  int maxTessEvaluationOutputComponents, maxTessEvaluationTextureImageUnits, maxTessEvaluationUniformComponents;
  int maxTessPatchComponents, maxPatchVertices, maxTessGenLevel, maxViewports, maxVertexAtomicCounters;
  int maxTessControlAtomicCounters, maxTessEvaluationAtomicCounters, maxGeometryAtomicCounters;
  int maxFragmentAtomicCounters, maxCombinedAtomicCounters, maxAtomicCounterBindings, maxVertexAtomicCounterBuffers;
  int maxTessControlAtomicCounterBuffers, maxTessEvaluationAtomicCounterBuffers, maxGeometryAtomicCounterBuffers;
  int maxFragmentAtomicCounterBuffers, maxCombinedAtomicCounterBuffers, maxAtomicCounterBufferSize;
  int maxTransformFeedbackBuffers, maxTransformFeedbackInterleavedComponents, maxCullDistances;
  int maxCombinedClipAndCullDistances, maxSamples, maxMeshOutputVerticesNV, maxMeshOutputPrimitivesNV;
  int maxMeshWorkGroupSizeX_NV, maxMeshWorkGroupSizeY_NV, maxMeshWorkGroupSizeZ_NV, maxTaskWorkGroupSizeX_NV;
  int maxTaskWorkGroupSizeY_NV, maxTaskWorkGroupSizeZ_NV, maxMeshViewCountNV, maxMeshOutputVerticesEXT;
  int maxMeshOutputPrimitivesEXT, maxMeshWorkGroupSizeX_EXT, maxMeshWorkGroupSizeY_EXT, maxMeshWorkGroupSizeZ_EXT;
  int maxTaskWorkGroupSizeX_EXT, maxTaskWorkGroupSizeY_EXT, maxTaskWorkGroupSizeZ_EXT, maxMeshViewCountEXT;
  int maxDualSourceDrawBuffersEXT;
  TLimits limits;
};

#endif
