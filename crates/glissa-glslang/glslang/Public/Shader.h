// TShader. Include ShaderLang.h for it.
#ifndef GLISSA_GLSLANG_PUBLIC_SHADER_H
#define GLISSA_GLSLANG_PUBLIC_SHADER_H

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "../Include/ResourceLimits.h"
#include "../Include/glissa.h"
#include "../MachineIndependent/Versions.h"
#include "Enumerations.h"

namespace glslang {

// What GlslangToSpv takes: a stage of a program, or a shader that is not linked. It has no tree to walk.
class TIntermediate {
public:
  EShLanguage getStage() const { return EShLanguage(stage); }

  void addSourceText(const char *text, size_t length) {
    glslang_program_add_source_text(program, stage, text, length);
    glissa_shader_set(shader, GLISSA_SOURCE_TEXT, unsigned(length), text);
  }

  void setSourceFile(const char *name) {
    glslang_program_set_source_file(program, stage, name);
    glissa_shader_set(shader, GLISSA_SOURCE_FILE, 0, name);
  }

  glslang_stage_t stage;
  // One of the two is null.
  glslang_shader_t *shader;
  glslang_program_t *program;
};

class TShader {
public:
  class Includer {
  public:
    // An empty name says that there is no such file, and the data then says why.
    struct IncludeResult {
      IncludeResult(const std::string &name, const char *data, size_t length, void *user)
          : headerName(name), headerData(data), headerLength(length), userData(user) {}
      const std::string headerName;
      const char *const headerData;
      const size_t headerLength;
      void *userData;
    };

    // Each takes the name, that of the including file, and the depth. Neither may throw.
    virtual IncludeResult *includeSystem(const char *, const char *, size_t) { return nullptr; }
    virtual IncludeResult *includeLocal(const char *, const char *, size_t) { return nullptr; }
    // It is called when the file has been read, and after each search that failed, with null if there is no result.
    virtual void releaseInclude(IncludeResult *) = 0;
    virtual ~Includer() = default;
  };

  class ForbidIncluder : public Includer {
  public:
    void releaseInclude(IncludeResult *) override {}
  };

  explicit TShader(EShLanguage stage) {
    input.stage = glslang_stage_t(stage);
    input.code = "";
    intermediate = {input.stage, glslang_shader_create(&input), nullptr};
  }

  TShader(const TShader &) = delete;
  TShader &operator=(const TShader &) = delete;
  virtual ~TShader() { glslang_shader_delete(handle()); }

  // The strings must last until they are parsed. Each counts its own lines.
  void setStrings(const char *const *all, int count) { setStringsWithLengths(all, nullptr, count); }

  void setStringsWithLengths(const char *const *all, const int *sizes, int count) {
    strings = all;
    lengths = sizes;
    stringCount = count;
  }

  void setStringsWithLengthsAndNames(const char *const *all, const int *sizes, const char *const *allNames, int count) {
    setStringsWithLengths(all, sizes, count);
    names = allNames;
  }

  void getStrings(const char *const *&all, int &count) {
    all = strings;
    count = stringCount;
  }

  void setPreamble(const char *text) { preamble = text; }
  void setSourceFile(const char *name) { intermediate.setSourceFile(name); }
  // Before parsing, it holds only together with setSourceEntryPoint("main").
  void setEntryPoint(const char *name) { glslang_shader_set_entry_point(handle(), name); }
  void setSourceEntryPoint(const char *name) { glslang_shader_set_source_entry_point(handle(), name); }
  void setOverrideVersion(int version) { glslang_shader_set_glsl_version(handle(), version); }

  void addSourceText(const char *text, size_t length) { intermediate.addSourceText(text, length); }
  // Gives non-semantic debug information its lexical blocks, and the place of each declaration.
  void setDebugInfo(bool on) { set(GLISSA_DEBUG_INFO, on); }
  // glissa has one wording for its messages.
  void setEnhancedMsgs() {}

  // The version is the value of the macro VULKAN or GL_SPIRV.
  void setEnvInput(EShSource language, EShLanguage, EShClient client, int version) {
    input.language = glslang_source_t(language);
    dialect = client;
    dialectVersion = version;
  }

