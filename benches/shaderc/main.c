/* Times two libraries with libshaderc's interface in one process, with optimisation on.
 * usage: main GLISSA_LIBRARY OTHER_LIBRARY SHADER...   Shaders that either library refuses are left out. */
#include <dlfcn.h>
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CALL(library, name) ((__typeof__(name) *)dlsym(library, #name))

enum { RUNS = 3, MOST_BYTES = 1 << 22 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static shaderc_shader_kind kind_of(const char *path) {
  static const char *const suffixes[] = {".vert", ".frag", ".comp", ".geom", ".tesc", ".tese"};
  for (int kind = 0; kind < 6; kind++)
    if (strstr(path, suffixes[kind])) return (shaderc_shader_kind)kind;
  return shaderc_glsl_infer_from_source;
}

/* The shortest of a few runs, or a negative number if the shader is refused. */
static double seconds(void *library, shaderc_compiler_t compiler, const char *path, const char *text, size_t size) {
  shaderc_compile_options_t options = CALL(library, shaderc_compile_options_initialize)();
  CALL(library, shaderc_compile_options_set_optimization_level)(options, shaderc_optimization_level_performance);
  __typeof__(shaderc_compile_into_spv) *compile = CALL(library, shaderc_compile_into_spv);
  double best = 1e9;
  for (int run = 0; run < RUNS; run++) {
    double start = now();
    shaderc_compilation_result_t result = compile(compiler, text, size, kind_of(path), path, "main", options);
    double taken = CALL(library, shaderc_result_get_length)(result) ? now() - start : -1;
    best = taken < best ? taken : best;
    CALL(library, shaderc_result_release)(result);
  }
  CALL(library, shaderc_compile_options_release)(options);
  return best;
}

int main(int count, char **arguments) {
  static char text[MOST_BYTES];
  void *libraries[2];
  shaderc_compiler_t compilers[2];
  double totals[2] = {0, 0};
  int shaders = 0;
  if (count < 4) return fputs("usage: main GLISSA_LIBRARY OTHER_LIBRARY SHADER...\n", stderr), 1;
  for (int i = 0; i < 2; i++) {
    if (!(libraries[i] = dlopen(arguments[1 + i], RTLD_NOW | RTLD_LOCAL))) return fprintf(stderr, "%s\n", dlerror()), 1;
    compilers[i] = CALL(libraries[i], shaderc_compiler_initialize)();
  }
  for (char **path = arguments + 3; *path; path++) {
    FILE *file = fopen(*path, "rb");
    if (!file) return perror(*path), 1;
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    double ours = seconds(libraries[0], compilers[0], *path, text, size);
    double theirs = seconds(libraries[1], compilers[1], *path, text, size);
    if (ours >= 0 && theirs >= 0) totals[0] += ours, totals[1] += theirs, shaders++;
  }
  printf("%d shaders: %.1f ms, and %.1f ms for the other; %.1f times as fast\n", shaders, totals[0] * 1e3,
         totals[1] * 1e3, totals[1] / totals[0]);
  return 0;
}
