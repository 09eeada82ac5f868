// Classes that own the handles of shaderc.h. Each method calls the function there that has its name.
#ifndef GLISSA_SHADERC_SHADERC_HPP
#define GLISSA_SHADERC_SHADERC_HPP

#include <memory>
#include <string>
#include <vector>

#include "shaderc.h"

namespace shaderc {

template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;

// A range of words or of characters, which is empty after a failure.
template <typename Element> class CompilationResult {
public:
  using element_type = Element;
  using const_iterator = const Element *;

  CompilationResult() : CompilationResult(nullptr) {}
  explicit CompilationResult(shaderc_compilation_result_t result) : handle(result, shaderc_result_release) {}

  shaderc_compilation_status GetCompilationStatus() const {
    return handle ? shaderc_result_get_compilation_status(handle.get()) : shaderc_compilation_status_null_result_object;
  }

  std::string GetErrorMessage() const { return handle ? shaderc_result_get_error_message(handle.get()) : ""; }
  size_t GetNumWarnings() const { return handle ? shaderc_result_get_num_warnings(handle.get()) : 0; }
  size_t GetNumErrors() const { return handle ? shaderc_result_get_num_errors(handle.get()) : 0; }

  const_iterator begin() const {
    return handle ? reinterpret_cast<const_iterator>(shaderc_result_get_bytes(handle.get())) : nullptr;
  }

  const_iterator end() const { return begin() + (handle ? shaderc_result_get_length(handle.get()) / sizeof(Element) : 0); }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }

private:
  Owned<shaderc_compilation_result> handle;
};

using SpvCompilationResult = CompilationResult<uint32_t>;
using AssemblyCompilationResult = CompilationResult<char>;
using PreprocessedSourceCompilationResult = CompilationResult<char>;

class CompileOptions {
public:
  // Neither method may throw.
  class IncluderInterface {
  public:
    virtual shaderc_include_result *GetInclude(const char *name, shaderc_include_type type, const char *includer,
                                               size_t depth) = 0;
    virtual void ReleaseInclude(shaderc_include_result *result) = 0;
    virtual ~IncluderInterface() = default;
  };

  CompileOptions() : handle(shaderc_compile_options_initialize(), shaderc_compile_options_release) {}
  CompileOptions(CompileOptions &&) = default;
  // A copy shares the includer.
  CompileOptions(const CompileOptions &other)
      : handle(shaderc_compile_options_clone(other.get()), shaderc_compile_options_release), includer(other.includer) {}

  void SetIncluder(std::unique_ptr<IncluderInterface> &&given) {
    includer = std::move(given);
    shaderc_compile_options_set_include_callbacks(get(), includer ? resolve : nullptr, release, includer.get());
  }

  void AddMacroDefinition(const std::string &name, const std::string &value = "") {
    AddMacroDefinition(name.data(), name.size(), value.data(), value.size());
  }

