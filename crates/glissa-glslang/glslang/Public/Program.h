// TProgram and its reflection. Include ShaderLang.h for them.
#ifndef GLISSA_GLSLANG_PUBLIC_PROGRAM_H
#define GLISSA_GLSLANG_PUBLIC_PROGRAM_H

#include <cstdio>
#include <list>

#include "../Include/Types.h"
#include "Shader.h"

namespace glslang {

// A number that does not apply is -1.
class TObjectReflection {
public:
  TObjectReflection(const glissa_object_t &object, const TType *ownType)
      : name(object.name), offset(object.offset), glDefineType(object.gl_type), size(object.size), index(object.index),
        numMembers(object.members), arrayStride(object.array_stride), topLevelArrayStride(object.top_level_stride),
        stages(EShLanguageMask(object.stages)), binding(object.binding), type(ownType) {}

  static TObjectReflection badReflection() { return {{"", 0, -1, -1, -1, -1, -1, -1, 0, 0, 0, -1}, nullptr}; }
  int getBinding() const { return binding; }
  // It lasts as long as the program.
  const TType *getType() const { return type; }
  unsigned layoutLocation() const { return type ? type->getQualifier().layoutLocation : TQualifier::layoutLocationEnd; }

  std::string name;
  int offset, glDefineType, size, index, counterIndex = -1, numMembers, arrayStride, topLevelArrayStride;
  EShLanguageMask stages;

private:
  int binding;
  const TType *type;
};

class TProgram {
public:
  TProgram() = default;
  TProgram(const TProgram &) = delete;
  TProgram &operator=(const TProgram &) = delete;
  virtual ~TProgram() { glslang_program_delete(program); }

  // The shader must last until the program is linked.
  void addShader(TShader *shader) { shaders[shader->getStage()].push_back(shader); }
  std::list<TShader *> &getShaders(EShLanguage stage) { return shaders[stage]; }

  bool link(EShMessages messages) {
    for (int stage = 0; stage < EShLangCount; stage++) {
      for (TShader *shader : shaders[stage]) {
        glslang_program_add_shader(program, shader->getIntermediate()->shader);
        intermediates[stage] = {glslang_stage_t(stage), nullptr, program};
      }
    }
    return glslang_program_link(program, int(messages)) != 0;
  }

  bool mapIO(std::nullptr_t = nullptr, std::nullptr_t = nullptr) { return glslang_program_map_io(program) != 0; }
  const char *getInfoLog() { return glslang_program_get_info_log(program); }
  const char *getInfoDebugLog() { return glslang_program_get_info_debug_log(program); }

  TIntermediate *getIntermediate(EShLanguage stage) const {
    return intermediates[stage].program ? &intermediates[stage] : nullptr;
  }

  // It succeeds once, after linking.
  bool buildReflection(int options = EShReflectionDefault) {
    if (reflection.text || !glissa_program_reflect(program, options, &reflection))
      return false;
    types.read(reflection.types, reflection.type_count);
    const int atomicCounterType = 0x92db;
    for (size_t i = 0; i < reflection.count; i++) {
      const glissa_object_t &object = reflection.objects[i];
      objects[object.section].emplace_back(object, types.at(object.type));
      if (object.gl_type == atomicCounterType && (options & EShReflectionSeparateBuffers))
        objects[Counters].emplace_back(object, types.at(object.type));
    }
    return true;
  }

  void dumpReflection() { std::fputs(reflection.text ? reflection.text : "", stdout); }
  unsigned getLocalSize(int axis) const { return unsigned(axis) < 3 ? reflection.local_size[axis] : 0; }
  unsigned getTileShadingRateQCOM(int axis) const { return unsigned(axis) < 3 ? reflection.tile_shading_rate[axis] : 0; }

