// Makes seeded sequences of calls to glslang's C and C++ interfaces, and prints the calls, the callbacks, the verdicts
// and the modules: sequences FIRST_SEED COUNT. Built for glslang's library and for ours, it must print the same.

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <cstring>
#include <list>
#include <memory>

#include "scenario.h"

// Makes a call, and prints it.
#define CALL(call) (std::puts(#call), call)

namespace {

bool verdict(const char *step, bool succeeded) {
  std::printf("%s %s\n", step, succeeded ? "succeeds" : "fails");
  return succeeded;
}

// What all shaders of one program share.
struct Plan {
  explicit Plan(Dice &dice) : isVulkan(!dice.oneIn(4)), debugLevel(dice.oneIn(2) ? dice.below(4) : 0) {
    messages = EShMsgSpvRules | (isVulkan ? EShMsgVulkanRules : EShMsgDefault);
    for (int bit : {EShMsgDebugInfo, EShMsgKeepUncalled, EShMsgRelaxedErrors, EShMsgSuppressWarnings})
      messages |= dice.oneIn(bit == EShMsgDebugInfo ? 2 : 6) ? bit : 0;
    statesPlaces = !dice.oneIn(3);
    // With non-semantic debug information or setDebugInfo, the order of ids under the relaxed rules is not glslang's.
    isRelaxed = isVulkan && debugLevel < 2 && dice.oneIn(5);
    // In a stage of several shaders, glslang loses the source text and four of the options.
    hasHelpers = debugLevel == 0 && !isRelaxed && dice.oneIn(4);
    if (!dice.oneIn(4))
      stages.push_back(EShLangVertex);
    if (stages.empty() || dice.oneIn(2))
      stages.push_back(EShLangFragment);
    std::printf("messages %x, debug level %u\n", messages, debugLevel);
  }

  // After an include, glslang puts the lines of a string without a name into the included file.
  Wishes wishes(Dice &dice, EShLanguage stage, bool isNamed) const {
    Wishes wishes;
    wishes.isVertex = stage == EShLangVertex;
    wishes.isNamed = isNamed;
    wishes.includes = (isNamed || debugLevel == 0) && !dice.oneIn(3);
    wishes.statesPlaces = statesPlaces;
    wishes.hasLooseUniform = isRelaxed;
    return wishes;
  }

  bool isVulkan, statesPlaces, isRelaxed, hasHelpers;
  // None, lines, non-semantic, and that with the source.
  unsigned debugLevel;
  int messages;
  std::vector<EShLanguage> stages;
};

struct Versions {
  int client, spirv;
};

Versions randomVersions(Dice &dice, const Plan &plan) {
  const Versions vulkan = dice.pick<Versions>({{glslang::EShTargetVulkan_1_0, glslang::EShTargetSpv_1_0},
                                               {glslang::EShTargetVulkan_1_1, glslang::EShTargetSpv_1_3},
                                               {glslang::EShTargetVulkan_1_2, glslang::EShTargetSpv_1_0},
                                               {glslang::EShTargetVulkan_1_3, glslang::EShTargetSpv_1_6}});
  return plan.isVulkan ? vulkan : Versions{glslang::EShTargetOpenGL_450, glslang::EShTargetSpv_1_0};
}

const char *randomPreamble(Dice &dice) {
  const char *preamble = dice.pick({"", "#define EXTRA 7.0\n", "#define EXTRA 9.0\n", "#define twice doubled\n"});
  std::printf("preamble %zu\n", std::strlen(preamble));
  return preamble;
}

namespace cpp {

struct Includer : glslang::TShader::Includer {
  explicit Includer(Dice &dice) : library(dice), failsWithNull(dice.oneIn(2)) {}

  IncludeResult *includeLocal(const char *name, const char *from, size_t depth) override {
    return result(library.find(true, name, from, depth));
  }

  IncludeResult *includeSystem(const char *name, const char *from, size_t depth) override {
    return result(library.find(false, name, from, depth));
  }

  void releaseInclude(IncludeResult *result) override {
    if (!result)
      return void(std::puts("release null"));
    library.release(result->headerName);
    delete static_cast<std::string *>(result->userData);
    delete result;
  }

  IncludeResult *result(const std::optional<Library::File> &file) {
    if (!file && failsWithNull)
      return nullptr;
    auto *text = new std::string(file ? file->text : "no such file");
    return new IncludeResult(file ? file->name : "", text->data(), text->size(), text);
  }

