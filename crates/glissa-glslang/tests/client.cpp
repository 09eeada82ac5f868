// Takes the common flags of glslang's command line, and does that through the C or the C++ interface:
//   client c|c++|unlinked FLAG... FILE...
// It prints the verdict, the reflection and the words of each module. It builds against glslang's headers and ours.

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <sstream>

namespace {

using Words = std::vector<unsigned>;

struct Job {
  std::set<std::string> switches;
  std::vector<std::string> names, texts;
  std::vector<EShLanguage> stages;
  std::string preamble, entry, folder;
  int client = 0, version = 0, spirv = 0;
  std::map<int, unsigned> shifts;

  bool has(const char *flag) const { return switches.count(flag) != 0; }

  int messages() const {
    return (client != 0) * EShMsgSpvRules | (client == 1) * EShMsgVulkanRules | has("--ku") * EShMsgKeepUncalled;
  }
};

bool read(const std::string &path, std::string &text) {
  std::ifstream file(path, std::ios::binary);
  text.assign(std::istreambuf_iterator<char>(file), {});
  return file.is_open();
}

// Gives false for a flag that it does not know.
bool parseFlags(const std::vector<std::string> &words, Job &job) {
  const std::vector<std::string> suffixes = {"vert", "tesc",  "tese",  "geom",  "frag",  "comp", "rgen",
                                             "rint", "rahit", "rchit", "rmiss", "rcall", "task", "mesh"};
  const std::set<std::string> plain = {"--aml", "--amb", "-R", "-l", "--iy", "--ku"};
  const std::map<std::string, int> shifts = {{"--ssb", 0}, {"--stb", 1}, {"--sib", 2}, {"--sub", 3}, {"--sbb", 4}};
  const int spirvOfVulkan[] = {0, 3, 5, 6, 6};
  int spirv = -1;
  for (size_t i = 0; i < words.size(); i++) {
    const std::string &word = words[i], &next = words[std::min(i + 1, words.size() - 1)];
    const auto suffix = std::find(suffixes.begin(), suffixes.end(), word.substr(word.rfind('.') + 1));
    if (word == "-V" || word == "-G") {
      job.client = word == "-V" ? 1 : 2;
    } else if (word == "--target-env" && next.compare(0, 8, "vulkan1.") == 0) {
      job.client = 1;
      job.version = words[++i].back() - '0';
    } else if (word == "--target-env" && next.compare(0, 7, "spirv1.") == 0) {
      spirv = words[++i].back() - '0';
    } else if (word == "-e") {
      job.entry = words[++i];
    } else if (word.compare(0, 2, "-D") == 0 && word.size() > 2) {
      std::string definition = word.substr(2) + "=";
      definition[definition.find('=')] = ' ';
      job.preamble += "#define " + definition.substr(0, definition.find_last_not_of('=') + 1) + "\n";
    } else if (shifts.count(word) && std::isdigit(next[0])) {
      job.shifts[shifts.at(word)] = unsigned(std::stoi(words[++i]));
    } else if (plain.count(word)) {
      job.switches.insert(word);
    } else if (word[0] != '-' && suffix != suffixes.end()) {
      job.names.push_back(word);
      job.stages.push_back(EShLanguage(suffix - suffixes.begin()));
      job.texts.emplace_back();
      job.folder = word.substr(0, word.rfind('/') + 1);
      if (!read(word, job.texts.back()))
        return false;
    } else {
      return false;
    }
  }
  job.spirv = job.client ? 0x10000 | (spirv < 0 ? spirvOfVulkan[job.version] : spirv) << 8 : 0;
  job.version = job.client == 1 ? 1 << 22 | job.version << 12 : job.client == 2 ? 450 : 0;
  return !job.names.empty();
}

// The third word names the generator.
void print(Words words) {
  std::printf("module:");
  for (size_t i = 0; i < words.size(); i++)
    std::printf(" %x", i == 2 ? 0 : words[i]);
  std::printf("\n");
}

struct Includer : glslang::TShader::Includer {
  std::string folder;

  IncludeResult *includeSystem(const char *name, const char *, size_t) override {
    auto text = std::make_unique<std::string>();
    if (!read(folder + name, *text))
      return nullptr;
    std::string *kept = text.release();
    return new IncludeResult(folder + name, kept->data(), kept->size(), kept);
  }

