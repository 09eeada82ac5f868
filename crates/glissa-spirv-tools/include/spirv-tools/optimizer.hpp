// spvtools::Optimizer, over glissa's own optimiser. A pass that glissa lacks is not declared.
#ifndef GLISSA_SPIRV_TOOLS_OPTIMIZER_HPP
#define GLISSA_SPIRV_TOOLS_OPTIMIZER_HPP

#include <algorithm>
#include <unordered_map>

#include "libspirv.hpp"

namespace spvtools {

// The steps run in one order, whatever that of the passes: specializing, optimising, stripping, and renumbering.
class Optimizer {
public:
  struct PassToken {
    PassToken(std::string ownFlag, bool keeps = false) : flag(std::move(ownFlag)), keepsInterface(keeps) {}

    // That of spirv-opt.
    std::string flag;
    bool keepsInterface;
  };

  explicit Optimizer(spv_target_env target) : environment(target) {}

  void SetTargetEnv(spv_target_env target) { environment = target; }
  void SetMessageConsumer(MessageConsumer newConsumer) { listener = std::move(newConsumer); }
  const MessageConsumer &consumer() const { return listener; }

  Optimizer &RegisterPass(PassToken &&pass) {
    keepsInterface = keepsInterface || pass.keepsInterface;
    // Some engines register their passes again for each module. Only the last of a kind counts.
    flags.erase(std::remove(flags.begin(), flags.end(), pass.flag), flags.end());
    flags.push_back(std::move(pass.flag));
    return *this;
  }

  Optimizer &RegisterPerformancePasses(bool keepInterface = false) { return RegisterPass({"-O", keepInterface}); }
  Optimizer &RegisterSizePasses(bool keepInterface = false) { return RegisterPass({"-Os", keepInterface}); }

  // For a pass that glissa lacks, these tell the consumer and give false.
  bool RegisterPassFromFlag(const std::string &flag, bool keepInterface = false) {
    auto call = [&](const glissa_spv_sink_t *sink) { return glissa_spv_check_pass(flag.c_str(), sink); };
    if (!GlissaCall(listener, call).succeeded)
      return false;
    RegisterPass({flag, keepInterface});
    return true;
  }

  bool RegisterPassesFromFlags(const std::vector<std::string> &list, bool keepInterface = false) {
    auto add = [&](const std::string &flag) { return RegisterPassFromFlag(flag, keepInterface); };
    return std::all_of(list.begin(), list.end(), add);
  }

  // `words` may point into `result`. A failure leaves that as it was.
  bool Run(const uint32_t *words, size_t count, std::vector<uint32_t> *result, const OptimizerOptions &options = {}) const {
    SpirvTools tools(environment);
    tools.SetMessageConsumer(listener);
    if (options.fields.run_validator && !tools.Validate(words, count, options.validator))
      return false;

    glissa_spv_optimizer_options_t fields = options.fields;
    fields.preserve_interface = keepsInterface;
    std::vector<const char *> names;
    for (const std::string &flag : flags)
      names.push_back(flag.c_str());
    auto call = [&](const glissa_spv_sink_t *sink) {
      return glissa_spv_optimize(words, count, names.data(), names.size(), &fields, sink);
    };
    return GlissaCall(listener, call).giveWords(result);
  }