  Library library;
  bool failsWithNull;
};

// Any of these may come before parsing or after it.
void setRandomOption(Dice &dice, const Plan &plan, glslang::TShader &shader) {
  switch (dice.below(15)) {
  case 0: return CALL(shader.setEntryPoint("start"));
  case 1: return CALL((shader.setEntryPoint("begin"), shader.setSourceEntryPoint("main")));
  case 2: return CALL(shader.setInvertY(true));
  case 3: return CALL(shader.setInvertY(false));
  case 4: return CALL(shader.setAutoMapBindings(true));
  case 5: return CALL(shader.setShiftUboBinding(10));
  case 6: return CALL(shader.setShiftBinding(glslang::EResCombinedSampler, 20));
  case 7: return plan.hasHelpers ? void() : CALL(shader.setShiftBindingForSet(glslang::EResUbo, 30, 0));
  case 8: return plan.hasHelpers ? void() : CALL(shader.setResourceSetBinding({"2"}));
  case 9: return plan.hasHelpers ? void() : CALL(shader.setNanMinMaxClamp(true));
  case 10: return plan.hasHelpers ? void() : CALL(shader.setDiscardIsTerminate(true));
  case 11: return CALL(shader.setSourceFile("set.glsl"));
  case 12: return CALL(shader.addSourceText("// More.\n", 9));
  case 13: return CALL(shader.setOverrideVersion(460));
  default: return shader.setPreamble(randomPreamble(dice));
  }
}

void setRandomOptions(Dice &dice, const Plan &plan, glslang::TShader &shader, unsigned limit) {
  for (unsigned count = dice.below(limit); count > 0; count--)
    setRandomOption(dice, plan, shader);
}

void setEnvironment(Dice &dice, const Plan &plan, glslang::TShader &shader) {
  const auto client = plan.isVulkan ? glslang::EShClientVulkan : glslang::EShClientOpenGL;
  const Versions versions = randomVersions(dice, plan);
  const int dialect = dice.pick({100, 100, 450});
  if (plan.isRelaxed || !dice.oneIn(3))
    CALL(shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), client, dialect));
  if (!dice.oneIn(4))
    CALL(shader.setEnvClient(client, glslang::EShTargetClientVersion(versions.client)));
  if (!dice.oneIn(4))
    CALL(shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetLanguageVersion(versions.spirv)));
  if (plan.isRelaxed)
    CALL(shader.setEnvInputVulkanRulesRelaxed());
}

// Cuts the text at up to two places below its first line: between lines, or anywhere.
std::vector<std::string> cut(Dice &dice, std::string text) {
  std::vector<std::string> strings;
  for (unsigned count = dice.oneIn(2) ? dice.below(3) : 0; count > 0; count--) {
    const size_t end = text.find(dice.pick({"\n", ";"}), dice.below(text.size()));
    if (end == text.npos || end + 1 == text.size())
      break;
    strings.push_back(text.substr(0, end + 1));
    text.erase(0, end + 1);
  }
  strings.push_back(text);
  return strings;
}

bool parse(Dice &dice, const Plan &plan, glslang::TShader &shader) {
  const bool isNamed = dice.oneIn(2);
  Wishes wishes = plan.wishes(dice, shader.getStage(), isNamed);
  wishes.hasSeparateSampler = plan.isVulkan && !plan.isRelaxed && dice.oneIn(4);
  const std::string whole = randomShader(dice, wishes);
  // glslang describes a block's members as if they were in the string that first uses the block.
  const std::vector<std::string> strings = isNamed && plan.debugLevel > 1 ? std::vector{whole} : cut(dice, whole);
  std::vector<const char *> pointers;
  for (const std::string &string : strings) {
    std::printf("string {%s}\n", string.c_str());
    pointers.push_back(string.c_str());
  }
  const char *names[] = {"first.glsl", "second.glsl", "third.glsl"};
  shader.setStringsWithLengthsAndNames(pointers.data(), nullptr, isNamed ? names : nullptr, int(pointers.size()));
  setEnvironment(dice, plan, shader);
  if (!plan.statesPlaces || plan.isRelaxed)
    CALL((shader.setAutoMapLocations(true), shader.setAutoMapBindings(true)));
  // With setDebugInfo, glslang keeps the samplers that it is to remove, and puts a lexical block that follows an include
  // into the included file.
  const bool describesIncludes = wishes.includes && plan.debugLevel > 1;
  if (wishes.hasSeparateSampler && plan.debugLevel < 2 && dice.oneIn(2))
    CALL(shader.setTextureSamplerTransformMode(EShTexSampTransUpgradeTextureRemoveSampler));
  else if (!plan.isRelaxed && !describesIncludes && dice.oneIn(3))
    CALL(shader.setDebugInfo(true));
  setRandomOptions(dice, plan, shader, 5);

  Includer includer(dice);
  const auto messages = EShMessages(plan.messages);
  std::string text;
  if (dice.oneIn(5) &&
      !verdict("preprocess", shader.preprocess(GetDefaultResources(), 100, ENoProfile, false, false, messages, &text, includer)))
    return false;
  return verdict("parse", shader.parse(GetDefaultResources(), 100, false, messages, includer));
}

