/* The C interface of glissa. Its names and numbers are those of libshaderc, so a program built for one runs on the other.
 *
 * Any number of threads may compile at once, with one compiler and one set of options, while none changes those options.
 */
#ifndef GLISSA_SHADERC_H
#define GLISSA_SHADERC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "env.h"
#include "status.h"
#include "visibility.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shaderc_compiler *shaderc_compiler_t;
typedef struct shaderc_compile_options *shaderc_compile_options_t;
typedef struct shaderc_compilation_result *shaderc_compilation_result_t;

typedef enum {
  /* This stage, whatever the shader says. */
  shaderc_vertex_shader = 0,
  shaderc_fragment_shader = 1,
  shaderc_compute_shader = 2,
  shaderc_geometry_shader = 3,
  shaderc_tess_control_shader = 4,
  shaderc_tess_evaluation_shader = 5,
  shaderc_raygen_shader = 14,
  shaderc_anyhit_shader = 15,
  shaderc_closesthit_shader = 16,
  shaderc_miss_shader = 17,
  shaderc_intersection_shader = 18,
  shaderc_callable_shader = 19,
  shaderc_task_shader = 26,
  shaderc_mesh_shader = 27,
  shaderc_glsl_vertex_shader = 0,
  shaderc_glsl_fragment_shader = 1,
  shaderc_glsl_compute_shader = 2,
  shaderc_glsl_geometry_shader = 3,
  shaderc_glsl_tess_control_shader = 4,
  shaderc_glsl_tess_evaluation_shader = 5,
  shaderc_glsl_raygen_shader = 14,
  shaderc_glsl_anyhit_shader = 15,
  shaderc_glsl_closesthit_shader = 16,
  shaderc_glsl_miss_shader = 17,
  shaderc_glsl_intersection_shader = 18,
  shaderc_glsl_callable_shader = 19,
  shaderc_glsl_task_shader = 26,
  shaderc_glsl_mesh_shader = 27,
  /* The stage in `#pragma shader_stage(...)`. */
  shaderc_glsl_infer_from_source = 6,
  /* The stage in the pragma, or else this one. */
  shaderc_glsl_default_vertex_shader = 7,
  shaderc_glsl_default_fragment_shader = 8,
  shaderc_glsl_default_compute_shader = 9,
  shaderc_glsl_default_geometry_shader = 10,
  shaderc_glsl_default_tess_control_shader = 11,
  shaderc_glsl_default_tess_evaluation_shader = 12,
  shaderc_glsl_default_raygen_shader = 20,
  shaderc_glsl_default_anyhit_shader = 21,
  shaderc_glsl_default_closesthit_shader = 22,
  shaderc_glsl_default_miss_shader = 23,
  shaderc_glsl_default_intersection_shader = 24,
  shaderc_glsl_default_callable_shader = 25,
  shaderc_glsl_default_task_shader = 28,
  shaderc_glsl_default_mesh_shader = 29,
  /* The text is assembled. */
  shaderc_spirv_assembly = 13,
} shaderc_shader_kind;

/* HLSL is refused. */
typedef enum { shaderc_source_language_glsl, shaderc_source_language_hlsl } shaderc_source_language;

typedef enum {
  shaderc_profile_none,
  shaderc_profile_core,
  shaderc_profile_compatibility,
  shaderc_profile_es,
} shaderc_profile;

/* Any level but zero runs glissa's optimiser, or the spirv-opt that GLISSA_SPIRV_OPT names. */
typedef enum {
  shaderc_optimization_level_zero,
  shaderc_optimization_level_size,
  shaderc_optimization_level_performance,
} shaderc_optimization_level;

typedef enum {
  shaderc_uniform_kind_image,
  shaderc_uniform_kind_sampler,
  shaderc_uniform_kind_texture,
  shaderc_uniform_kind_buffer,
  shaderc_uniform_kind_storage_buffer,
  shaderc_uniform_kind_unordered_access_view,
} shaderc_uniform_kind;

