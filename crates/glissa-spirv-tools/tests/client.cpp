// Uses the C++ interface as engines do. It passes on SPIRV-Tools' own library too, apart from the lines that are for ours.

#include <spirv-tools/optimizer.hpp>

#include <cassert>

namespace {

using Words = std::vector<uint32_t>;

// The buffer's second member lies where only the scalar layout allows.
const char *const SHADER = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %color %unusedInput
OpExecutionMode %main OriginUpperLeft
OpName %color "color"
OpName %unusedInput "unusedInput"
OpName %unusedBuffer "unusedBuffer"
OpDecorate %color Location 0
OpDecorate %unusedInput Location 0
OpDecorate %gain SpecId 7
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpMemberDecorate %Block 1 Offset 4
OpDecorate %unusedBuffer DescriptorSet 0
OpDecorate %unusedBuffer Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%Block = OpTypeStruct %float %vec4
%uniform = OpTypePointer Uniform %Block
%in = OpTypePointer Input %float
%out = OpTypePointer Output %float
%unusedBuffer = OpVariable %uniform Uniform
%unusedInput = OpVariable %in Input
%color = OpVariable %out Output
%gain = OpSpecConstant %float 1
%main = OpFunction %void None %signature
%entry = OpLabel
%unused = OpFMul %float %gain %gain
%twice = OpFAdd %float %gain %gain
OpStore %color %twice
OpReturn
OpFunctionEnd
)";

struct Log {
  spvtools::MessageConsumer consumer() {
    return [this](spv_message_level_t level, const char *, const spv_position_t &place, const char *text) {
      (level == SPV_MSG_WARNING ? warnings : errors).push_back(text);
      position = place;
    };
  }

  std::vector<std::string> errors, warnings;
  spv_position_t position{};
};

Words shader() {
  Words words;
  assert(spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Assemble(SHADER, &words));
  return words;
}

bool has(const Words &words, const char *part) {
  std::string text;
  assert(spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Disassemble(words, &text));
  return text.find(part) != std::string::npos;
}

Words optimized(const spvtools::Optimizer &optimizer) {
  spvtools::ValidatorOptions scalar;
  scalar.SetScalarBlockLayout(true);
  Words words = shader();
  assert(optimizer.Run(words.data(), words.size(), &words, scalar, false));
  return words;
}

void theEnvironmentGivesTheVersion() {
  spv_target_env environment;
  assert(spvParseTargetEnv("vulkan1.1spv1.4", &environment) && environment == SPV_ENV_VULKAN_1_1_SPIRV_1_4);
  assert(!spvParseTargetEnv("metal", &environment) && !spvParseTargetEnv("", &environment));
  assert(shader()[1] == 0x10300);
}

void optionsShapeTheText() {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_0);
  Words words;
  std::string text;
  assert(tools.Assemble("%7 = OpTypeVoid", &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS));
  assert(tools.Disassemble(words, &text) && text == "%void = OpTypeVoid\n");
  assert(tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_INDENT));
  assert(text == "          %7 = OpTypeVoid\n");
  assert(!tools.Disassemble(Words{1, 2}, &text) && !tools.Disassemble(nullptr, 0, &text));
}

void aMistakeHasItsPlace() {
  Log log;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_0);
  tools.SetMessageConsumer(log.consumer());
  Words words{42};
  assert(!tools.Assemble("OpNop\nOpCapability Shadow", &words) && words == Words{42});
  assert(log.errors.size() == 1 && log.position.line == 1 && log.position.column == 13 && log.position.index == 19);
}

void aDamagedModuleIsInvalid() {
  Log log;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_3);
  tools.SetMessageConsumer(log.consumer());
  Words words = shader();
  assert(tools.Validate(words));
  words.pop_back();
  assert(!tools.Validate(words) && log.errors.size() == 1);
}

void optionsDecideWhatIsValid() {
  Log log;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  tools.SetMessageConsumer(log.consumer());
  Words words = shader();
  assert(!tools.Validate(words) && log.errors.size() == 1);
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  assert(tools.Validate(words.data(), words.size(), options));
  assert(!spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Validate(words.data(), words.size(), options));
  options.SetUniversalLimit(spv_validator_limit_max_struct_members, 1);
  assert(!tools.Validate(words.data(), words.size(), options));
  assert(!spvtools::Optimizer(SPV_ENV_VULKAN_1_1).Run(words.data(), words.size(), &words) && words == shader());
}

void recipesKeepTheInterfaceIfAsked() {
  spvtools::Optimizer forSize(SPV_ENV_VULKAN_1_1), forSpeed(SPV_ENV_VULKAN_1_1);
  const Words small = optimized(forSize.RegisterSizePasses());
  const Words fast = optimized(forSpeed.RegisterPerformancePasses(true));
  assert(!has(small, "OpFMul") && !has(small, "unusedInput") && has(small, "\"color\""));
  assert(!has(fast, "OpFMul") && has(fast, "unusedInput"));
}

void passesComeAsTokensOrFlags() {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_1);
  const std::unordered_map<uint32_t, std::string> values{{7, "21"}};
  optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values));
  optimizer.RegisterPass(spvtools::CreateFreezeSpecConstantValuePass());
  assert(optimizer.RegisterPassesFromFlags({"-O", "--strip-debug"}));
  const Words words = optimized(optimizer);
  assert(has(words, "OpConstant %float 42") && !has(words, "OpName"));
}

void onlyAggressiveEliminationRemovesResources() {
  Log log;
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_1);
  optimizer.SetMessageConsumer(log.consumer());
  assert(has(optimized(optimizer.RegisterPass(spvtools::CreateDeadBranchElimPass())), "unusedBuffer"));
  const Words words = optimized(optimizer.RegisterPass(spvtools::CreateAggressiveDCEPass(true)));
  assert(!has(words, "unusedBuffer") && has(words, "unusedInput"));
#ifdef GLISSA_SPIRV_TOOLS_OPTIMIZER_HPP
  assert(log.warnings.size() == 2);
  assert(!optimizer.RegisterPassFromFlag("--loop-unswitch") && log.errors.size() == 1);
#endif
}

} // namespace

int main() {
  theEnvironmentGivesTheVersion();
  optionsShapeTheText();
  aMistakeHasItsPlace();
  aDamagedModuleIsInvalid();
  optionsDecideWhatIsValid();
  recipesKeepTheInterfaceIfAsked();
  passesComeAsTokensOrFlags();
  onlyAggressiveEliminationRemovesResources();
}
