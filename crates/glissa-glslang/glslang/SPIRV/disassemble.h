// glslang's listing of a module.
#ifndef GLISSA_GLSLANG_SPIRV_DISASSEMBLE_H
#define GLISSA_GLSLANG_SPIRV_DISASSEMBLE_H

#include <iostream>
#include <string>
#include <vector>

#include "../Include/glissa.h"

namespace spv {

inline void Disassemble(std::ostream &out, const std::vector<unsigned> &words) {
  std::string listing;
  auto keep = [](void *into, const char *text) { *static_cast<std::string *>(into) = text; };
  glissa_list_module(words.data(), words.size(), keep, &listing);
  out << listing;
}

} // namespace spv

#endif