  bool Run(const uint32_t *words, size_t count, std::vector<uint32_t> *result, const ValidatorOptions &validator,
           bool skipValidation) const {
    OptimizerOptions options;
    options.set_run_validator(!skipValidation);
    options.set_validator_options(validator);
    return Run(words, count, result, options);
  }

private:
  spv_target_env environment;
  MessageConsumer listener;
  std::vector<std::string> flags;
  bool keepsInterface = false;
};

// These do just what their names say.
inline Optimizer::PassToken CreateStripDebugInfoPass() { return {"--strip-debug"}; }
inline Optimizer::PassToken CreateStripNonSemanticInfoPass() { return {"--strip-nonsemantic"}; }
inline Optimizer::PassToken CreateStripReflectInfoPass() { return {"--strip-reflect"}; }
inline Optimizer::PassToken CreateFreezeSpecConstantValuePass() { return {"--freeze-spec-const"}; }
inline Optimizer::PassToken CreateCompactIdsPass() { return {"--compact-ids"}; }
inline Optimizer::PassToken CreateCanonicalizeIdsPass() { return {"--canonicalize-ids"}; }

inline Optimizer::PassToken CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::string> &values) {
  std::string flag = "--set-spec-const-default-value=";
  for (const auto &value : values)
    flag += std::to_string(value.first) + ":" + value.second + " ";
  return {flag};
}

// These are parts of the optimiser, and cannot run alone. Without one of the two recipes, the whole of that for size
// runs in their place, and the consumer gets a warning. For the last one, it is that for performance.
inline Optimizer::PassToken CreateAggressiveDCEPass(bool keepInterface = false) {
  return {"--eliminate-dead-code-aggressive", keepInterface};
}
inline Optimizer::PassToken CreateBlockMergePass() { return {"--merge-blocks"}; }
inline Optimizer::PassToken CreateCCPPass() { return {"--ccp"}; }
inline Optimizer::PassToken CreateCFGCleanupPass() { return {"--cfg-cleanup"}; }
inline Optimizer::PassToken CreateCombineAccessChainsPass() { return {"--combine-access-chains"}; }
inline Optimizer::PassToken CreateDeadBranchElimPass() { return {"--eliminate-dead-branches"}; }
inline Optimizer::PassToken CreateDeadInsertElimPass() { return {"--eliminate-dead-inserts"}; }
inline Optimizer::PassToken CreateDeadVariableEliminationPass() { return {"--eliminate-dead-variables"}; }
inline Optimizer::PassToken CreateEliminateDeadConstantPass() { return {"--eliminate-dead-const"}; }
inline Optimizer::PassToken CreateEliminateDeadFunctionsPass() { return {"--eliminate-dead-functions"}; }
inline Optimizer::PassToken CreateFoldSpecConstantOpAndCompositePass() { return {"--fold-spec-const-op-composite"}; }
inline Optimizer::PassToken CreateIfConversionPass() { return {"--if-conversion"}; }
inline Optimizer::PassToken CreateInsertExtractElimPass() { return {"--eliminate-insert-extract"}; }
inline Optimizer::PassToken CreateLocalAccessChainConvertPass() { return {"--convert-local-access-chains"}; }
inline Optimizer::PassToken CreateLocalMultiStoreElimPass() { return {"--eliminate-local-multi-store"}; }
inline Optimizer::PassToken CreateLocalRedundancyEliminationPass() { return {"--local-redundancy-elimination"}; }
inline Optimizer::PassToken CreateLocalSingleBlockLoadStoreElimPass() { return {"--eliminate-local-single-block"}; }
inline Optimizer::PassToken CreateLocalSingleStoreElimPass() { return {"--eliminate-local-single-store"}; }
inline Optimizer::PassToken CreatePrivateToLocalPass() { return {"--private-to-local"}; }
inline Optimizer::PassToken CreateRedundancyEliminationPass() { return {"--redundancy-elimination"}; }
inline Optimizer::PassToken CreateScalarReplacementPass() { return {"--scalar-replacement"}; }
inline Optimizer::PassToken CreateSimplificationPass() { return {"--simplify-instructions"}; }
inline Optimizer::PassToken CreateSSARewritePass() { return {"--ssa-rewrite"}; }
inline Optimizer::PassToken CreateUnifyConstantPass() { return {"--unify-const"}; }
inline Optimizer::PassToken CreateVectorDCEPass() { return {"--vector-dce"}; }
inline Optimizer::PassToken CreateInlineExhaustivePass() { return {"--inline-entry-points-exhaustive"}; }

} // namespace spvtools

#endif