typedef enum {
  shaderc_limit_max_lights,
  shaderc_limit_max_clip_planes,
  shaderc_limit_max_texture_units,
  shaderc_limit_max_texture_coords,
  shaderc_limit_max_vertex_attribs,
  shaderc_limit_max_vertex_uniform_components,
  shaderc_limit_max_varying_floats,
  shaderc_limit_max_vertex_texture_image_units,
  shaderc_limit_max_combined_texture_image_units,
  shaderc_limit_max_texture_image_units,
  shaderc_limit_max_fragment_uniform_components,
  shaderc_limit_max_draw_buffers,
  shaderc_limit_max_vertex_uniform_vectors,
  shaderc_limit_max_varying_vectors,
  shaderc_limit_max_fragment_uniform_vectors,
  shaderc_limit_max_vertex_output_vectors,
  shaderc_limit_max_fragment_input_vectors,
  shaderc_limit_min_program_texel_offset,
  shaderc_limit_max_program_texel_offset,
  shaderc_limit_max_clip_distances,
  shaderc_limit_max_compute_work_group_count_x,
  shaderc_limit_max_compute_work_group_count_y,
  shaderc_limit_max_compute_work_group_count_z,
  shaderc_limit_max_compute_work_group_size_x,
  shaderc_limit_max_compute_work_group_size_y,
  shaderc_limit_max_compute_work_group_size_z,
  shaderc_limit_max_compute_uniform_components,
  shaderc_limit_max_compute_texture_image_units,
  shaderc_limit_max_compute_image_uniforms,
  shaderc_limit_max_compute_atomic_counters,
  shaderc_limit_max_compute_atomic_counter_buffers,
  shaderc_limit_max_varying_components,
  shaderc_limit_max_vertex_output_components,
  shaderc_limit_max_geometry_input_components,
  shaderc_limit_max_geometry_output_components,
  shaderc_limit_max_fragment_input_components,
  shaderc_limit_max_image_units,
  shaderc_limit_max_combined_image_units_and_fragment_outputs,
  shaderc_limit_max_combined_shader_output_resources,
  shaderc_limit_max_image_samples,
  shaderc_limit_max_vertex_image_uniforms,
  shaderc_limit_max_tess_control_image_uniforms,
  shaderc_limit_max_tess_evaluation_image_uniforms,
  shaderc_limit_max_geometry_image_uniforms,
  shaderc_limit_max_fragment_image_uniforms,
  shaderc_limit_max_combined_image_uniforms,
  shaderc_limit_max_geometry_texture_image_units,
  shaderc_limit_max_geometry_output_vertices,
  shaderc_limit_max_geometry_total_output_components,
  shaderc_limit_max_geometry_uniform_components,
  shaderc_limit_max_geometry_varying_components,
  shaderc_limit_max_tess_control_input_components,
  shaderc_limit_max_tess_control_output_components,
  shaderc_limit_max_tess_control_texture_image_units,
  shaderc_limit_max_tess_control_uniform_components,
  shaderc_limit_max_tess_control_total_output_components,
  shaderc_limit_max_tess_evaluation_input_components,
  shaderc_limit_max_tess_evaluation_output_components,
  shaderc_limit_max_tess_evaluation_texture_image_units,
  shaderc_limit_max_tess_evaluation_uniform_components,
  shaderc_limit_max_tess_patch_components,
  shaderc_limit_max_patch_vertices,
  shaderc_limit_max_tess_gen_level,
  shaderc_limit_max_viewports,
  shaderc_limit_max_vertex_atomic_counters,
  shaderc_limit_max_tess_control_atomic_counters,
  shaderc_limit_max_tess_evaluation_atomic_counters,
  shaderc_limit_max_geometry_atomic_counters,
  shaderc_limit_max_fragment_atomic_counters,
  shaderc_limit_max_combined_atomic_counters,
  shaderc_limit_max_atomic_counter_bindings,
  shaderc_limit_max_vertex_atomic_counter_buffers,
  shaderc_limit_max_tess_control_atomic_counter_buffers,
  shaderc_limit_max_tess_evaluation_atomic_counter_buffers,
  shaderc_limit_max_geometry_atomic_counter_buffers,
  shaderc_limit_max_fragment_atomic_counter_buffers,
  shaderc_limit_max_combined_atomic_counter_buffers,
  shaderc_limit_max_atomic_counter_buffer_size,
  shaderc_limit_max_transform_feedback_buffers,
  shaderc_limit_max_transform_feedback_interleaved_components,
  shaderc_limit_max_cull_distances,
  shaderc_limit_max_combined_clip_and_cull_distances,
  shaderc_limit_max_samples,
  shaderc_limit_max_mesh_output_vertices_nv,
  shaderc_limit_max_mesh_output_primitives_nv,
  shaderc_limit_max_mesh_work_group_size_x_nv,
  shaderc_limit_max_mesh_work_group_size_y_nv,
  shaderc_limit_max_mesh_work_group_size_z_nv,
  shaderc_limit_max_task_work_group_size_x_nv,
  shaderc_limit_max_task_work_group_size_y_nv,
  shaderc_limit_max_task_work_group_size_z_nv,
  shaderc_limit_max_mesh_view_count_nv,
  shaderc_limit_max_mesh_output_vertices_ext,
  shaderc_limit_max_mesh_output_primitives_ext,
  shaderc_limit_max_mesh_work_group_size_x_ext,
  shaderc_limit_max_mesh_work_group_size_y_ext,
  shaderc_limit_max_mesh_work_group_size_z_ext,
  shaderc_limit_max_task_work_group_size_x_ext,
  shaderc_limit_max_task_work_group_size_y_ext,
  shaderc_limit_max_task_work_group_size_z_ext,
  shaderc_limit_max_mesh_view_count_ext,
  shaderc_limit_max_dual_source_draw_buffers_ext,
} shaderc_limit;