  void releaseInclude(IncludeResult *result) override {
    if (result)
      delete static_cast<std::string *>(result->userData);
    delete result;
  }
};

struct Included : glsl_include_result_t {
  std::string name, text;
};

glsl_include_result_t *include(void *job, const char *name, const char *, size_t) {
  auto found = std::make_unique<Included>();
  found->name = static_cast<Job *>(job)->folder + name;
  if (!read(found->name, found->text))
    found->name.clear();
  static_cast<glsl_include_result_t &>(*found) = {found->name.c_str(), found->text.data(), found->text.size()};
  return found.release();
}

int release(void *, glsl_include_result_t *result) {
  delete static_cast<Included *>(result);
  return 0;
}

bool throughC(Job &job) {
  std::vector<std::shared_ptr<glslang_shader_t>> shaders;
  std::shared_ptr<glslang_program_t> program(glslang_program_create(), glslang_program_delete);
  for (size_t i = 0; i < job.names.size(); i++) {
    const glslang_input_t input = {GLSLANG_SOURCE_GLSL, glslang_stage_t(job.stages[i]), glslang_client_t(job.client),
                                   glslang_target_client_version_t(job.version), glslang_target_language_t(job.spirv != 0),
                                   glslang_target_language_version_t(job.spirv), job.texts[i].c_str(), 100,
                                   GLSLANG_NO_PROFILE, 0, 0, glslang_messages_t(job.messages()),
                                   glslang_default_resource(), {include, include, release}, &job};
    glslang_shader_t *shader = glslang_shader_create(&input);
    shaders.emplace_back(shader, glslang_shader_delete);
    glslang_shader_set_preamble(shader, job.preamble.c_str());
    glslang_shader_set_options(shader, job.has("--amb") | job.has("--aml") << 1 | job.has("-R") << 2);
    glslang_shader_set_invert_y(shader, job.has("--iy"));
    if (!job.entry.empty()) {
      glslang_shader_set_entry_point(shader, job.entry.c_str());
      glslang_shader_set_source_entry_point(shader, "main");
    }
    for (auto shift : job.shifts)
      glslang_shader_shift_binding(shader, glslang_resource_type_t(shift.first), shift.second);
    if (!glslang_shader_preprocess(shader, &input))
      return false;
    if (!glslang_shader_parse(shader, &input))
      return false;
    glslang_program_add_shader(program.get(), shader);
  }
  if (!glslang_program_link(program.get(), job.messages()) || !glslang_program_map_io(program.get()))
    return false;
  for (EShLanguage stage : job.spirv ? std::set<EShLanguage>(job.stages.begin(), job.stages.end()) : std::set<EShLanguage>()) {
    glslang_spv_options_t options{};
    options.disable_optimizer = true;
    glslang_program_SPIRV_generate_with_options(program.get(), glslang_stage_t(stage), &options);
    Words words(glslang_program_SPIRV_get_size(program.get()));
    glslang_program_SPIRV_get(program.get(), words.data());
    print(words);
  }
  return true;
}

void printReflection(glslang::TProgram &program) {
  program.buildReflection();
  program.dumpReflection();
  for (int i = -1; i < program.getNumUniformVariables(); i++) {
    const glslang::TObjectReflection &it = program.getUniform(i);
    std::printf("%s %d %x %d %d %d %u %d\n", it.name.c_str(), it.offset, it.glDefineType, it.size, it.index,
                it.getBinding(), unsigned(it.stages), program.getReflectionIndex(it.name.c_str()));
  }
  std::printf("%d %d %d %d\n", program.getNumUniformBlocks(), program.getNumPipeInputs(), program.getNumPipeOutputs(),
              program.getNumAtomicCounters());
}

bool throughCpp(const Job &job, bool links) {
  std::vector<std::unique_ptr<glslang::TShader>> shaders;
  glslang::TProgram program;
  for (size_t i = 0; i < job.names.size(); i++) {
    shaders.push_back(std::make_unique<glslang::TShader>(job.stages[i]));
    glslang::TShader &shader = *shaders.back();
    const char *text = job.texts[i].data(), *name = job.names[i].c_str();
    const int length = int(job.texts[i].size());
    shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
    shader.setPreamble(job.preamble.c_str());
    shader.setAutoMapBindings(job.has("--amb"));
    shader.setAutoMapLocations(job.has("--aml"));
    shader.setInvertY(job.has("--iy"));
    if (job.has("-R"))
      shader.setEnvInputVulkanRulesRelaxed();
    if (!job.entry.empty()) {
      shader.setEntryPoint(job.entry.c_str());
      shader.setSourceEntryPoint("main");
    }
    for (auto shift : job.shifts)
      shader.setShiftBinding(glslang::TResourceType(shift.first), shift.second);
    if (job.client) {
      shader.setEnvInput(glslang::EShSourceGlsl, job.stages[i], glslang::EShClient(job.client), 100);
      shader.setEnvClient(glslang::EShClient(job.client), glslang::EShTargetClientVersion(job.version));
      shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetLanguageVersion(job.spirv));
    }
    Includer includer;
    includer.folder = job.folder;
    if (!shader.parse(GetDefaultResources(), 100, false, EShMessages(job.messages()), includer))
      return false;
    program.addShader(&shader);
  }
  if (links && !(program.link(EShMessages(job.messages())) && program.mapIO()))
    return false;
  if (links)
    printReflection(program);
  for (int stage = 0; job.spirv && stage < EShLangCount; stage++) {
    const bool isFirst = stage == job.stages[0];
    if (auto *it = links ? program.getIntermediate(EShLanguage(stage)) : isFirst ? shaders[0]->getIntermediate() : nullptr) {
      Words words;
      glslang::GlslangToSpv(*it, words);
      print(words);
    }
  }
  return true;
}

} // namespace

int main(int count, char **words) {
  Job job;
  if (count < 3 || !parseFlags({words + 2, words + count}, job))
    return 2;
  glslang::InitializeProcess();
  const std::string mode = words[1];
  std::puts((mode == "c" ? throughC(job) : throughCpp(job, mode == "c++")) ? "accepted" : "refused");
  glslang::FinalizeProcess();
}
