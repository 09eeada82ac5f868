/* Limits, for the C interface. */
#ifndef GLISSA_GLSLANG_PUBLIC_RESOURCE_LIMITS_C_H
#define GLISSA_GLSLANG_PUBLIC_RESOURCE_LIMITS_C_H

#include "../Include/glslang_c_interface.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One structure for the caller to fill. It starts as zeros. */
glslang_resource_t *glslang_resource(void);
const glslang_resource_t *glslang_default_resource(void);
/* The defaults as a .conf file. */
const char *glslang_default_resource_string(void);
/* Sets the limits that the text of a .conf file names. */
void glslang_decode_resource_limits(glslang_resource_t *resource, char *text);

#ifdef __cplusplus
}
#endif

#endif