  void setEnvClient(EShClient client, EShTargetClientVersion version) {
    input.client = glslang_client_t(client);
    input.client_version = glslang_target_client_version_t(version);
  }

  void setEnvTarget(EShTargetLanguage language, EShTargetLanguageVersion version) {
    input.target_language = glslang_target_language_t(language);
    input.target_language_version = glslang_target_language_version_t(version);
  }

  void setEnvInputVulkanRulesRelaxed() { turn(GLISSA_RELAXED_VULKAN, isRelaxed = true); }
  bool getEnvInputVulkanRulesRelaxed() const { return isRelaxed; }
  void setCompileOnly() { turn(GLISSA_NO_LINK, isCompileOnly = true); }
  bool getCompileOnly() const { return isCompileOnly; }
  void setAutoMapBindings(bool on) { turn(GLISSA_AUTO_BINDINGS, on); }
  void setAutoMapLocations(bool on) { turn(GLISSA_AUTO_LOCATIONS, on); }
  void setBindingsPerResourceType() { turn(GLISSA_BINDINGS_PER_KIND, true); }
  void setInvertY(bool on) { turn(GLISSA_INVERT_Y, on); }
  void setNoStorageFormat(bool on) { turn(GLISSA_NO_STORAGE_FORMAT, on); }
  void setNanMinMaxClamp(bool on) { turn(GLISSA_NAN_CLAMP, on); }
  void setDiscardIsTerminate(bool on) { turn(GLISSA_DISCARD_IS_TERMINATE, on); }

  void setTextureSamplerTransformMode(EShTextureSamplerTransformMode mode) {
    turn(GLISSA_AUTO_SAMPLED_TEXTURES, mode == EShTexSampTransUpgradeTextureRemoveSampler);
  }

  void setShiftBinding(TResourceType kind, unsigned base) {
    glslang_shader_shift_binding(handle(), glslang_resource_type_t(kind), base);
  }

  void setShiftBindingForSet(TResourceType kind, unsigned base, unsigned set) {
    glslang_shader_shift_binding_for_set(handle(), glslang_resource_type_t(kind), base, set);
  }

  void setShiftSamplerBinding(unsigned base) { setShiftBinding(EResSampler, base); }
  void setShiftTextureBinding(unsigned base) { setShiftBinding(EResTexture, base); }
  void setShiftImageBinding(unsigned base) { setShiftBinding(EResImage, base); }
  void setShiftUboBinding(unsigned base) { setShiftBinding(EResUbo, base); }
  void setShiftCbufferBinding(unsigned base) { setShiftBinding(EResUbo, base); }
  void setShiftSsboBinding(unsigned base) { setShiftBinding(EResSsbo, base); }
  void setShiftUavBinding(unsigned base) { setShiftBinding(EResUav, base); }

  void setResourceSetBinding(const std::vector<std::string> &words) {
    std::vector<const char *> pointers;
    for (const std::string &word : words)
      pointers.push_back(word.c_str());
    glslang_shader_set_resource_set_binding(handle(), pointers.data(), unsigned(pointers.size()));
  }

  void setUniformLocationBase(int base) { set(GLISSA_UNIFORM_BASE, unsigned(base)); }
  void addUniformLocationOverride(const char *name, int at) { set(GLISSA_UNIFORM_LOCATION, unsigned(at), name); }
  void addBlockStorageOverride(const char *name, TBlockStorageClass kind) { set(GLISSA_BLOCK_STORAGE, kind, name); }
  void setGlobalUniformBlockName(const char *name) { set(GLISSA_UNIFORMS_NAME, 0, name); }
  void setGlobalUniformSet(unsigned number) { set(GLISSA_UNIFORMS_SET, number); }
  void setGlobalUniformBinding(unsigned number) { set(GLISSA_UNIFORMS_BINDING, number); }
  void setAtomicCounterBlockName(const char *name) { set(GLISSA_COUNTERS_NAME, 0, name); }
  void setAtomicCounterBlockSet(unsigned number) { set(GLISSA_COUNTERS_SET, number); }

  bool parse(const TBuiltInResource *limits, int version, EProfile profile, bool isForced, bool isForwardCompatible,
             EShMessages messages, Includer &includer) {
    prepare(limits, version, profile, isForced, isForwardCompatible, messages, includer);
    return glslang_shader_parse(handle(), &input) != 0;
  }