  void SetGenerateDebugInfo() { shaderc_compile_options_set_generate_debug_info(get()); }
  void SetSuppressWarnings() { shaderc_compile_options_set_suppress_warnings(get()); }
  void SetWarningsAsErrors() { shaderc_compile_options_set_warnings_as_errors(get()); }
  void AddMacroDefinition(const char *name, size_t nameLength, const char *value, size_t valueLength) {
    shaderc_compile_options_add_macro_definition(get(), name, nameLength, value, valueLength);
  }
  void SetOptimizationLevel(shaderc_optimization_level level) {
    shaderc_compile_options_set_optimization_level(get(), level);
  }
  void SetForcedVersionProfile(int version, shaderc_profile profile) {
    shaderc_compile_options_set_forced_version_profile(get(), version, profile);
  }
  void SetSourceLanguage(shaderc_source_language language) {
    shaderc_compile_options_set_source_language(get(), language);
  }
  void SetTargetEnvironment(shaderc_target_env target, uint32_t version) {
    shaderc_compile_options_set_target_env(get(), target, version);
  }
  void SetTargetSpirv(shaderc_spirv_version version) { shaderc_compile_options_set_target_spirv(get(), version); }
  void SetLimit(shaderc_limit limit, int value) { shaderc_compile_options_set_limit(get(), limit, value); }
  void SetBindingBase(shaderc_uniform_kind kind, uint32_t base) {
    shaderc_compile_options_set_binding_base(get(), kind, base);
  }
  void SetBindingBaseForStage(shaderc_shader_kind stage, shaderc_uniform_kind kind, uint32_t base) {
    shaderc_compile_options_set_binding_base_for_stage(get(), stage, kind, base);
  }
  void SetMaxIdBound(uint32_t bound) { shaderc_compile_options_set_max_id_bound(get(), bound); }
  void SetAutoBindUniforms(bool on) { shaderc_compile_options_set_auto_bind_uniforms(get(), on); }
  void SetAutoSampledTextures(bool on) { shaderc_compile_options_set_auto_combined_image_sampler(get(), on); }
  void SetAutoMapLocations(bool on) { shaderc_compile_options_set_auto_map_locations(get(), on); }
  void SetPreserveBindings(bool on) { shaderc_compile_options_set_preserve_bindings(get(), on); }
  void SetVulkanRulesRelaxed(bool on) { shaderc_compile_options_set_vulkan_rules_relaxed(get(), on); }
  void SetInvertY(bool on) { shaderc_compile_options_set_invert_y(get(), on); }
  void SetNanClamp(bool on) { shaderc_compile_options_set_nan_clamp(get(), on); }
  void SetHlslOffsets(bool on) { shaderc_compile_options_set_hlsl_offsets(get(), on); }
  void SetHlslIoMapping(bool on) { shaderc_compile_options_set_hlsl_io_mapping(get(), on); }
  void SetHlslFunctionality1(bool on) { shaderc_compile_options_set_hlsl_functionality1(get(), on); }
  void SetHlsl16BitTypes(bool on) { shaderc_compile_options_set_hlsl_16bit_types(get(), on); }

  void SetHlslRegisterSetAndBinding(const std::string &name, const std::string &set, const std::string &binding) {
    shaderc_compile_options_set_hlsl_register_set_and_binding(get(), name.c_str(), set.c_str(), binding.c_str());
  }

  void SetHlslRegisterSetAndBindingForStage(shaderc_shader_kind stage, const std::string &name, const std::string &set,
                                            const std::string &binding) {
    shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(get(), stage, name.c_str(), set.c_str(),
                                                                        binding.c_str());
  }

private:
  friend class Compiler;

  static shaderc_include_result *resolve(void *self, const char *name, int type, const char *from, size_t depth) noexcept {
    return static_cast<IncluderInterface *>(self)->GetInclude(name, shaderc_include_type(type), from, depth);
  }

  static void release(void *self, shaderc_include_result *result) noexcept {
    static_cast<IncluderInterface *>(self)->ReleaseInclude(result);
  }

  shaderc_compile_options_t get() const { return handle.get(); }

  Owned<shaderc_compile_options> handle;
  std::shared_ptr<IncluderInterface> includer;
};

class Compiler {
public:
  Compiler() : handle(shaderc_compiler_initialize(), shaderc_compiler_release) {}
  bool IsValid() const { return handle != nullptr; }

  SpvCompilationResult CompileGlslToSpv(
      const char *text, size_t size, shaderc_shader_kind kind, const char *file, const char *entry,
      const CompileOptions &options) const {
    return SpvCompilationResult(
        shaderc_compile_into_spv(handle.get(), text, size, kind, file, entry, options.get()));
  }

  SpvCompilationResult CompileGlslToSpv(
      const char *text, size_t size, shaderc_shader_kind kind, const char *file, const CompileOptions &options) const {
    return SpvCompilationResult(
        shaderc_compile_into_spv(handle.get(), text, size, kind, file, "main", options.get()));
  }

