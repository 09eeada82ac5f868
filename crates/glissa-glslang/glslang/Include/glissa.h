/* What the C++ headers need beyond glslang's C interface. It is for them alone. */
#ifndef GLISSA_GLSLANG_INCLUDE_GLISSA_H
#define GLISSA_GLSLANG_INCLUDE_GLISSA_H

#include "glslang_c_interface.h"

typedef enum {
  GLISSA_AUTO_BINDINGS, GLISSA_AUTO_LOCATIONS, GLISSA_RELAXED_VULKAN, GLISSA_BINDINGS_PER_KIND, GLISSA_INVERT_Y,
  GLISSA_NO_STORAGE_FORMAT, GLISSA_NAN_CLAMP, GLISSA_DISCARD_IS_TERMINATE, GLISSA_AUTO_SAMPLED_TEXTURES, GLISSA_NO_LINK,
} glissa_switch_t;

typedef enum {
  GLISSA_UNIFORM_BASE, GLISSA_UNIFORM_LOCATION, GLISSA_BLOCK_STORAGE, GLISSA_UNIFORMS_NAME, GLISSA_UNIFORMS_SET,
  GLISSA_UNIFORMS_BINDING, GLISSA_COUNTERS_NAME, GLISSA_COUNTERS_SET, GLISSA_SOURCE_FILE, GLISSA_SOURCE_TEXT,
  GLISSA_DEBUG_INFO,
} glissa_setting_t;

typedef struct {
  const char *name; /* It may be null. */
  const char *text;
  size_t length;
} glissa_string_t;

/* The sections are uniforms, their blocks, buffer variables, their blocks, inputs and outputs. */
typedef struct {
  const char *name;
  int section, offset, gl_type, size, index, binding, members, array_stride, top_level_stride;
  unsigned stages;
  int type; /* An index into the types. */
} glissa_object_t;

typedef enum {
  GLISSA_READONLY, GLISSA_WRITEONLY, GLISSA_COHERENT, GLISSA_VOLATILE, GLISSA_RESTRICT, GLISSA_FLAT, GLISSA_PUSH_CONSTANT,
  GLISSA_ARRAYED, GLISSA_SHADOW, GLISSA_MULTISAMPLE, GLISSA_COMBINED, GLISSA_IMAGE, GLISSA_PURE_SAMPLER,
} glissa_type_bit_t;

/* The enumerations are those of Types.h. A layout qualifier that is not given is -1. */
typedef struct {
  const char *field_name, *type_name;
  int basic_type, vector_size, columns, rows, sampled_type, dim;
  int storage, packing, matrix_order, format, location, set, binding;
  unsigned bits;
  const unsigned *array_sizes; /* The outermost comes first. It is 0 if it is not known. */
  size_t array_dimensions;
  size_t first_member, member_count; /* The members of a structure are adjacent among the types. */
} glissa_type_t;

typedef struct {
  const glissa_object_t *objects;
  size_t count;
  const char *text;
  unsigned local_size[3], tile_shading_rate[3];
  const glissa_type_t *types;
  size_t type_count;
} glissa_reflection_t;

#ifdef __cplusplus
extern "C" {
#endif

/* These two replace what glslang_shader_create read, apart from the stage. The shader then acts as a TShader does. */
void glissa_shader_set_strings(glslang_shader_t *shader, const glissa_string_t *strings, size_t count);
void glissa_shader_set_environment(glslang_shader_t *shader, const glslang_input_t *input, int dialect, int dialect_version);
void glissa_shader_switch(glslang_shader_t *shader, glissa_switch_t which, bool on);
/* For GLISSA_SOURCE_TEXT, the name is the text and the number is its length. */
void glissa_shader_set(glslang_shader_t *shader, glissa_setting_t which, unsigned number, const char *name);
int glissa_program_reflect(glslang_program_t *program, int options, glissa_reflection_t *out);
/* Calls write once, with glslang's listing or with an error. */
void glissa_list_module(const unsigned *words, size_t count, void (*write)(void *, const char *), void *context);

#ifdef __cplusplus
}
#endif

#endif