// A second shader of one stage.
bool parseHelper(Dice &dice, const Plan &plan, glslang::TShader &shader) {
  static const char *text = "#version 450\nfloat helper(float x) { return max(x, 1.0); }\n";
  shader.setStrings(&text, 1);
  setEnvironment(dice, plan, shader);
  setRandomOptions(dice, plan, shader, 3);
  return verdict("parse the helper", shader.parse(GetDefaultResources(), 100, false, EShMessages(plan.messages)));
}

void run(Dice &dice) {
  const Plan plan(dice);
  std::list<glslang::TShader> shaders;
  glslang::TProgram program;
  for (EShLanguage stage : plan.stages) {
    glslang::TShader &shader = shaders.emplace_back(stage);
    if (!parse(dice, plan, shader))
      return;
    setRandomOptions(dice, plan, shader, 3);
    program.addShader(&shader);
    if (plan.hasHelpers) {
      if (!parseHelper(dice, plan, shaders.emplace_back(stage)))
        return;
      program.addShader(&shaders.back());
    }
  }
  if (!verdict("link", program.link(EShMessages(plan.messages))))
    return;
  for (glslang::TShader &shader : shaders)
    setRandomOptions(dice, plan, shader, 3);
  if ((!plan.statesPlaces || plan.isRelaxed || dice.oneIn(2)) && !verdict("map", program.mapIO()))
    return;
  for (EShLanguage stage : plan.stages) {
    glslang::SpvOptions options;
    options.generateDebugInfo = plan.debugLevel > 0;
    options.emitNonSemanticShaderDebugInfo = plan.debugLevel > 1;
    options.emitNonSemanticShaderDebugSource = plan.debugLevel > 2;
    std::vector<unsigned> words;
    glslang::GlslangToSpv(*program.getIntermediate(stage), words, &options);
    printModule(words.data(), words.size());
  }
}

} // namespace cpp

