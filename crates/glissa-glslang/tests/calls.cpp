// The right answers to calls that the reference cannot judge, or that must hold where it is not installed.

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <cassert>
#include <cstring>

namespace {

using Words = std::vector<unsigned>;

const auto VULKAN = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
const char *const POSITION = "#version 450\nvoid main() { gl_Position = vec4(1); }\n";

bool hasText(const Words &words, const char *text) {
  return std::string(reinterpret_cast<const char *>(words.data()), words.size() * 4).find(text) != std::string::npos;
}

bool hasWord(const Words &words, unsigned word) { return std::count(words.begin(), words.end(), word) > 0; }

Words generate(glslang::TProgram &program, EShLanguage stage, glslang::SpvOptions options = {}) {
  Words words;
  glslang::GlslangToSpv(*program.getIntermediate(stage), words, &options);
  return words;
}

Words compile(glslang::TShader &shader, EShMessages messages = VULKAN, glslang::SpvOptions options = {}) {
  glslang::TProgram program;
  program.addShader(&shader);
  assert(shader.parse(GetDefaultResources(), 100, false, messages) && program.link(messages));
  return generate(program, shader.getStage(), options);
}

// Gives another number each time, and notes each call.
struct Counter : glslang::TShader::Includer {
  IncludeResult *includeLocal(const char *name, const char *, size_t) override {
    calls += std::string("+") + name;
    text = name == std::string("outer") ? "#include \"inner\"\n" : "o += " + std::to_string(++count) + ";\n";
    return new IncludeResult(name, text.data(), text.size(), nullptr);
  }

  void releaseInclude(IncludeResult *result) override {
    calls += "-" + result->headerName;
    delete result;
  }

