/* Times two libraries with glslang's C interface in one process, from text to module.
 * usage: main GLISSA_LIBRARY OTHER_LIBRARY SHADER...   Shaders that either library refuses are left out. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define CALL(library, name) ((__typeof__(name) *)dlsym(library, #name))

enum { RUNS = 3, MOST_BYTES = 1 << 22 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The shortest of some runs, or a negative number if the shader is refused. */
static double seconds(void *library, const glslang_input_t *input, int runs) {
  double best = 1e9;
  for (int run = 0; run < runs; run++) {
    double start = now();
    CALL(library, glslang_initialize_process)();
    glslang_shader_t *shader = CALL(library, glslang_shader_create)(input);
    glslang_program_t *program = CALL(library, glslang_program_create)();
    CALL(library, glslang_program_add_shader)(program, shader);
    int is_accepted = CALL(library, glslang_shader_preprocess)(shader, input) &&
                      CALL(library, glslang_shader_parse)(shader, input) &&
                      CALL(library, glslang_program_link)(program, (int)input->messages);
    glslang_spv_options_t options = {.disable_optimizer = true};
    if (is_accepted) CALL(library, glslang_program_SPIRV_generate_with_options)(program, input->stage, &options);
    CALL(library, glslang_program_delete)(program);
    CALL(library, glslang_shader_delete)(shader);
    double taken = now() - start;
    if (!is_accepted) return -1;
    best = taken < best ? taken : best;
  }
  return best;
}

int main(int count, char **words) {
  static char text[MOST_BYTES];
  void *libraries[2];
  for (int i = 0; i < 2; i++) {
    if (count < 4 || !(libraries[i] = dlopen(words[i + 1], RTLD_NOW | RTLD_LOCAL))) {
      fprintf(stderr, "%s\n", count < 4 ? "usage: main GLISSA_LIBRARY OTHER_LIBRARY SHADER..." : dlerror());
      return 1;
    }
  }
  /* glslang keeps its default limits in a library of their own. */
  if (!dlsym(libraries[0], "glslang_default_resource")) return fputs("the first library must be glissa's\n", stderr), 1;
  glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL, .client = GLSLANG_CLIENT_VULKAN,
                           .client_version = GLSLANG_TARGET_VULKAN_1_3, .target_language = GLSLANG_TARGET_SPV,
                           .target_language_version = GLSLANG_TARGET_SPV_1_6, .code = text, .default_version = 100,
                           .resource = CALL(libraries[0], glslang_default_resource)()};
  double totals[2] = {0, 0};
  int shaders = 0;
  for (int i = 3; i < count; i++) {
    FILE *file = fopen(words[i], "rb");
    if (!file) continue;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    input.stage = strstr(words[i], ".vert") ? GLSLANG_STAGE_VERTEX
                  : strstr(words[i], ".frag") ? GLSLANG_STAGE_FRAGMENT : GLSLANG_STAGE_COMPUTE;
    int runs = i == 3 ? 1 : RUNS;
    double ours = seconds(libraries[0], &input, runs), theirs = seconds(libraries[1], &input, runs);
    if (ours < 0 || theirs < 0) continue;
    if (i == 3) {
      printf("first compile: %.3f ms and %.1f ms, %.0fx\n", ours * 1e3, theirs * 1e3, theirs / ours);
      continue;
    }
    totals[0] += ours, totals[1] += theirs, shaders++;
  }
  printf("%d later ones: %.1f ms and %.1f ms, %.1fx\n", shaders, totals[0] * 1e3, totals[1] * 1e3, totals[1] / totals[0]);
  return 0;
}