namespace c {

struct Result : glsl_include_result_t {
  Library::File file;
};

template <bool isLocal> glsl_include_result_t *find(void *library, const char *name, const char *from, size_t depth) {
  const auto file = static_cast<Library *>(library)->find(isLocal, name, from, depth);
  if (!file)
    return nullptr;
  auto *result = new Result{{}, *file};
  static_cast<glsl_include_result_t &>(*result) = {result->file.name.c_str(), result->file.text.data(), file->text.size()};
  return result;
}

int release(void *library, glsl_include_result_t *result) {
  static_cast<Library *>(library)->release(result->header_name);
  delete static_cast<Result *>(result);
  return 0;
}

// Any of these may come before preprocessing, after it, or after parsing.
void setRandomOption(Dice &dice, glslang_shader_t *shader) {
  switch (dice.below(8)) {
  case 0: return CALL(glslang_shader_set_entry_point(shader, "start"));
  case 1: return CALL((glslang_shader_set_entry_point(shader, "begin"), glslang_shader_set_source_entry_point(shader, "main")));
  case 2: return CALL(glslang_shader_set_invert_y(shader, true));
  case 3: return CALL(glslang_shader_shift_binding(shader, GLSLANG_RESOURCE_TYPE_UBO, 10));
  case 4: return CALL(glslang_shader_set_options(shader, GLSLANG_SHADER_AUTO_MAP_BINDINGS));
  case 5: return CALL(glslang_shader_set_glsl_version(shader, 460));
  default: return glslang_shader_set_preamble(shader, randomPreamble(dice));
  }
}

void setRandomOptions(Dice &dice, glslang_shader_t *shader) {
  for (unsigned count = dice.below(3); count > 0; count--)
    setRandomOption(dice, shader);
}

// Gives null after a failure.
std::shared_ptr<glslang_shader_t> parse(Dice &dice, const Plan &plan, EShLanguage stage) {
  const std::string text = randomShader(dice, plan.wishes(dice, stage, false));
  std::printf("string {%s}\n", text.c_str());
  const Versions versions = randomVersions(dice, plan);
  Library library(dice);
  glslang_input_t input{};
  input.language = GLSLANG_SOURCE_GLSL;
  input.stage = glslang_stage_t(stage);
  input.client = plan.isVulkan ? GLSLANG_CLIENT_VULKAN : GLSLANG_CLIENT_OPENGL;
  input.client_version = glslang_target_client_version_t(versions.client);
  input.target_language = GLSLANG_TARGET_SPV;
  input.target_language_version = glslang_target_language_version_t(versions.spirv);
  input.code = text.c_str();
  input.default_version = dice.pick({100, 450});
  input.default_profile = GLSLANG_NO_PROFILE;
  input.messages = glslang_messages_t(dice.oneIn(3) ? plan.messages & ~(EShMsgSpvRules | EShMsgVulkanRules) : plan.messages);
  input.resource = glslang_default_resource();
  input.callbacks = {find<false>, find<true>, release};
  input.callbacks_ctx = &library;

  std::shared_ptr<glslang_shader_t> shader(glslang_shader_create(&input), glslang_shader_delete);
  if (!plan.statesPlaces || plan.isRelaxed)
    CALL(glslang_shader_set_options(shader.get(), GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS));
  if (plan.isRelaxed)
    CALL(glslang_shader_set_options(shader.get(), GLSLANG_SHADER_VULKAN_RULES_RELAXED));
  setRandomOptions(dice, shader.get());
  if (!verdict("preprocess", glslang_shader_preprocess(shader.get(), &input)))
    return nullptr;
  std::printf("preprocessed {%s}\n", glslang_shader_get_preprocessed_code(shader.get()));
  setRandomOptions(dice, shader.get());
  if (dice.oneIn(8)) {
    std::string changed = glslang_shader_get_preprocessed_code(shader.get());
    CALL(glslang_shader_set_preprocessed_code(shader.get(), changed.insert(changed.rfind('}'), "sum++; ").c_str()));
  }
  if (!verdict("parse", glslang_shader_parse(shader.get(), &input)))
    return nullptr;
  setRandomOptions(dice, shader.get());
  return shader;
}

void run(Dice &dice) {
  const Plan plan(dice);
  std::vector<std::shared_ptr<glslang_shader_t>> shaders;
  const std::shared_ptr<glslang_program_t> program(glslang_program_create(), glslang_program_delete);
  for (EShLanguage stage : plan.stages) {
    shaders.push_back(parse(dice, plan, stage));
    if (!shaders.back())
      return;
    glslang_program_add_shader(program.get(), shaders.back().get());
  }
  if (!verdict("link", glslang_program_link(program.get(), plan.messages)))
    return;
  if ((!plan.statesPlaces || plan.isRelaxed || dice.oneIn(2)) && !verdict("map", glslang_program_map_io(program.get())))
    return;
  for (EShLanguage language : plan.stages) {
    const auto stage = glslang_stage_t(language);
    if (dice.oneIn(3))
      CALL(glslang_program_set_source_file(program.get(), stage, "set.glsl"));
    if (dice.oneIn(3))
      CALL(glslang_program_add_source_text(program.get(), stage, "// More.\n", 9));
    glslang_spv_options_t options{};
    options.disable_optimizer = true;
    options.generate_debug_info = plan.debugLevel > 0;
    options.emit_nonsemantic_shader_debug_info = plan.debugLevel > 1;
    options.emit_nonsemantic_shader_debug_source = plan.debugLevel > 2;
    glslang_program_SPIRV_generate_with_options(program.get(), stage, &options);
    printModule(glslang_program_SPIRV_get_ptr(program.get()), glslang_program_SPIRV_get_size(program.get()));
  }
}

} // namespace c

} // namespace

int main(int count, char **words) {
  if (count != 3)
    return 2;
  glslang::InitializeProcess();
  const unsigned first = unsigned(std::stoul(words[1]));
  for (unsigned seed = first; seed < first + std::stoul(words[2]); seed++) {
    std::printf("seed %u\n", seed);
    Dice dice(seed);
    (seed % 2 == 0 ? cpp::run : c::run)(dice);
  }
  glslang::FinalizeProcess();
}
