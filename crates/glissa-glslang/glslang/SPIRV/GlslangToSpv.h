// Makes the module of a stage. glslang_spv_options_t says what the options do.
#ifndef GLISSA_GLSLANG_SPIRV_GLSLANGTOSPV_H
#define GLISSA_GLSLANG_SPIRV_GLSLANGTOSPV_H

#include <cstdio>
#include <string>
#include <vector>

#include "../Public/ShaderLang.h"
#include "Logger.h"

namespace glslang {

struct SpvOptions {
  bool generateDebugInfo = false, stripDebugInfo = false;
  bool disableOptimizer = true, optimizeSize = false, optimizePerformance = false;
  bool disassemble = false, validate = false;
  bool emitNonSemanticShaderDebugInfo = false, emitNonSemanticShaderDebugSource = false;
  bool compileOnly = false, optimizerAllowExpandedIDBound = false;
  const char *compilerSignature = nullptr, *commandLineArguments = nullptr, *currentWorkingDirectory = nullptr;
};

static_assert(sizeof(SpvOptions) == sizeof(glslang_spv_options_t), "the two structures must have one layout");

inline void GetSpirvVersion(std::string &text) { text = "0x00010600, Revision 1"; }
// That of the glslang whose modules these are, so that caches of them stay good.
inline int GetSpirvGeneratorVersion() { return 11; }

// Appends the module to `words`. After a failure it appends nothing, and says why: without a logger, on stderr.
inline void GlslangToSpv(const TIntermediate &stage, std::vector<unsigned> &words, spv::SpvBuildLogger *logger,
                         SpvOptions *options = nullptr) {
  std::unique_ptr<glslang_program_t, void (*)(glslang_program_t *)> own(nullptr, glslang_program_delete);
  glslang_program_t *program = stage.program;
  if (!program) {
    own.reset(program = glslang_program_create());
    glslang_program_add_shader(program, stage.shader);
    if (!glslang_program_link(program, GLSLANG_MSG_KEEP_UNCALLED_BIT)) {
      const char *log = glslang_program_get_info_log(program);
      return logger ? logger->add(log) : void(std::fputs(log, stderr));
    }
  }
  glslang_program_SPIRV_generate_with_options(program, stage.stage, reinterpret_cast<glslang_spv_options_t *>(options));
  const unsigned *start = glslang_program_SPIRV_get_ptr(program);
  words.insert(words.end(), start, start + glslang_program_SPIRV_get_size(program));
  const char *messages = glslang_program_SPIRV_get_messages(program);
  if (messages && logger)
    logger->add(messages);
  else if (messages && !start)
    std::fputs(messages, stderr);
}

inline void GlslangToSpv(const TIntermediate &stage, std::vector<unsigned> &words, SpvOptions *options = nullptr) {
  GlslangToSpv(stage, words, nullptr, options);
}

inline bool OutputSpvBin(const std::vector<unsigned> &words, const char *path) {
  std::FILE *file = std::fopen(path, "wb");
  const bool isWritten = file && std::fwrite(words.data(), sizeof(unsigned), words.size(), file) == words.size();
  return file && std::fclose(file) == 0 && isWritten;
}

} // namespace glslang

#endif
