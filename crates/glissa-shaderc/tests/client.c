/* Uses the library as an engine does. It exits with 0 if every check holds, and writes one module to standard output. */
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static const char SHADER[] =
    "#version 450\n"
    "#pragma shader_stage(fragment)\n"
    "#include <gain.glsl>\n"
    "uniform Tint { vec4 tint; };\n"
    "out vec4 color;\n"
    "void main() { color = tint * GAIN * SCALE + gl_MaxDrawBuffers; }\n";

static shaderc_include_result *resolve(void *open, const char *name, int type, const char *includer, size_t depth) {
  shaderc_include_result *result = calloc(1, sizeof *result);
  bool found = strcmp(name, "gain.glsl") == 0;
  CHECK(type == shaderc_include_type_standard && depth == 1 && strcmp(includer, "tint.glsl") == 0);
  result->source_name = found ? "gain.glsl" : "";
  result->content = found ? "#define GAIN 2.0\n" : "it is not in the archive";
  result->source_name_length = strlen(result->source_name);
  result->content_length = strlen(result->content);
  ++*(int *)open;
  return result;
}

static void release(void *open, shaderc_include_result *result) {
  --*(int *)open;
  free(result);
}

static void expect_failure(shaderc_compiler_t compiler, shaderc_compile_options_t options, const char *text,
                           shaderc_shader_kind kind, shaderc_compilation_status status, const char *message) {
  shaderc_compilation_result_t result =
      shaderc_compile_into_spv(compiler, text, strlen(text), kind, "tint.glsl", "main", options);
  CHECK(shaderc_result_get_compilation_status(result) == status);
  CHECK(shaderc_result_get_length(result) == 0);
  CHECK(strstr(shaderc_result_get_error_message(result), message));
  shaderc_result_release(result);
}

int main(void) {
  int open = 0, version = 0;
  shaderc_profile profile = shaderc_profile_none;
  shaderc_compiler_t compiler = shaderc_compiler_initialize();
  shaderc_compile_options_t first = shaderc_compile_options_initialize();
  shaderc_compile_options_set_include_callbacks(first, resolve, release, &open);
  shaderc_compile_options_add_macro_definition(first, "SCALE", 5, "9.0", 3);
  shaderc_compile_options_add_macro_definition(first, "SCALE", 5, "0.5", 3);
  shaderc_compile_options_t options = shaderc_compile_options_clone(first);
  shaderc_compile_options_release(first);
  shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  shaderc_compile_options_set_auto_bind_uniforms(options, true);
  shaderc_compile_options_set_auto_map_locations(options, true);
  shaderc_compile_options_set_binding_base(options, shaderc_uniform_kind_buffer, 7);
  shaderc_compile_options_set_limit(options, shaderc_limit_max_draw_buffers, 3);

  shaderc_compilation_result_t result = shaderc_compile_into_spv(
      compiler, SHADER, sizeof SHADER - 1, shaderc_glsl_infer_from_source, "tint.glsl", "main", options);
  CHECK(shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success);
  CHECK(((const uint32_t *)shaderc_result_get_bytes(result))[1] == shaderc_spirv_version_1_5);
  fwrite(shaderc_result_get_bytes(result), 1, shaderc_result_get_length(result), stdout);
  shaderc_result_release(result);

  result = shaderc_compile_into_spv_assembly(
      compiler, SHADER, sizeof SHADER - 1, shaderc_glsl_default_vertex_shader, "tint.glsl", "main", options);
  CHECK(strstr(shaderc_result_get_bytes(result), "OpEntryPoint Fragment"));
  CHECK(strstr(shaderc_result_get_bytes(result), "Binding 7"));
  CHECK(strstr(shaderc_result_get_bytes(result), "OpConstant %float 3"));
  shaderc_result_release(result);

  result = shaderc_compile_into_preprocessed_text(
      compiler, SHADER, sizeof SHADER - 1, shaderc_fragment_shader, "tint.glsl", "main", options);
  CHECK(strstr(shaderc_result_get_bytes(result), "tint * 2.0 * 0.5"));
  shaderc_result_release(result);

  result = shaderc_assemble_into_spv(compiler, "OpCapability Shader", 19, NULL);
  CHECK(shaderc_result_get_length(result) == 28);
  CHECK(((const uint32_t *)shaderc_result_get_bytes(result))[5] == 0x00020011);
  shaderc_result_release(result);

  result = shaderc_assemble_into_spv(compiler, "OpCapability Shady", 18, NULL);
  CHECK(shaderc_result_get_compilation_status(result) == shaderc_compilation_status_invalid_assembly);
  CHECK(strstr(shaderc_result_get_error_message(result), "Shady"));
  shaderc_result_release(result);

  expect_failure(compiler, options, "#version 450\n#include <absent.glsl>\nvoid main() {}", shaderc_vertex_shader,
                 shaderc_compilation_status_compilation_error, "it is not in the archive");
  expect_failure(compiler, NULL, "#version 450\nvoid main() { x; }", shaderc_vertex_shader,
                 shaderc_compilation_status_compilation_error, "tint.glsl:2: error:");
  expect_failure(compiler, NULL, "#version 450\nvoid main() {}", shaderc_glsl_infer_from_source,
                 shaderc_compilation_status_invalid_stage, "");
  CHECK(shaderc_parse_version_profile("310es", &version, &profile) && version == 310 && profile == shaderc_profile_es);
  CHECK(!shaderc_parse_version_profile("999", &version, &profile));
  CHECK(open == 0);

  shaderc_compile_options_release(options);
  shaderc_compiler_release(compiler);
  return 0;
}
