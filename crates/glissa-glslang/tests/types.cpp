// Prints the type of each reflected object. types.txt is what it prints with glslang 12, which still installed Types.h.

#include <glslang/Include/Types.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>

#include <cassert>
#include <cstdio>

namespace {

using namespace glslang;

const char *const VULKAN = R"(#version 450
struct Light { vec3 place; mat3x2 turn[2]; };
layout(set = 1, binding = 2, std140) uniform Scene { Light lights[3]; uint count; layout(row_major) mat4 view; } scene;
layout(binding = 3, std430) readonly buffer Items { Light items[]; };
layout(binding = 4) coherent buffer Sums { writeonly ivec2 sum; double grid[2][3]; } sums[2];
layout(push_constant) uniform Push { bool on; } push;
layout(binding = 5) uniform sampler2DArrayShadow shadows[4];
layout(binding = 6) uniform utexture3D volume;
layout(binding = 7) uniform sampler plain;
layout(binding = 8, rg16i) writeonly uniform iimageCube cube;
layout(binding = 9) uniform samplerBuffer texels;
layout(binding = 10) uniform sampler2DMS samples;
layout(binding = 11, input_attachment_index = 0) uniform subpassInput below;
layout(location = 3) flat in ivec3 cell;
layout(location = 4) in Corner { vec2 uv; } corner;
layout(location = 1) out vec4 color;
void main() {
  color = scene.view[0] + scene.lights[1].turn[1][0].x + scene.count + items[cell.x].place.x + float(push.on);
  sums[1].sum = ivec2(sums[0].grid[1][2]);
  color += texture(shadows[2], color) + texture(usampler3D(volume, plain), corner.uv.xxy) + texelFetch(texels, 0);
  color += texelFetch(samples, cell.xy, 0) + subpassLoad(below) + gl_FragCoord;
  imageStore(cube, cell, ivec4(1));
}
)";

const char *const OPENGL = R"(#version 430
struct Material { sampler2D map; float gloss[2]; };
uniform Material materials[2];
layout(location = 9) uniform mat2x4 loose;
layout(binding = 0) uniform atomic_uint counter;
uniform Shared { vec4 tint; };
in vec2 uv;
out vec4 color;
void main() {
  color = texture(materials[1].map, uv) * materials[0].gloss[1] + loose[1] + atomicCounter(counter) + tint;
}
)";

void flag(bool isSet, const char *word) {
  if (isSet)
    std::printf(" %s", word);
}

#define NAMED(value, name) flag(value == name, #name)

void printBasicType(TBasicType basic) {
  NAMED(basic, EbtFloat), NAMED(basic, EbtDouble), NAMED(basic, EbtInt), NAMED(basic, EbtUint), NAMED(basic, EbtBool);
  NAMED(basic, EbtSampler), NAMED(basic, EbtStruct), NAMED(basic, EbtBlock), NAMED(basic, EbtAtomicUint);
}

void print(const TSampler &sampler) {
  printBasicType(sampler.getBasicType());
  NAMED(sampler.dim, Esd2D), NAMED(sampler.dim, Esd3D), NAMED(sampler.dim, EsdCube), NAMED(sampler.dim, EsdSubpass);
  flag(sampler.isBuffer(), "buffer"), flag(sampler.isCombined(), "combined"), flag(sampler.sampler, "pure");
  flag(sampler.isArrayed(), "arrayed"), flag(sampler.isShadow(), "shadow"), flag(sampler.isMultiSample(), "ms");
}

void print(const TQualifier &qualifier) {
  flag(qualifier.isPipeInput(), "in"), flag(qualifier.isPipeOutput(), "out");
  NAMED(qualifier.layoutMatrix, ElmRowMajor), NAMED(qualifier.getFormat(), ElfRg16i);
  flag(qualifier.isReadOnly(), "readonly"), flag(qualifier.isWriteOnly(), "writeonly");
  flag(qualifier.coherent, "coherent"), flag(qualifier.flat, "flat"), flag(qualifier.isPushConstant(), "push");
  if (qualifier.hasLocation())
    std::printf(" location=%u", qualifier.layoutLocation);
  if (qualifier.hasSet())
    std::printf(" set=%u", qualifier.layoutSet);
  if (qualifier.hasBinding())
    std::printf(" binding=%u", qualifier.layoutBinding);
}

void print(const TType &type, int depth) {
  printBasicType(type.getBasicType());
  if (type.isStruct())
    std::printf(" %s", type.getTypeName().c_str());
  std::printf(" %d/%dx%d", type.getVectorSize(), type.getMatrixCols(), type.getMatrixRows());
  for (int i = 0; type.isArray() && i < type.getArraySizes()->getNumDims(); i++)
    std::printf("[%d]", type.getArraySizes()->getDimSize(i));
  if (type.isSizedArray())
    std::printf(" elements=%d", type.getCumulativeArraySize());
  flag(type.isUnsizedArray(), "unsized"), flag(type.isScalar(), "scalar"), flag(type.isVector(), "vector");
  flag(type.isMatrix(), "matrix"), flag(type.isOpaque(), "opaque");
  flag(type.isTexture(), "texture"), flag(type.isImage(), "image"), flag(type.isSubpass(), "subpass");
  if (type.getBasicType() == EbtSampler)
    print(type.getSampler());
  const TQualifier &qualifier = type.getQualifier();
  // On the parts of a block, glslang has these or not, by how the shader reaches them.
  if (type.getBasicType() == EbtBlock || type.isOpaque()) {
    NAMED(qualifier.storage, EvqUniform), NAMED(qualifier.storage, EvqBuffer), NAMED(qualifier.layoutPacking, ElpShared);
    NAMED(qualifier.layoutPacking, ElpStd140), NAMED(qualifier.layoutPacking, ElpStd430);
  }
  print(qualifier);
  std::puts("");
  for (size_t i = 0; type.isStruct() && i < type.getStruct()->size(); i++) {
    const TType &member = *(*type.getStruct())[i].type;
    std::printf("%*s.%s:", 2 * depth + 2, "", member.getFieldName().c_str());
    print(member, depth + 1);
  }
}

void print(const TObjectReflection &object) {
  std::printf("%s:", object.name.c_str());
  print(*object.getType(), 0);
}

void reflect(const char *text, EShMessages messages) {
  TShader shader(EShLangFragment);
  shader.setStrings(&text, 1);
  TProgram program;
  program.addShader(&shader);
  assert(shader.parse(GetDefaultResources(), 100, false, messages) && program.link(messages));
  assert(program.buildReflection(EShReflectionSeparateBuffers | EShReflectionIntermediateIO));
  for (int i = 0; i < program.getNumUniformVariables(); i++)
    print(program.getUniform(i));
  for (int i = 0; i < program.getNumUniformBlocks(); i++)
    print(program.getUniformBlock(i));
  for (int i = 0; i < program.getNumBufferVariables(); i++)
    print(program.getBufferVariable(i));
  for (int i = 0; i < program.getNumBufferBlocks(); i++)
    print(program.getBufferBlock(i));
  for (int i = 0; i < program.getNumPipeInputs(); i++)
    print(program.getPipeInput(i));
  print(program.getPipeOutput(0));
  assert(program.getUniform(-1).getType() == nullptr);
}

} // namespace

int main() {
  InitializeProcess();
  reflect(VULKAN, EShMessages(EShMsgSpvRules | EShMsgVulkanRules));
  reflect(OPENGL, EShMsgDefault);
}