  int getNumUniformVariables() const { return int(objects[Uniforms].size()); }
  const TObjectReflection &getUniform(int index) const { return at(Uniforms, index); }
  int getNumUniformBlocks() const { return int(objects[UniformBlocks].size()); }
  const TObjectReflection &getUniformBlock(int index) const { return at(UniformBlocks, index); }
  int getNumBufferVariables() const { return int(objects[BufferVariables].size()); }
  const TObjectReflection &getBufferVariable(int index) const { return at(BufferVariables, index); }
  int getNumBufferBlocks() const { return int(objects[BufferBlocks].size()); }
  const TObjectReflection &getBufferBlock(int index) const { return at(BufferBlocks, index); }
  int getNumPipeInputs() const { return int(objects[Inputs].size()); }
  const TObjectReflection &getPipeInput(int index) const { return at(Inputs, index); }
  int getNumPipeOutputs() const { return int(objects[Outputs].size()); }
  const TObjectReflection &getPipeOutput(int index) const { return at(Outputs, index); }
  // As in glslang, there are none without EShReflectionSeparateBuffers.
  int getNumAtomicCounters() const { return int(objects[Counters].size()); }
  const TObjectReflection &getAtomicCounter(int index) const { return at(Counters, index); }

  // Each gives the index within the section that has the name, or -1.
  int getReflectionIndex(const char *name) const { return find(Uniforms, BufferBlocks, name); }
  int getUniformIndex(const char *name) const { return getReflectionIndex(name); }
  int getPipeIOIndex(const char *name, bool isInput) const { return getReflectionPipeIOIndex(name, isInput); }

  int getReflectionPipeIOIndex(const char *name, bool isInput) const {
    return isInput ? find(Inputs, Inputs, name) : find(Outputs, Outputs, name);
  }

  // The older names.
  int getNumLiveUniformVariables() const { return getNumUniformVariables(); }
  int getNumLiveUniformBlocks() const { return getNumUniformBlocks(); }
  int getNumLiveAttributes() const { return getNumPipeInputs(); }
  const char *getUniformName(int index) const { return getUniform(index).name.c_str(); }
  int getUniformBinding(int index) const { return getUniform(index).getBinding(); }
  EShLanguageMask getUniformStages(int index) const { return getUniform(index).stages; }
  int getUniformBlockIndex(int index) const { return getUniform(index).index; }
  int getUniformType(int index) const { return getUniform(index).glDefineType; }
  int getUniformBufferOffset(int index) const { return getUniform(index).offset; }
  int getUniformArraySize(int index) const { return getUniform(index).size; }
  const char *getUniformBlockName(int index) const { return getUniformBlock(index).name.c_str(); }
  int getUniformBlockSize(int index) const { return getUniformBlock(index).size; }
  int getUniformBlockBinding(int index) const { return getUniformBlock(index).getBinding(); }
  int getUniformBlockCounterIndex(int index) const { return getUniformBlock(index).counterIndex; }
  const char *getAttributeName(int index) const { return getPipeInput(index).name.c_str(); }
  int getAttributeType(int index) const { return getPipeInput(index).glDefineType; }

private:
  enum Section { Uniforms, UniformBlocks, BufferVariables, BufferBlocks, Inputs, Outputs, Counters, SectionCount };

  const TObjectReflection &at(Section section, int index) const {
    return size_t(index) < objects[section].size() ? objects[section][size_t(index)] : bad;
  }

  int find(Section first, Section last, const char *name) const {
    for (int section = first; section <= last; section++) {
      for (size_t index = 0; index < objects[section].size(); index++) {
        if (objects[section][index].name == name)
          return int(index);
      }
    }
    return -1;
  }

  glslang_program_t *program = glslang_program_create();
  std::list<TShader *> shaders[EShLangCount];
  mutable TIntermediate intermediates[EShLangCount]{};
  glissa_reflection_t reflection{};
  TTypeTable types;
  std::vector<TObjectReflection> objects[SectionCount];
  TObjectReflection bad = TObjectReflection::badReflection();
};

} // namespace glslang

#endif
