/* The functions of the library. They are for the C++ headers alone. */
#ifndef GLISSA_SPIRV_TOOLS_GLISSA_H
#define GLISSA_SPIRV_TOOLS_GLISSA_H

#include "libspirv.h"

/* A function gives a result only if it succeeds, and at most one. If it fails, its last message is an error. */
typedef struct {
  void *context;
  void (*result)(void *context, const void *start, size_t bytes);
  void (*message)(void *context, spv_message_level_t level, const spv_position_t *position, const char *text);
} glissa_spv_sink_t;

typedef enum {
  GLISSA_RELAX_LOGICAL_POINTER, GLISSA_RELAX_BLOCK_LAYOUT, GLISSA_UNIFORM_BUFFER_STANDARD_LAYOUT,
  GLISSA_SCALAR_BLOCK_LAYOUT, GLISSA_WORKGROUP_SCALAR_BLOCK_LAYOUT, GLISSA_SKIP_BLOCK_LAYOUT, GLISSA_RELAX_STRUCT_STORE,
  GLISSA_ALLOW_LOCAL_SIZE_ID, GLISSA_ALLOW_OFFSET_TEXTURE_OPERAND, GLISSA_ALLOW_BITWISE_OF_ANY_WIDTH,
  GLISSA_BEFORE_HLSL_LEGALIZATION, GLISSA_RELAXATION_COUNT,
} glissa_spv_relaxation_t;

enum { GLISSA_LIMIT_COUNT = spv_validator_limit_max_id_bound + 1 };

typedef struct {
  bool relaxes[GLISSA_RELAXATION_COUNT];
  bool has_limit[GLISSA_LIMIT_COUNT];
  uint32_t limits[GLISSA_LIMIT_COUNT];
} glissa_spv_validator_options_t;

typedef struct {
  uint32_t max_id_bound;
  bool run_validator, preserve_bindings, preserve_interface, preserve_spec_constants;
} glissa_spv_optimizer_options_t;

#ifdef __cplusplus
extern "C" {
#endif

bool glissa_spv_assemble(const char *text, size_t length, const char *environment, uint32_t options,
                         const glissa_spv_sink_t *sink);
bool glissa_spv_disassemble(const uint32_t *words, size_t count, uint32_t options, const glissa_spv_sink_t *sink);
bool glissa_spv_validate(const uint32_t *words, size_t count, const char *environment,
                         const glissa_spv_validator_options_t *options, const glissa_spv_sink_t *sink);
/* Passes are named by the flags of spirv-opt. */
bool glissa_spv_check_pass(const char *flag, const glissa_spv_sink_t *sink);
bool glissa_spv_optimize(const uint32_t *words, size_t count, const char *const *flags, size_t flag_count,
                         const glissa_spv_optimizer_options_t *options, const glissa_spv_sink_t *sink);

#ifdef __cplusplus
}
#endif

#endif
