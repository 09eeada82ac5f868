/* The C interface of glissa. Its names, numbers and layouts are those of glslang 16.6.0, so a program built for one
 * runs on the other.
 *
 * A function that gives an int gives 1 for success, and otherwise 0, with the reason in the log. Text that a function
 * gives lasts until the next call on that object. Any number of threads may work at once, each on objects of its own.
 */
#ifndef GLISSA_GLSLANG_INCLUDE_GLSLANG_C_INTERFACE_H
#define GLISSA_GLSLANG_INCLUDE_GLSLANG_C_INTERFACE_H

#include <stdbool.h>
#include <stdlib.h>

#include "glslang_c_shader_types.h"

typedef struct glslang_shader_s glslang_shader_t;
typedef struct glslang_program_s glslang_program_t;
typedef struct glslang_mapper_s glslang_mapper_t;
typedef struct glslang_resolver_s glslang_resolver_t;

typedef struct glslang_version_s {
  int major, minor, patch;
  const char *flavor;
} glslang_version_t;

/* What ESSL 1.00 lets an implementation leave out. */
typedef struct glslang_limits_s {
  bool non_inductive_for_loops, while_loops, do_while_loops, general_uniform_indexing;
  bool general_attribute_matrix_vector_indexing, general_varying_indexing, general_sampler_indexing;
  bool general_variable_indexing, general_constant_matrix_vector_indexing;
} glslang_limits_t;

typedef struct glslang_resource_s {
  int max_lights, max_clip_planes, max_texture_units, max_texture_coords, max_vertex_attribs;
  int max_vertex_uniform_components, max_varying_floats, max_vertex_texture_image_units;
  int max_combined_texture_image_units, max_texture_image_units, max_fragment_uniform_components, max_draw_buffers;
  int max_vertex_uniform_vectors, max_varying_vectors, max_fragment_uniform_vectors, max_vertex_output_vectors;
  int max_fragment_input_vectors, min_program_texel_offset, max_program_texel_offset, max_clip_distances;
  int max_compute_work_group_count_x, max_compute_work_group_count_y, max_compute_work_group_count_z;
  int max_compute_work_group_size_x, max_compute_work_group_size_y, max_compute_work_group_size_z;
  int max_compute_uniform_components, max_compute_texture_image_units, max_compute_image_uniforms;
  int max_compute_atomic_counters, max_compute_atomic_counter_buffers, max_varying_components;
  int max_vertex_output_components, max_geometry_input_components, max_geometry_output_components;
  int max_fragment_input_components, max_image_units, max_combined_image_units_and_fragment_outputs;
  int max_combined_shader_output_resources, max_image_samples, max_vertex_image_uniforms;
  int max_tess_control_image_uniforms, max_tess_evaluation_image_uniforms, max_geometry_image_uniforms;
  int max_fragment_image_uniforms, max_combined_image_uniforms, max_geometry_texture_image_units;
  int max_geometry_output_vertices, max_geometry_total_output_components, max_geometry_uniform_components;
  int max_geometry_varying_components, max_tess_control_input_components, max_tess_control_output_components;
  int max_tess_control_texture_image_units, max_tess_control_uniform_components;
  int max_tess_control_total_output_components, max_tess_evaluation_input_components;
  int max_tess_evaluation_output_components, max_tess_evaluation_texture_image_units;
  int max_tess_evaluation_uniform_components, max_tess_patch_components, max_patch_vertices, max_tess_gen_level;
  int max_viewports, max_vertex_atomic_counters, max_tess_control_atomic_counters;
  int max_tess_evaluation_atomic_counters, max_geometry_atomic_counters, max_fragment_atomic_counters;
  int max_combined_atomic_counters, max_atomic_counter_bindings, max_vertex_atomic_counter_buffers;
  int max_tess_control_atomic_counter_buffers, max_tess_evaluation_atomic_counter_buffers;
  int max_geometry_atomic_counter_buffers, max_fragment_atomic_counter_buffers, max_combined_atomic_counter_buffers;
  int max_atomic_counter_buffer_size, max_transform_feedback_buffers, max_transform_feedback_interleaved_components;
  int max_cull_distances, max_combined_clip_and_cull_distances, max_samples, max_mesh_output_vertices_nv;
  int max_mesh_output_primitives_nv, max_mesh_work_group_size_x_nv, max_mesh_work_group_size_y_nv;
  int max_mesh_work_group_size_z_nv, max_task_work_group_size_x_nv, max_task_work_group_size_y_nv;
  int max_task_work_group_size_z_nv, max_mesh_view_count_nv, max_mesh_output_vertices_ext;
  int max_mesh_output_primitives_ext, max_mesh_work_group_size_x_ext, max_mesh_work_group_size_y_ext;
  int max_mesh_work_group_size_z_ext, max_task_work_group_size_x_ext, max_task_work_group_size_y_ext;
  int max_task_work_group_size_z_ext, max_mesh_view_count_ext;
  union {
    int max_dual_source_draw_buffers_ext, maxDualSourceDrawBuffersEXT;
  };
  glslang_limits_t limits;
} glslang_resource_t;

