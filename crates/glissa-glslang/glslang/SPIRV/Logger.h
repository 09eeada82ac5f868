// Collects what GlslangToSpv has to say.
#ifndef GLISSA_GLSLANG_SPIRV_LOGGER_H
#define GLISSA_GLSLANG_SPIRV_LOGGER_H

#include <string>

namespace spv {

class SpvBuildLogger {
public:
  void warning(const std::string &text) { add("warning: " + text + "\n"); }
  void error(const std::string &text) { add("error: " + text + "\n"); }
  void add(const std::string &lines) { all += lines; }
  std::string getAllMessages() const { return all; }

private:
  std::string all;
};

} // namespace spv

#endif
