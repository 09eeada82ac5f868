/* How a compile can end. */
#ifndef GLISSA_SHADERC_STATUS_H
#define GLISSA_SHADERC_STATUS_H

typedef enum {
  shaderc_compilation_status_success,
  shaderc_compilation_status_invalid_stage,
  shaderc_compilation_status_compilation_error,
  shaderc_compilation_status_internal_error,
  shaderc_compilation_status_null_result_object,
  shaderc_compilation_status_invalid_assembly,
  shaderc_compilation_status_validation_error,
  shaderc_compilation_status_transformation_error,
  shaderc_compilation_status_configuration_error,
} shaderc_compilation_status;

#endif