/* A null result, or an empty name, says that there is no such file. The data may then say why. */
typedef struct glsl_include_result_s {
  const char *header_name;
  const char *header_data;
  size_t header_length;
} glsl_include_result_t;

typedef glsl_include_result_t *(*glsl_include_local_func)(void *context, const char *name, const char *includer,
                                                          size_t depth);
typedef glsl_include_local_func glsl_include_system_func;
typedef int (*glsl_free_include_result_func)(void *context, glsl_include_result_t *result);

/* "name" is asked for as local, and then as system. With neither callback, files are read from disk. Each result is
 * freed when its file ends. */
typedef struct glsl_include_callbacks_s {
  glsl_include_system_func include_system;
  glsl_include_local_func include_local;
  glsl_free_include_result_func free_include_result;
} glsl_include_callbacks_t;

typedef struct glslang_input_s {
  /* These are read by glslang_shader_create, which copies the code. HLSL is refused. */
  glslang_source_t language;
  glslang_stage_t stage;
  glslang_client_t client;
  glslang_target_client_version_t client_version;
  glslang_target_language_t target_language;
  glslang_target_language_version_t target_language_version;
  const char *code;
  /* These are read by glslang_shader_preprocess and glslang_shader_parse. */
  int default_version;
  glslang_profile_t default_profile;
  int force_default_version_and_profile;
  int forward_compatible; /* Makes errors of what is deprecated. */
  glslang_messages_t messages;
  const glslang_resource_t *resource;
  glsl_include_callbacks_t callbacks;
  void *callbacks_ctx;
} glslang_input_t;

typedef struct glslang_spv_options_s {
  bool generate_debug_info, strip_debug_info;
  /* Unless the first is set, either of the others runs glissa's own optimiser. */
  bool disable_optimizer, optimize_size, optimize_performance;
  bool disassemble; /* Prints the assembly. */
  bool validate;    /* What is wrong with the module goes into the messages. */
  bool emit_nonsemantic_shader_debug_info, emit_nonsemantic_shader_debug_source;
  bool compile_only;
  bool optimize_allow_expanded_id_bound;
  /* Non-semantic debug information records these if all three are given. Nothing else reads them. */
  const char *compiler_signature, *command_line_arguments, *current_working_directory;
} glslang_spv_options_t;

