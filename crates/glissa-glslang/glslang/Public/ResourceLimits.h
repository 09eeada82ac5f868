// The default limits, and .conf files. resource_limits_c.h says what each function does.
#ifndef GLISSA_GLSLANG_PUBLIC_RESOURCELIMITS_H
#define GLISSA_GLSLANG_PUBLIC_RESOURCELIMITS_H

#include <string>

#include "../Include/ResourceLimits.h"
#include "resource_limits_c.h"

static_assert(sizeof(TBuiltInResource) == sizeof(glslang_resource_t), "the two structures must have one layout");

inline TBuiltInResource *GetResources() { return reinterpret_cast<TBuiltInResource *>(glslang_resource()); }

inline const TBuiltInResource *GetDefaultResources() {
  return reinterpret_cast<const TBuiltInResource *>(glslang_default_resource());
}

inline std::string GetDefaultTBuiltInResourceString() { return glslang_default_resource_string(); }

inline void DecodeResourceLimits(TBuiltInResource *resources, char *text) {
  glslang_decode_resource_limits(reinterpret_cast<glslang_resource_t *>(resources), text);
}

#endif
