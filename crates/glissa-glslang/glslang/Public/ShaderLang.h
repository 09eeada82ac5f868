// glslang's C++ interface as engines use it, over the C interface, whose header says what each step does.
//
// What is not here is not supported: the tree, mappers of one's own, HLSL, and the functions `Sh…`.
#ifndef GLISSA_GLSLANG_PUBLIC_SHADERLANG_H
#define GLISSA_GLSLANG_PUBLIC_SHADERLANG_H

#include "../build_info.h"
#include "Program.h"
#include "Shader.h"

namespace glslang {

using Version = glslang_version_t;

inline Version GetVersion() {
  Version version;
  glslang_get_version(&version);
  return version;
}

inline const char *GetEsslVersionString() { return "OpenGL ES GLSL 3.20 glissa"; }
inline const char *GetGlslVersionString() { return "4.60 glissa"; }
inline bool InitializeProcess() { return glslang_initialize_process() != 0; }
inline void FinalizeProcess() { glslang_finalize_process(); }

} // namespace glslang

#endif
