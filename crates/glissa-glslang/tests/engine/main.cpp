// Compiles as engines do, in several threads at once.

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/SPIRV/disassemble.h>

#include <cassert>
#include <sstream>
#include <thread>

using namespace glslang;

static const EShMessages vulkan = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);

static bool has(const std::string &text, const char *part) { return text.find(part) != std::string::npos; }

static std::string listing(const TIntermediate &stage, SpvOptions options = {}) {
  std::vector<unsigned> words;
  spv::SpvBuildLogger logger;
  GlslangToSpv(stage, words, &logger, &options);
  std::ostringstream text;
  spv::Disassemble(text, words);
  return logger.getAllMessages() + text.str();
}

struct Library : TShader::Includer {
  IncludeResult *includeSystem(const char *name, const char *, size_t) override {
    static const char text[] = "uniform Scene { vec3 tint; float gain; };";
    return new IncludeResult(name, text, sizeof text - 1, nullptr);
  }

  void releaseInclude(IncludeResult *result) override { delete result; }
};

// The strings and the includer are gone when it returns.
static void parse(TShader &shader, std::string body) {
  const char *parts[] = {"#version 450\n#extension GL_GOOGLE_include_directive : require\n", body.c_str()};
  shader.setStrings(parts, 2);
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
  std::unique_ptr<Library> library(new Library);
  shader.parse(GetDefaultResources(), 100, false, vulkan, *library);
}

static void program() {
  TShader vertex(EShLangVertex), fragment(EShLangFragment);
  fragment.setShiftUboBinding(5);
  fragment.setPreamble("#define ALPHA 1");
  parse(vertex, "void main() { gl_Position = vec4(1); }");
  parse(fragment, "#include \"scene\"\nout vec4 color; void main() { color = vec4(tint * gain, ALPHA); }");
  TProgram program;
  program.addShader(&fragment);
  program.addShader(&vertex);
  assert(program.link(vulkan) && program.mapIO() && program.buildReflection() && !program.getIntermediate(EShLangCompute));
  assert(program.getUniformBlockBinding(0) == 5 && program.getUniform(program.getUniformIndex("gain")).offset == 12);

  TIntermediate &stage = *program.getIntermediate(EShLangFragment);
  stage.setSourceFile("lit.frag");
  SpvOptions debug, release;
  debug.generateDebugInfo = release.stripDebugInfo = release.optimizeSize = true;
  release.disableOptimizer = false;
  assert(has(listing(stage, debug), "lit.frag") && has(listing(stage, debug), "Binding 5"));
  assert(has(listing(stage, release), "Binding 5") && !has(listing(stage, release), "color"));
}

// The second shader is wrong only for the parser.
static void preprocessing() {
  for (const char *value : {"ALPHA", "1.0zz"}) {
    TShader shader(EShLangFragment);
    std::string text = "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include <scene>\n", result;
    text += std::string("float a = ALPHA, b = ") + value + ";";
    const char *part = text.c_str();
    shader.setStrings(&part, 1);
    shader.setPreamble("#define ALPHA 7");
    Library library;
    assert(shader.preprocess(GetDefaultResources(), 100, ENoProfile, false, false, vulkan, &result, library));
    assert(has(result, "uniform Scene") && has(result, "float a = 7, b = "));
  }
}

static void mistakes() {
  TShader wrong(EShLangVertex), hlsl(EShLangVertex), headless(EShLangVertex);
  parse(wrong, "void main() { oops; }");
  assert(has(wrong.getInfoLog(), "ERROR: 1:1: 'oops'") && has(listing(*wrong.getIntermediate()), "ERROR"));
  hlsl.setEnvInput(EShSourceHlsl, EShLangVertex, EShClientVulkan, 100);
  parse(hlsl, "void main() {}");
  assert(has(hlsl.getInfoLog(), "not HLSL"));
  parse(headless, "");
  TProgram program;
  program.addShader(&headless);
  assert(!program.link(vulkan) && has(program.getInfoLog(), "main") && !program.mapIO() && !program.buildReflection());
}

int main() {
  assert(InitializeProcess() && GetVersion().major == GLSLANG_VERSION_MAJOR);
  TBuiltInResource limits = *GetDefaultResources();
  char text[] = "MaxDualSourceDrawBuffersEXT 7 whileLoops 0";
  DecodeResourceLimits(&limits, text);
  assert(limits.maxLights == 32 && limits.maxDualSourceDrawBuffersEXT == 7 && !limits.limits.whileLoops);

  std::thread threads[] = {std::thread(program), std::thread(program), std::thread(mistakes),
                           std::thread(preprocessing)};
  for (std::thread &thread : threads)
    thread.join();
}
