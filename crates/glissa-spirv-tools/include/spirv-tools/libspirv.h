/* The enumerations of SPIRV-Tools, with their names and numbers. Its C functions are absent, but for those here. */
#ifndef GLISSA_SPIRV_TOOLS_LIBSPIRV_H
#define GLISSA_SPIRV_TOOLS_LIBSPIRV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum spv_message_level_t {
  SPV_MSG_FATAL, SPV_MSG_INTERNAL_ERROR, SPV_MSG_ERROR, SPV_MSG_WARNING, SPV_MSG_INFO, SPV_MSG_DEBUG,
} spv_message_level_t;

/* All three count from 0. The index is in bytes of a text, or in words of a module. */
typedef struct spv_position_t {
  size_t line, column, index;
} spv_position_t;

typedef enum spv_text_to_binary_options_t {
  SPV_TEXT_TO_BINARY_OPTION_NONE = 1, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS = 2,
} spv_text_to_binary_options_t;

/* PRINT sends the text to standard output. Each of the others has a flag of glissa-dis, which its --help explains. */
typedef enum spv_binary_to_text_options_t {
  SPV_BINARY_TO_TEXT_OPTION_NONE = 1, SPV_BINARY_TO_TEXT_OPTION_PRINT = 2, SPV_BINARY_TO_TEXT_OPTION_COLOR = 4,
  SPV_BINARY_TO_TEXT_OPTION_INDENT = 8, SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET = 0x10,
  SPV_BINARY_TO_TEXT_OPTION_NO_HEADER = 0x20, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES = 0x40,
  SPV_BINARY_TO_TEXT_OPTION_COMMENT = 0x80, SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT = 0x100,
  SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS = 0x200, SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES = 0x400,
} spv_binary_to_text_options_t;

/* There are none for OpenCL. */
typedef enum {
  SPV_ENV_UNIVERSAL_1_0 = 0, SPV_ENV_UNIVERSAL_1_1 = 2, SPV_ENV_UNIVERSAL_1_2 = 10, SPV_ENV_UNIVERSAL_1_3 = 17,
  SPV_ENV_UNIVERSAL_1_4 = 20, SPV_ENV_UNIVERSAL_1_5 = 22, SPV_ENV_UNIVERSAL_1_6 = 24,
  SPV_ENV_VULKAN_1_0 = 1, SPV_ENV_VULKAN_1_1 = 18, SPV_ENV_VULKAN_1_1_SPIRV_1_4 = 21, SPV_ENV_VULKAN_1_2 = 23,
  SPV_ENV_VULKAN_1_3 = 25, SPV_ENV_VULKAN_1_4 = 26,
  SPV_ENV_OPENGL_4_0 = 5, SPV_ENV_OPENGL_4_1 = 6, SPV_ENV_OPENGL_4_2 = 7, SPV_ENV_OPENGL_4_3 = 8, SPV_ENV_OPENGL_4_5 = 9,
  SPV_ENV_MAX = 27,
} spv_target_env;

typedef enum {
  spv_validator_limit_max_struct_members, spv_validator_limit_max_struct_depth, spv_validator_limit_max_local_variables,
  spv_validator_limit_max_global_variables, spv_validator_limit_max_switch_branches,
  spv_validator_limit_max_function_args, spv_validator_limit_max_control_flow_nesting_depth,
  spv_validator_limit_max_access_chain_indexes, spv_validator_limit_max_id_bound,
} spv_validator_limit;

/* The name that --target-env has for an environment. It is empty for a number that is none. */
static inline const char *glissa_spv_environment_name(spv_target_env environment) {
  static const char *const names[SPV_ENV_MAX + 1] = {
      "spv1.0", "vulkan1.0", "spv1.1", "", "", "opengl4.0", "opengl4.1", "opengl4.2", "opengl4.3", "opengl4.5", "spv1.2",
      "", "", "", "", "", "", "spv1.3", "vulkan1.1", "", "spv1.4", "vulkan1.1spv1.4", "spv1.5", "vulkan1.2", "spv1.6",
      "vulkan1.3", "vulkan1.4", ""};
  return names[(unsigned)environment < SPV_ENV_MAX ? environment : SPV_ENV_MAX];
}

static inline bool spvParseTargetEnv(const char *name, spv_target_env *environment) {
  for (int number = 0; name && *name && number < SPV_ENV_MAX; number++) {
    if (strcmp(name, glissa_spv_environment_name((spv_target_env)number)) != 0)
      continue;
    if (environment)
      *environment = (spv_target_env)number;
    return true;
  }
  return false;
}

#endif
