// Uses shaderc.hpp, and checks the corners in which the two libraries must agree. It prints a module.

#include <shaderc/shaderc.hpp>

#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// It has only standard includes, and counts the results that are out.
struct Includer : shaderc::CompileOptions::IncluderInterface {
  int &held;
  explicit Includer(int &count) : held(count) {}

  shaderc_include_result *GetInclude(const char *name, shaderc_include_type type, const char *, size_t depth) override {
    assert(size_t(held) + 1 >= depth);
    held++;
    const char *found = type == shaderc_include_type_relative ? "" : *name == 'a' ? "a" : "b";
    const char *text = *found == 'a' ? "#include \"b\"\n" : "const float scale = SCALE;\n";
    return new shaderc_include_result{found, std::strlen(found), text, std::strlen(text), nullptr};
  }

  void ReleaseInclude(shaderc_include_result *result) override {
    held--;
    delete result;
  }
};

int main() {
  const std::string text = "#version 450\n#include \"a\"\nvoid main() { gl_Position = vec4(scale); }";
  int held = 0;
  shaderc::Compiler compiler;
  shaderc::CompileOptions options;
  options.SetIncluder(std::unique_ptr<Includer>(new Includer(held)));
  options.AddMacroDefinition("SCALE", "2.0");
  auto compile = [&](const char *name) { return compiler.CompileGlslToSpv(text, shaderc_vertex_shader, name, options); };

  options.SetTargetSpirv(shaderc_spirv_version(0x10900));
  options.SetTargetEnvironment(shaderc_target_env_vulkan, 0x409000);
  assert(compile("a.vert").GetNumErrors() == 1);
  options.SetTargetSpirv(shaderc_spirv_version_1_0);
  assert(compile(nullptr).GetCompilationStatus() == shaderc_compilation_status_compilation_error);

  const shaderc::SpvCompilationResult result = compile("a.vert");
  assert(result.GetCompilationStatus() == shaderc_compilation_status_success && held == 0);
  std::fwrite(result.cbegin(), 4, size_t(result.cend() - result.cbegin()), stdout);

  // An external optimiser, in a host that ignores SIGCHLD and would die of SIGPIPE.
  std::signal(SIGCHLD, SIG_IGN);
  options.SetOptimizationLevel(shaderc_optimization_level_performance);
  assert(compile("a.vert").GetCompilationStatus() == shaderc_compilation_status_success);
  setenv("GLISSA_SPIRV_OPT", "true", 1);
  std::string large = "#version 450\nvoid main() {";
  for (int i = 0; i < 3000; i++)
    large += "gl_Position.x += 1.0;";
  compiler.CompileGlslToSpv(large + "}", shaderc_vertex_shader, "large.vert", options);
}