  SpvCompilationResult CompileGlslToSpv(
      const char *text, size_t size, shaderc_shader_kind kind, const char *file) const {
    return SpvCompilationResult(
        shaderc_compile_into_spv(handle.get(), text, size, kind, file, "main", nullptr));
  }

  SpvCompilationResult CompileGlslToSpv(
      const std::string &text, shaderc_shader_kind kind, const char *file, const char *entry,
      const CompileOptions &options) const {
    return SpvCompilationResult(
        shaderc_compile_into_spv(handle.get(), text.data(), text.size(), kind, file, entry, options.get()));
  }

  SpvCompilationResult CompileGlslToSpv(
      const std::string &text, shaderc_shader_kind kind, const char *file, const CompileOptions &options) const {
    return SpvCompilationResult(
        shaderc_compile_into_spv(handle.get(), text.data(), text.size(), kind, file, "main", options.get()));
  }

  SpvCompilationResult CompileGlslToSpv(
      const std::string &text, shaderc_shader_kind kind, const char *file) const {
    return SpvCompilationResult(
        shaderc_compile_into_spv(handle.get(), text.data(), text.size(), kind, file, "main", nullptr));
  }

  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const char *text, size_t size, shaderc_shader_kind kind, const char *file, const char *entry,
      const CompileOptions &options) const {
    return AssemblyCompilationResult(
        shaderc_compile_into_spv_assembly(handle.get(), text, size, kind, file, entry, options.get()));
  }

  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const char *text, size_t size, shaderc_shader_kind kind, const char *file, const CompileOptions &options) const {
    return AssemblyCompilationResult(
        shaderc_compile_into_spv_assembly(handle.get(), text, size, kind, file, "main", options.get()));
  }

  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const std::string &text, shaderc_shader_kind kind, const char *file, const char *entry,
      const CompileOptions &options) const {
    return AssemblyCompilationResult(
        shaderc_compile_into_spv_assembly(handle.get(), text.data(), text.size(), kind, file, entry, options.get()));
  }

  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const std::string &text, shaderc_shader_kind kind, const char *file, const CompileOptions &options) const {
    return AssemblyCompilationResult(
        shaderc_compile_into_spv_assembly(handle.get(), text.data(), text.size(), kind, file, "main", options.get()));
  }

  PreprocessedSourceCompilationResult PreprocessGlsl(
      const char *text, size_t size, shaderc_shader_kind kind, const char *file, const CompileOptions &options) const {
    return PreprocessedSourceCompilationResult(
        shaderc_compile_into_preprocessed_text(handle.get(), text, size, kind, file, "main", options.get()));
  }

  PreprocessedSourceCompilationResult PreprocessGlsl(
      const std::string &text, shaderc_shader_kind kind, const char *file, const CompileOptions &options) const {
    return PreprocessedSourceCompilationResult(
        shaderc_compile_into_preprocessed_text(handle.get(), text.data(), text.size(), kind, file, "main", options.get()));
  }

  SpvCompilationResult AssembleToSpv(const char *text, size_t size, const CompileOptions &options) const {
    return SpvCompilationResult(shaderc_assemble_into_spv(handle.get(), text, size, options.get()));
  }

  SpvCompilationResult AssembleToSpv(const char *text, size_t size) const {
    return SpvCompilationResult(shaderc_assemble_into_spv(handle.get(), text, size, nullptr));
  }

  SpvCompilationResult AssembleToSpv(const std::string &text, const CompileOptions &options) const {
    return SpvCompilationResult(shaderc_assemble_into_spv(handle.get(), text.data(), text.size(), options.get()));
  }

  SpvCompilationResult AssembleToSpv(const std::string &text) const {
    return SpvCompilationResult(shaderc_assemble_into_spv(handle.get(), text.data(), text.size(), nullptr));
  }

private:
  Owned<shaderc_compiler> handle;
};

} // namespace shaderc

#endif
