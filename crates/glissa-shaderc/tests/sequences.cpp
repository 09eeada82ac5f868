// Makes seeded sequences of calls to libshaderc, and prints the calls, the callbacks, the verdicts and the modules:
// sequences FIRST_SEED COUNT. On libshaderc and on our library, it must print the same.

#include <shaderc/shaderc.h>

#include <cstring>
#include <memory>

#include "../../glissa-glslang/tests/scenario.h"

// Makes a call, and prints it.
#define CALL(call) (std::puts(#call), call)

namespace {

using Options = std::shared_ptr<shaderc_compile_options>;

struct Result : shaderc_include_result {
  Library::File file;
};

shaderc_include_result *find(void *library, const char *name, int kind, const char *from, size_t depth) {
  const auto found = static_cast<Library *>(library)->find(kind == shaderc_include_type_relative, name, from, depth);
  auto *result = new Result{{}, found.value_or(Library::File{"", "no such file"})};
  const Library::File &file = result->file;
  static_cast<shaderc_include_result &>(*result) = {file.name.data(), file.name.size(), file.text.data(), file.text.size(), nullptr};
  return result;
}

void release(void *library, shaderc_include_result *given) {
  const std::unique_ptr<Result> result(static_cast<Result *>(given));
  static_cast<Library *>(library)->release(result->file.name);
}

void defineExtra(Dice &dice, shaderc_compile_options *options) {
  const char *value = dice.pick({"7.0", "(1.0 + \\\n 2.0)", "4.0\n", "OTHER\n#define OTHER 6.0", "8.0 // A comment."});
  std::printf("EXTRA is {%s}\n", value);
  shaderc_compile_options_add_macro_definition(options, "EXTRA", std::strlen("EXTRA"), value, std::strlen(value));
}

void forceVersion(Dice &dice, shaderc_compile_options *options) {
  const char *text = dice.pick({"450", "450core", "450 core", "460  core ", "450\tcore", " 450", "450 ", "450 core x", "45",
                                "4500", "450 none", "455", "+450", "450 Core", "450             core", "0450", "440core",
                                "450 compatibility"});
  int version = 0;
  shaderc_profile profile = shaderc_profile_none;
  if (!shaderc_parse_version_profile(text, &version, &profile))
    return void(std::printf("'%s' is no version\n", text));
  std::printf("'%s' is %d %d\n", text, version, profile);
  shaderc_compile_options_set_forced_version_profile(options, version, profile);
}

void setRandomOption(Dice &dice, Options &owner) {
  shaderc_compile_options *options = owner.get();
  switch (dice.below(16)) {
  case 0: return CALL(shaderc_compile_options_set_generate_debug_info(options));
  case 1: return CALL(shaderc_compile_options_set_invert_y(options, true));
  case 2: return CALL(shaderc_compile_options_set_nan_clamp(options, true));
  case 3: return CALL(shaderc_compile_options_set_auto_bind_uniforms(options, true));
  case 4: return CALL(shaderc_compile_options_set_binding_base(options, shaderc_uniform_kind_buffer, 10));
  case 5: return CALL(shaderc_compile_options_set_binding_base_for_stage(options, shaderc_vertex_shader, shaderc_uniform_kind_buffer, 20));
  case 6: return CALL(shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_3));
  case 7: return CALL(shaderc_compile_options_set_target_env(options, shaderc_target_env_opengl, shaderc_env_version_opengl_4_5));
  case 8: return CALL(shaderc_compile_options_set_target_spirv(options, shaderc_spirv_version_1_4));
  case 9: return CALL(shaderc_compile_options_set_suppress_warnings(options));
  case 10: return CALL(shaderc_compile_options_set_warnings_as_errors(options));
  case 11: return CALL(owner.reset(shaderc_compile_options_clone(options), shaderc_compile_options_release));
  case 12:
  case 13: return forceVersion(dice, options);
  default: return defineExtra(dice, options);
  }
}

void compile(Dice &dice, shaderc_compiler *compiler, shaderc_compile_options *options) {
  Wishes wishes;
  wishes.isVertex = dice.oneIn(2);
  wishes.includes = !dice.oneIn(4);
  std::string text = randomShader(dice, wishes);
  const shaderc_shader_kind forced = wishes.isVertex ? shaderc_vertex_shader : shaderc_fragment_shader;
  const shaderc_shader_kind kind = dice.pick({forced, forced, shaderc_glsl_default_compute_shader, shaderc_glsl_infer_from_source});
  if (kind != forced)
    text.insert(text.find('\n'), wishes.isVertex ? "\n#pragma shader_stage(vertex)" : "\n#pragma shader_stage(fragment)");
  std::printf("kind %d, string {%s}\n", kind, text.c_str());

  const bool wantsText = dice.oneIn(6);
  const auto function = wantsText ? shaderc_compile_into_preprocessed_text : shaderc_compile_into_spv;
  const char *name = dice.pick({"main.glsl", "fog/main.glsl"});
  shaderc_compilation_result *result = function(compiler, text.data(), text.size(), kind, name, dice.pick({"main", "start"}), options);
  std::printf("status %d\n", shaderc_result_get_compilation_status(result));
  if (!wantsText)
    printModule(reinterpret_cast<const unsigned *>(shaderc_result_get_bytes(result)), shaderc_result_get_length(result) / 4);
  shaderc_result_release(result);
}

} // namespace

int main(int count, char **words) {
  if (count != 3)
    return 2;
  shaderc_compiler *compiler = shaderc_compiler_initialize();
  const unsigned first = unsigned(std::stoul(words[1]));
  for (unsigned seed = first; seed < first + std::stoul(words[2]); seed++) {
    std::printf("seed %u\n", seed);
    Dice dice(seed);
    Library library(dice);
    Options options(shaderc_compile_options_initialize(), shaderc_compile_options_release);
    shaderc_compile_options_set_include_callbacks(options.get(), find, release, &library);
    // The options and the includer live on from one compile to the next.
    for (int round = 0; round < 2; round++) {
      for (unsigned left = dice.below(4); left > 0; left--)
        setRandomOption(dice, options);
      compile(dice, compiler, options.get());
    }
  }
  shaderc_compiler_release(compiler);
}