  std::string calls, text;
  int count = 7000;
};

void everyIncludeIsAskedForAndReleasedAtItsEnd() {
  const char *text = "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                     "layout(location = 0) out int o;\nvoid main() {\n#include \"outer\"\n#include \"outer\"\n}\n";
  glslang::TShader vertex(EShLangVertex), fragment(EShLangFragment);
  vertex.setStrings(&POSITION, 1);
  fragment.setStrings(&text, 1);
  Counter counter;
  assert(vertex.parse(GetDefaultResources(), 100, false, VULKAN));
  assert(fragment.parse(GetDefaultResources(), 100, false, VULKAN, counter));
  glslang::TProgram program;
  program.addShader(&vertex);
  program.addShader(&fragment);
  assert(program.link(VULKAN));
  assert(counter.calls == "+outer+inner-inner-outer+outer+inner-inner-outer");
  const Words words = generate(program, EShLangFragment);
  assert(hasWord(words, 7001) && hasWord(words, 7002));
}

void parsingCompilesWhatWasPreprocessed() {
  std::FILE *header = std::fopen("vanishing.glsl", "w");
  std::fputs("const int FROM_FILE = 7001;\n", header);
  std::fclose(header);
  glslang_input_t input{};
  input.language = GLSLANG_SOURCE_GLSL;
  input.messages = glslang_messages_t(VULKAN);
  input.resource = glslang_default_resource();
  input.code = "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"vanishing.glsl\"\n"
               "layout(location = 0) out ivec2 o;\nvoid main() { o = ivec2(FROM_FILE, FROM_PREAMBLE); }\n";
  glslang_shader_t *shaders[] = {glslang_shader_create(&input), glslang_shader_create(&input)};
  for (glslang_shader_t *shader : shaders) {
    glslang_shader_set_preamble(shader, "#define FROM_PREAMBLE 7002\n");
    assert(glslang_shader_preprocess(shader, &input));
  }
  std::remove("vanishing.glsl");
  glslang_shader_set_preamble(shaders[1], "#define FROM_PREAMBLE 7003\n");
  for (glslang_shader_t *shader : shaders) {
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    assert(glslang_shader_parse(shader, &input) && glslang_program_link(program, VULKAN));
    glslang_program_SPIRV_generate(program, GLSLANG_STAGE_VERTEX);
    const unsigned *start = glslang_program_SPIRV_get_ptr(program);
    const Words words(start, start + glslang_program_SPIRV_get_size(program));
    assert(hasWord(words, 7001) && hasWord(words, 7002) && !hasWord(words, 7003));
    glslang_program_delete(program);
    glslang_shader_delete(shader);
  }
}

void aShaderWithoutATargetGivesAModule() {
  const char *texts[] = {
      "precision mediump float; uniform sampler2D image; uniform vec2 delta; varying vec2 uv;\n"
      "void main() { gl_FragColor = texture2D(image, uv + delta); }\n",
      "#version 450\nuniform vec2 delta; out vec2 color;\nvoid main() { color = delta; }\n",
  };
  for (const char *text : texts) {
    glslang::TShader shader(EShLangFragment);
    shader.setStrings(&text, 1);
    const Words words = compile(shader, EShMsgDefault);
    assert(words.size() > 5 && words[1] == glslang::EShTargetSpv_1_0);
    assert(hasText(words, "delta") && !hasText(words, "gl_DefaultUniformBlock"));
  }
}

void debugInformationImportsTheOldestVersionThatWillDo() {
  const char *narrow = "#version 450\n#extension GL_EXT_bfloat16 : require\nvoid main() { bfloat16_t b; b = b; }\n";
  glslang::SpvOptions options;
  options.emitNonSemanticShaderDebugInfo = true;
  const auto imports = [&](const char *text, const char *name) {
    glslang::TShader shader(EShLangVertex);
    shader.setStrings(&text, 1);
    return hasText(compile(shader, VULKAN, options), name);
  };
  assert(imports(POSITION, "DebugInfo.100"));
  assert(imports(narrow, "DebugInfo.101"));
  options.compilerSignature = options.commandLineArguments = options.currentWorkingDirectory = "given";
  assert(imports(narrow, "DebugInfo.102"));
}

void namesMayBeSetAfterLinking() {
  glslang::TShader shader(EShLangVertex);
  shader.setStrings(&POSITION, 1);
  shader.setEntryPoint("early");
  glslang::TProgram program;
  program.addShader(&shader);
  assert(shader.parse(GetDefaultResources(), 100, false, VULKAN) && program.link(VULKAN));
  assert(!hasText(generate(program, EShLangVertex), "early"));
  shader.setSourceFile("late.glsl");
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  assert(hasText(generate(program, EShLangVertex, options), "late.glsl"));
}

void eachStringCountsItsOwnLines() {
  const char *strings[] = {"#version 450\n\n\n", "layout(location = 0) out int o;\n",
                           "\nvoid main() { o = 7000 + __LINE__ * 10 + __FILE__; }\n"};
  glslang::TShader shader(EShLangVertex);
  shader.setStrings(strings, 3);
  assert(hasWord(compile(shader), 7022));
}

void optionsAndVersionsBelongToOneShader() {
  const char *geometryText = "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\n"
                             "void main() { gl_Position = vec4(2); EmitVertex(); }\n";
  glslang::TShader vertex(EShLangVertex), geometry(EShLangGeometry);
  vertex.setStrings(&POSITION, 1);
  vertex.setInvertY(true);
  geometry.setStrings(&geometryText, 1);
  geometry.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  geometry.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  const Words vertexAlone = compile(vertex), geometryAlone = compile(geometry);
  glslang::TProgram program;
  program.addShader(&vertex);
  program.addShader(&geometry);
  assert(program.link(VULKAN));
  assert(generate(program, EShLangVertex) == vertexAlone && generate(program, EShLangGeometry) == geometryAlone);
}

void forwardCompatibilityRefusesWhatIsDeprecated() {
  const char *text = "#version 130\nattribute vec4 place;\nvoid main() { gl_Position = place; }\n";
  for (bool isForwardCompatible : {false, true}) {
    glslang::TShader shader(EShLangVertex);
    shader.setStrings(&text, 1);
    assert(shader.parse(GetDefaultResources(), 100, isForwardCompatible, EShMsgDefault) != isForwardCompatible);
  }
}

} // namespace

int main() {
  everyIncludeIsAskedForAndReleasedAtItsEnd();
  parsingCompilesWhatWasPreprocessed();
  aShaderWithoutATargetGivesAModule();
  debugInformationImportsTheOldestVersionThatWillDo();
  namesMayBeSetAfterLinking();
  eachStringCountsItsOwnLines();
  optionsAndVersionsBelongToOneShader();
  forwardCompatibilityRefusesWhatIsDeprecated();
}
