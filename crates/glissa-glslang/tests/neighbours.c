/* Uses both static libraries, and a third one that is written in Rust. */

#include <glslang/Include/glslang_c_interface.h>
#include <shaderc/shaderc.h>
#include <string.h>

/* Panics, and tells whether that was caught. */
bool catches(void);

int main(void) {
  const char *text = "#version 450\nvoid main() {}\n";
  const glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL, .stage = GLSLANG_STAGE_VERTEX, .code = text};
  glslang_shader_t *shader = glslang_shader_create(&input);
  const bool is_parsed = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input);
  glslang_shader_delete(shader);

  shaderc_compiler_t compiler = shaderc_compiler_initialize();
  shaderc_compilation_result_t result =
      shaderc_compile_into_spv(compiler, text, strlen(text), shaderc_vertex_shader, "a.vert", "main", NULL);
  const bool is_compiled = shaderc_result_get_length(result) > 0;
  shaderc_result_release(result);
  shaderc_compiler_release(compiler);
  return !(is_parsed && is_compiled && catches());
}