/* Includes. `type` is relative for "name" and standard for <name>. To fail, give an empty source_name and put the
 * reason in content. A relative request that fails is made again as a standard one. Each result is handed to the
 * release callback when its file ends. */

enum shaderc_include_type { shaderc_include_type_relative, shaderc_include_type_standard };

typedef struct shaderc_include_result {
  const char *source_name;
  size_t source_name_length;
  const char *content;
  size_t content_length;
  void *user_data;
} shaderc_include_result;

typedef shaderc_include_result *(*shaderc_include_resolve_fn)(
    void *user_data, const char *name, int type, const char *includer, size_t depth);
typedef void (*shaderc_include_result_release_fn)(void *user_data, shaderc_include_result *result);

/* Options. Cloning NULL gives the defaults: GLSL for Vulkan 1.0. */

shaderc_compile_options_t shaderc_compile_options_initialize(void);
shaderc_compile_options_t shaderc_compile_options_clone(const shaderc_compile_options_t options);
void shaderc_compile_options_release(shaderc_compile_options_t options);

void shaderc_compile_options_add_macro_definition(
    shaderc_compile_options_t options, const char *name, size_t name_length, const char *value, size_t value_length);
void shaderc_compile_options_set_source_language(shaderc_compile_options_t options, shaderc_source_language language);
void shaderc_compile_options_set_generate_debug_info(shaderc_compile_options_t options);
void shaderc_compile_options_set_optimization_level(
    shaderc_compile_options_t options, shaderc_optimization_level level);
void shaderc_compile_options_set_forced_version_profile(
    shaderc_compile_options_t options, int version, shaderc_profile profile);
void shaderc_compile_options_set_include_callbacks(
    shaderc_compile_options_t options, shaderc_include_resolve_fn resolve,
    shaderc_include_result_release_fn release, void *user_data);
void shaderc_compile_options_set_suppress_warnings(shaderc_compile_options_t options);
void shaderc_compile_options_set_warnings_as_errors(shaderc_compile_options_t options);
void shaderc_compile_options_set_target_env(
    shaderc_compile_options_t options, shaderc_target_env target, uint32_t version);