#ifdef __cplusplus
extern "C" {
#endif

/* That of the glslang whose modules glissa writes. */
void glslang_get_version(glslang_version_t *version);
/* Neither is needed. */
int glslang_initialize_process(void);
void glslang_finalize_process(void);

/* Gives null if there is no code, or no such stage. */
glslang_shader_t *glslang_shader_create(const glslang_input_t *input);
void glslang_shader_delete(glslang_shader_t *shader);

/* Set these before preprocessing, but the entry point after it: preprocessing names that "main" again. */
void glslang_shader_set_preamble(glslang_shader_t *shader, const char *text);
void glslang_shader_set_source_entry_point(glslang_shader_t *shader, const char *name);
void glslang_shader_set_entry_point(glslang_shader_t *shader, const char *name);
void glslang_shader_set_invert_y(glslang_shader_t *shader, bool on);
void glslang_shader_shift_binding(glslang_shader_t *shader, glslang_resource_type_t kind, unsigned base);
void glslang_shader_shift_binding_for_set(glslang_shader_t *shader, glslang_resource_type_t kind, unsigned base,
                                          unsigned set);
void glslang_shader_set_options(glslang_shader_t *shader, int options); /* Bits of glslang_shader_options_t. */
void glslang_shader_set_glsl_version(glslang_shader_t *shader, int version);
void glslang_shader_set_default_uniform_block_set_and_binding(glslang_shader_t *shader, unsigned set, unsigned binding);
void glslang_shader_set_default_uniform_block_name(glslang_shader_t *shader, const char *name);
/* One word is the set of the resources that name none. More name HLSL's registers, which no GLSL has. */
void glslang_shader_set_resource_set_binding(glslang_shader_t *shader, const char *const *words, unsigned count);

/* Parsing compiles what preprocessing made. Without preprocessing first, it reads the code itself, and is faster. */
int glslang_shader_preprocess(glslang_shader_t *shader, const glslang_input_t *input);
int glslang_shader_parse(glslang_shader_t *shader, const glslang_input_t *input);
const char *glslang_shader_get_preprocessed_code(glslang_shader_t *shader);
void glslang_shader_set_preprocessed_code(glslang_shader_t *shader, const char *code);
const char *glslang_shader_get_info_log(glslang_shader_t *shader);
const char *glslang_shader_get_info_debug_log(glslang_shader_t *shader);

glslang_program_t *glslang_program_create(void);
void glslang_program_delete(glslang_program_t *program);
/* The shader must last until the program is linked. */
void glslang_program_add_shader(glslang_program_t *program, glslang_shader_t *shader);
int glslang_program_link(glslang_program_t *program, int messages); /* Bits of glslang_messages_t. */
/* After linking, these give debug information its text and the name of that. */
void glslang_program_add_source_text(glslang_program_t *program, glslang_stage_t stage, const char *text, size_t length);
void glslang_program_set_source_file(glslang_program_t *program, glslang_stage_t stage, const char *name);
/* Shifts bindings, and gives out the bindings and locations that are missing. */
int glslang_program_map_io(glslang_program_t *program);
/* With a resolver or a mapper, it fails if anything is to be given out. */
int glslang_program_map_io_with_resolver_and_mapper(glslang_program_t *program, glslang_resolver_t *resolver,
                                                    glslang_mapper_t *mapper);
const char *glslang_program_get_info_log(glslang_program_t *program);
const char *glslang_program_get_info_debug_log(glslang_program_t *program);

/* After a failure the module has no words. */
void glslang_program_SPIRV_generate(glslang_program_t *program, glslang_stage_t stage);
void glslang_program_SPIRV_generate_with_options(glslang_program_t *program, glslang_stage_t stage,
                                                 glslang_spv_options_t *options);
size_t glslang_program_SPIRV_get_size(glslang_program_t *program); /* In words. */
void glslang_program_SPIRV_get(glslang_program_t *program, unsigned *words);
unsigned *glslang_program_SPIRV_get_ptr(glslang_program_t *program);
const char *glslang_program_SPIRV_get_messages(glslang_program_t *program); /* Null if there are none. */

glslang_mapper_t *glslang_glsl_mapper_create(void);
void glslang_glsl_mapper_delete(glslang_mapper_t *mapper);
glslang_resolver_t *glslang_glsl_resolver_create(glslang_program_t *program, glslang_stage_t stage);
void glslang_glsl_resolver_delete(glslang_resolver_t *resolver);

#ifdef __cplusplus
}
#endif

#endif