  bool parse(const TBuiltInResource *limits, int version, EProfile profile, bool isForced, bool isForwardCompatible,
             EShMessages messages) {
    ForbidIncluder none;
    return parse(limits, version, profile, isForced, isForwardCompatible, messages, none);
  }

  bool parse(const TBuiltInResource *limits, int version, bool isForwardCompatible, EShMessages messages) {
    return parse(limits, version, ENoProfile, false, isForwardCompatible, messages);
  }

  bool parse(const TBuiltInResource *limits, int version, bool isForwardCompatible, EShMessages messages,
             Includer &includer) {
    return parse(limits, version, ENoProfile, false, isForwardCompatible, messages, includer);
  }

  bool preprocess(const TBuiltInResource *limits, int version, EProfile profile, bool isForced,
                  bool isForwardCompatible, EShMessages messages, std::string *text, Includer &includer) {
    prepare(limits, version, profile, isForced, isForwardCompatible, messages, includer);
    const bool succeeded = glslang_shader_preprocess(handle(), &input) != 0;
    *text = glslang_shader_get_preprocessed_code(handle());
    return succeeded;
  }

  const char *getInfoLog() { return glslang_shader_get_info_log(handle()); }
  const char *getInfoDebugLog() { return glslang_shader_get_info_debug_log(handle()); }
  EShLanguage getStage() const { return intermediate.getStage(); }
  TIntermediate *getIntermediate() const { return &intermediate; }

private:
  struct Loan : glsl_include_result_t {
    Includer::IncludeResult *original;
  };

  template <bool isLocal>
  static glsl_include_result_t *include(void *context, const char *name, const char *from, size_t depth) noexcept {
    Includer &includer = *static_cast<Includer *>(context);
    auto *found = isLocal ? includer.includeLocal(name, from, depth) : includer.includeSystem(name, from, depth);
    if (!found)
      return nullptr;
    Loan *loan = new Loan;
    static_cast<glsl_include_result_t &>(*loan) = {found->headerName.c_str(), found->headerData, found->headerLength};
    loan->original = found;
    return loan;
  }

  static int release(void *context, glsl_include_result_t *result) noexcept {
    std::unique_ptr<Loan> loan(static_cast<Loan *>(result));
    static_cast<Includer *>(context)->releaseInclude(loan ? loan->original : nullptr);
    return 0;
  }

  void prepare(const TBuiltInResource *limits, int version, EProfile profile, bool isForced, bool isForwardCompatible,
               EShMessages messages, Includer &includer) {
    std::vector<glissa_string_t> all;
    for (int i = 0; i < stringCount; i++) {
      const size_t length = lengths && lengths[i] >= 0 ? size_t(lengths[i]) : std::strlen(strings[i]);
      all.push_back({names ? names[i] : nullptr, strings[i], length});
    }
    glissa_shader_set_strings(handle(), all.data(), all.size());
    glissa_shader_set_environment(handle(), &input, dialect, dialectVersion);
    glslang_shader_set_preamble(handle(), preamble);
    input.default_version = version;
    input.default_profile = glslang_profile_t(profile);
    input.force_default_version_and_profile = isForced;
    input.forward_compatible = isForwardCompatible;
    input.messages = glslang_messages_t(messages);
    input.resource = reinterpret_cast<const glslang_resource_t *>(limits);
    input.callbacks = {include<false>, include<true>, release};
    input.callbacks_ctx = &includer;
  }

  glslang_shader_t *handle() const { return intermediate.shader; }
  void turn(glissa_switch_t which, bool on) { glissa_shader_switch(handle(), which, on); }

  void set(glissa_setting_t which, unsigned number, const char *name = nullptr) {
    glissa_shader_set(handle(), which, number, name);
  }

  glslang_input_t input{};
  mutable TIntermediate intermediate{};
  const char *const *strings = nullptr;
  const char *const *names = nullptr;
  const int *lengths = nullptr;
  int stringCount = 0;
  const char *preamble = nullptr;
  EShClient dialect = EShClientNone;
  int dialectVersion = 0;
  bool isRelaxed = false, isCompileOnly = false;
};

} // namespace glslang

#endif
