/* The release of glslang that glissa stands in for. */
#ifndef GLISSA_GLSLANG_BUILD_INFO_H
#define GLISSA_GLSLANG_BUILD_INFO_H

#define GLSLANG_VERSION_MAJOR 16
#define GLSLANG_VERSION_MINOR 6
#define GLSLANG_VERSION_PATCH 0
#define GLSLANG_VERSION_FLAVOR ""

/* Positive if this release is later than the one given, and negative if it is earlier. */
#define GLISSA_GLSLANG_ORDER(a, b, c) \
  ((GLSLANG_VERSION_MAJOR - (a)) * 1000000 + (GLSLANG_VERSION_MINOR - (b)) * 1000 + GLSLANG_VERSION_PATCH - (c))
#define GLSLANG_VERSION_GREATER_THAN(a, b, c) (GLISSA_GLSLANG_ORDER(a, b, c) > 0)
#define GLSLANG_VERSION_GREATER_OR_EQUAL_TO(a, b, c) (GLISSA_GLSLANG_ORDER(a, b, c) >= 0)
#define GLSLANG_VERSION_LESS_THAN(a, b, c) (GLISSA_GLSLANG_ORDER(a, b, c) < 0)
#define GLSLANG_VERSION_LESS_OR_EQUAL_TO(a, b, c) (GLISSA_GLSLANG_ORDER(a, b, c) <= 0)

#endif