void shaderc_compile_options_set_target_spirv(shaderc_compile_options_t options, shaderc_spirv_version version);
void shaderc_compile_options_set_limit(shaderc_compile_options_t options, shaderc_limit limit, int value);
void shaderc_compile_options_set_max_id_bound(shaderc_compile_options_t options, uint32_t bound);
void shaderc_compile_options_set_binding_base(
    shaderc_compile_options_t options, shaderc_uniform_kind kind, uint32_t base);
void shaderc_compile_options_set_binding_base_for_stage(
    shaderc_compile_options_t options, shaderc_shader_kind stage, shaderc_uniform_kind kind, uint32_t base);
void shaderc_compile_options_set_auto_bind_uniforms(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_auto_map_locations(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_auto_combined_image_sampler(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_vulkan_rules_relaxed(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_invert_y(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_nan_clamp(shaderc_compile_options_t options, bool on);

/* Blocks without a stated packing place their members as HLSL does. */
void shaderc_compile_options_set_hlsl_offsets(shaderc_compile_options_t options, bool on);

/* Optimising keeps the resources that nothing uses. */
void shaderc_compile_options_set_preserve_bindings(shaderc_compile_options_t options, bool on);

/* These have no effect on GLSL. */
void shaderc_compile_options_set_hlsl_io_mapping(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_hlsl_functionality1(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_hlsl_16bit_types(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_hlsl_register_set_and_binding(
    shaderc_compile_options_t options, const char *reg, const char *set, const char *binding);
void shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
    shaderc_compile_options_t options, shaderc_shader_kind stage, const char *reg, const char *set, const char *binding);

/* Compiling. The text need not end in NUL, and options may be NULL. The entry point is always `main`. Every call gives
 * a result, which must be released. */

shaderc_compiler_t shaderc_compiler_initialize(void);
void shaderc_compiler_release(shaderc_compiler_t compiler);

shaderc_compilation_result_t shaderc_compile_into_spv(
    const shaderc_compiler_t compiler, const char *text, size_t length, shaderc_shader_kind kind,
    const char *file_name, const char *entry_point, const shaderc_compile_options_t options);
shaderc_compilation_result_t shaderc_compile_into_spv_assembly(
    const shaderc_compiler_t compiler, const char *text, size_t length, shaderc_shader_kind kind,
    const char *file_name, const char *entry_point, const shaderc_compile_options_t options);
shaderc_compilation_result_t shaderc_compile_into_preprocessed_text(
    const shaderc_compiler_t compiler, const char *text, size_t length, shaderc_shader_kind kind,
    const char *file_name, const char *entry_point, const shaderc_compile_options_t options);
/* Assembles SPIR-V text. A mistake in it gives the status invalid_assembly. */
shaderc_compilation_result_t shaderc_assemble_into_spv(
    const shaderc_compiler_t compiler, const char *text, size_t length, const shaderc_compile_options_t options);

/* Results. The bytes are aligned for uint32_t and followed by NUL. They and the messages last until the release. */

void shaderc_result_release(shaderc_compilation_result_t result);
shaderc_compilation_status shaderc_result_get_compilation_status(const shaderc_compilation_result_t result);
const char *shaderc_result_get_bytes(const shaderc_compilation_result_t result);
size_t shaderc_result_get_length(const shaderc_compilation_result_t result);
const char *shaderc_result_get_error_message(const shaderc_compilation_result_t result);
size_t shaderc_result_get_num_warnings(const shaderc_compilation_result_t result);
size_t shaderc_result_get_num_errors(const shaderc_compilation_result_t result);

/* The newest version of SPIR-V, as its header word. */
void shaderc_get_spv_version(unsigned int *version, unsigned int *revision);
/* Reads a text such as "450core" or "310es". */
bool shaderc_parse_version_profile(const char *text, int *version, shaderc_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
