// What the seeded tests of both libraries share: dice, shaders, and includers that have state.
#ifndef GLISSA_TESTS_SCENARIO_H
#define GLISSA_TESTS_SCENARIO_H

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

class Dice {
public:
  explicit Dice(unsigned seed) : engine(seed) {}
  unsigned below(size_t limit) { return unsigned(engine() % limit); }
  bool oneIn(unsigned count) { return below(count) == 0; }
  template <class T> T pick(std::initializer_list<T> all) { return all.begin()[below(all.size())]; }

private:
  std::mt19937 engine;
};

// Three folders have a "config.glsl", so a wrong folder gives another constant.
inline const std::map<std::string, std::string> FILES = {
    {"config.glsl", "#undef GAIN\n#define GAIN 2.0\n"},
    {"fog/config.glsl", "#undef GAIN\n#define GAIN 3.0\n"},
    {"sky/config.glsl", "#undef GAIN\n#define GAIN 5.0"},
    {"fog/apply.glsl", "#include \"config.glsl\"\nsum += GAIN;\n"},
    {"sky/apply.glsl", "#include \"config.glsl\"\nsum *= GAIN;\n#include <fog/apply.glsl>\n#include \"config.glsl\"\n"},
    {"empty.glsl", ""},
};

// An engine's includer. It prints each call.
class Library {
public:
  enum Kind { BesideIncluder, FolderStack, OnlyOnce, Counting, KindCount };

  struct File {
    std::string name, text;
  };

  explicit Library(Dice &dice) : kind(Kind(dice.below(KindCount))) { std::printf("includer %d\n", kind); }

  std::optional<File> find(bool isLocal, const std::string &name, const std::string &from, size_t depth) {
    std::printf("find %s '%s' from '%s' at %zu\n", isLocal ? "local" : "system", name.c_str(), from.c_str(), depth);
    const std::string &includer = kind == FolderStack && !open.empty() ? open.back() : from;
    const std::string path = (isLocal ? includer.substr(0, includer.rfind('/') + 1) : "") + name;
    const bool isCycle = std::count(open.begin(), open.end(), path) != 0;
    if (!FILES.count(path) || isCycle)
      return std::nullopt;
    File file{path, FILES.at(path)};
    if (kind == OnlyOnce && !seen.insert(path).second)
      file.text.clear();
    if (kind == Counting && name == "empty.glsl")
      file.text = "sum += " + std::to_string(++count) + ".0;\n";
    open.push_back(path);
    return file;
  }

  // The name is empty after a failure.
  void release(const std::string &name) {
    std::printf("release '%s'\n", name.c_str());
    if (!name.empty())
      open.pop_back();
  }

private:
  Kind kind;
  std::vector<std::string> open;
  std::set<std::string> seen;
  int count = 0;
};

struct Wishes {
  bool isVertex = true, isNamed = true, includes = false, statesPlaces = true;
  bool hasLooseUniform = false, hasSeparateSampler = false;
};

inline std::string randomStatement(Dice &dice, const Wishes &wishes) {
  if (wishes.includes && dice.oneIn(2)) {
    const char *name =
        dice.pick({"\"config.glsl\"", "\"fog/apply.glsl\"", "\"sky/apply.glsl\"", "<sky/apply.glsl>", "\"empty.glsl\""});
    return std::string("#include ") + name + "\n";
  }
  // With the extension, preprocessed text has a name for it.
  if (!wishes.includes && !wishes.isNamed && dice.oneIn(4))
    return dice.pick({"  sum += float(__FILE__);\n", "#line 30 7\n  sum += float(__LINE__ + __FILE__);\n"});
  return dice.pick({
      "  sum += float(__LINE__);\n",
      "  sum -= GAIN * -(sum + (1.0));  // A comment.\n",
      "#ifdef VULKAN\n  sum += float(VULKAN);\n#endif\n",
      "#ifdef GL_SPIRV\n  sum *= float(GL_SPIRV);\n#endif\n",
      "#ifdef EXTRA\n  sum += EXTRA;\n#endif\n",
      "  for (int i = 0; i < 2; i++) {\n    float part;\n    part = twice(sum);\n    sum += part;\n  }\n",
      "  {\n    float unused;\n    sum = max(sum, block.weights[1]);\n  }\n",
      "  sum += textureLod(colors, vec2(sum), 0.0).x;\n",
      "\n  sum += float(__VERSION__);\n",
      "#line 40\n  sum += float(__LINE__);\n",
  });
}

inline std::string randomShader(Dice &dice, const Wishes &wishes) {
  const auto place = [&](const std::string &where) { return wishes.statesPlaces ? "layout(" + where + ") " : ""; };
  std::string text = dice.pick({"#version 450\n", "#version 460 core\n"});
  if (wishes.includes)
    text += "#extension GL_GOOGLE_include_directive : require\n";
  text += "#define GAIN 1.5\n";
  text += place("binding = 0") + "uniform Block { vec4 weights; } block;\n";
  text += place("binding = 1") + "uniform sampler2D colors;\n";
  if (wishes.hasSeparateSampler)
    text += place("binding = 2") + "uniform texture2D plain;\n" + place("binding = 3") + "uniform sampler nearest;\n";
  if (wishes.hasLooseUniform)
    text += "uniform float loose;\n";
  text += place("location = 0") + "in vec4 given;\n" + place("location = 0") + "out vec4 result;\n";
  if (!wishes.statesPlaces) {
    // Without locations, stages meet by name.
    const std::string old = wishes.isVertex ? "out vec4 result" : "in vec4 given";
    text.insert(text.find(old), wishes.isVertex ? "#define result between\n" : "#define given between\n");
  }
  text += "float twice( float x ) { return x + x; }\nvoid main() {\n  float sum = given.x;\n";
  for (unsigned count = dice.below(6); count > 0; count--)
    text += randomStatement(dice, wishes);
  // It comes last, since glissa reads no further.
  if (wishes.includes && dice.oneIn(20))
    text += dice.pick({"#include <absent.glsl>\n", "#include \"absent.glsl\"\n"});
  if (wishes.hasSeparateSampler)
    text += "  sum += textureLod(sampler2D(plain, nearest), vec2(sum), 0.0).x;\n";
  if (wishes.hasLooseUniform)
    text += "  sum += loose;\n";
  text += wishes.isVertex ? "  gl_Position = vec4(sum);\n" : "  if (sum < 0.0)\n    discard;\n";
  return text + "  result = vec4(sum);\n}\n";
}

// The third word names the generator.
inline void printModule(const unsigned *words, size_t count) {
  std::printf("module");
  for (size_t i = 0; i < count; i++)
    std::printf(" %x", i == 2 ? 0 : words[i]);
  std::printf("\n");
}

#endif
