/* What a module can be for. */
#ifndef GLISSA_SHADERC_ENV_H
#define GLISSA_SHADERC_ENV_H

#include <stdint.h>

/* The last two are refused. */
typedef enum {
  shaderc_target_env_vulkan,
  shaderc_target_env_opengl,
  shaderc_target_env_opengl_compat,
  shaderc_target_env_webgpu,
  shaderc_target_env_default = shaderc_target_env_vulkan,
} shaderc_target_env;

/* A version of Vulkan that is not here counts as 1.0. */
typedef enum {
  shaderc_env_version_vulkan_1_0 = 0x400000,
  shaderc_env_version_vulkan_1_1 = 0x401000,
  shaderc_env_version_vulkan_1_2 = 0x402000,
  shaderc_env_version_vulkan_1_3 = 0x403000,
  shaderc_env_version_vulkan_1_4 = 0x404000,
  shaderc_env_version_opengl_4_5 = 450,
  shaderc_env_version_webgpu, /* For shaderc_target_env_webgpu, which is refused. */
} shaderc_env_version;

typedef enum {
  shaderc_spirv_version_1_0 = 0x010000,
  shaderc_spirv_version_1_1 = 0x010100,
  shaderc_spirv_version_1_2 = 0x010200,
  shaderc_spirv_version_1_3 = 0x010300,
  shaderc_spirv_version_1_4 = 0x010400,
  shaderc_spirv_version_1_5 = 0x010500,
  shaderc_spirv_version_1_6 = 0x010600,
} shaderc_spirv_version;

#endif
