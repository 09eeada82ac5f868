// spvtools::SpirvTools, which assembles, disassembles and validates. Any number of threads may use one at once.
//
// What is not here is not supported: Context, Parse, the layouts of descriptors, and the options of reducer and fuzzer.
#ifndef GLISSA_SPIRV_TOOLS_LIBSPIRV_HPP
#define GLISSA_SPIRV_TOOLS_LIBSPIRV_HPP

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "glissa.h"

namespace spvtools {

using MessageConsumer =
    std::function<void(spv_message_level_t, const char *source, const spv_position_t &, const char *message)>;

// One call of the library. Messages wait until it has returned, as an exception of the consumer cannot pass through it.
class GlissaCall {
public:
  template <typename Function> GlissaCall(const MessageConsumer &consumer, Function call) {
    const glissa_spv_sink_t sink = {this, keepResult, keepMessage};
    succeeded = call(&sink);
    for (const Message &message : messages) {
      if (consumer)
        consumer(message.level, "input", message.position, message.text.c_str());
    }
  }

  // A failure leaves `words` as they were.
  bool giveWords(std::vector<uint32_t> *words) const {
    if (succeeded && words) {
      words->resize(result.size() / sizeof(uint32_t));
      memcpy(words->data(), result.data(), result.size());
    }
    return succeeded;
  }

  bool succeeded;
  std::string result;

private:
  struct Message {
    spv_message_level_t level;
    spv_position_t position;
    std::string text;
  };

  static void keepResult(void *call, const void *start, size_t bytes) noexcept {
    static_cast<GlissaCall *>(call)->result.assign(static_cast<const char *>(start), bytes);
  }

  static void keepMessage(void *call, spv_message_level_t level, const spv_position_t *place, const char *text) noexcept {
    static_cast<GlissaCall *>(call)->messages.push_back({level, *place, text});
  }

  std::vector<Message> messages;
};

// Each has a flag of glissa-val, which its --help explains.
class ValidatorOptions {
public:
  void SetRelaxLogicalPointer(bool on) { fields.relaxes[GLISSA_RELAX_LOGICAL_POINTER] = on; }
  void SetRelaxBlockLayout(bool on) { fields.relaxes[GLISSA_RELAX_BLOCK_LAYOUT] = on; }
  void SetUniformBufferStandardLayout(bool on) { fields.relaxes[GLISSA_UNIFORM_BUFFER_STANDARD_LAYOUT] = on; }
  void SetScalarBlockLayout(bool on) { fields.relaxes[GLISSA_SCALAR_BLOCK_LAYOUT] = on; }
  void SetWorkgroupScalarBlockLayout(bool on) { fields.relaxes[GLISSA_WORKGROUP_SCALAR_BLOCK_LAYOUT] = on; }
  void SetSkipBlockLayout(bool on) { fields.relaxes[GLISSA_SKIP_BLOCK_LAYOUT] = on; }
  void SetRelaxStructStore(bool on) { fields.relaxes[GLISSA_RELAX_STRUCT_STORE] = on; }
  void SetAllowLocalSizeId(bool on) { fields.relaxes[GLISSA_ALLOW_LOCAL_SIZE_ID] = on; }
  void SetAllowOffsetTextureOperand(bool on) { fields.relaxes[GLISSA_ALLOW_OFFSET_TEXTURE_OPERAND] = on; }
  void SetAllowVulkan32BitBitwise(bool on) { fields.relaxes[GLISSA_ALLOW_BITWISE_OF_ANY_WIDTH] = on; }
  void SetBeforeHlslLegalization(bool on) { fields.relaxes[GLISSA_BEFORE_HLSL_LEGALIZATION] = on; }

  void SetUniversalLimit(spv_validator_limit which, uint32_t most) {
    fields.has_limit[which] = true;
    fields.limits[which] = most;
  }

private:
  friend class SpirvTools;
  glissa_spv_validator_options_t fields{};
};

class OptimizerOptions {
public:
  void set_run_validator(bool on) { fields.run_validator = on; }
  void set_validator_options(const ValidatorOptions &options) { validator = options; }
  void set_max_id_bound(uint32_t bound) { fields.max_id_bound = bound; }
  void set_preserve_bindings(bool on) { fields.preserve_bindings = on; }
  void set_preserve_spec_constants(bool on) { fields.preserve_spec_constants = on; }

private:
  friend class Optimizer;
  glissa_spv_optimizer_options_t fields{0x3fffff, true, false, false, false};
  ValidatorOptions validator;
};

class SpirvTools {
public:
  enum {
    kDefaultAssembleOption = SPV_TEXT_TO_BINARY_OPTION_NONE,
    kDefaultDisassembleOption = SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
  };

  explicit SpirvTools(spv_target_env target) : environment(glissa_spv_environment_name(target)) {}

  bool IsValid() const { return *environment != '\0'; }
  void SetMessageConsumer(MessageConsumer newConsumer) { consumer = std::move(newConsumer); }

  // The module gets the last version of SPIR-V that the environment takes.
  bool Assemble(const char *text, size_t length, std::vector<uint32_t> *words,
                uint32_t options = kDefaultAssembleOption) const {
    auto call = [&](const glissa_spv_sink_t *sink) { return glissa_spv_assemble(text, length, environment, options, sink); };
    return GlissaCall(consumer, call).giveWords(words);
  }

  bool Assemble(const std::string &text, std::vector<uint32_t> *words, uint32_t options = kDefaultAssembleOption) const {
    return Assemble(text.data(), text.size(), words, options);
  }

  bool Disassemble(const uint32_t *words, size_t count, std::string *text,
                   uint32_t options = kDefaultDisassembleOption) const {
    GlissaCall call(consumer, [&](const glissa_spv_sink_t *sink) { return glissa_spv_disassemble(words, count, options, sink); });
    if (options & SPV_BINARY_TO_TEXT_OPTION_PRINT)
      std::fputs(call.result.c_str(), stdout);
    else if (call.succeeded && text)
      *text = std::move(call.result);
    return call.succeeded;
  }

  bool Disassemble(const std::vector<uint32_t> &words, std::string *text,
                   uint32_t options = kDefaultDisassembleOption) const {
    return Disassemble(words.data(), words.size(), text, options);
  }

  // The consumer gets at most one error, the first in the module, as callers keep only the last that they are told.
  bool Validate(const uint32_t *words, size_t count, const ValidatorOptions &options = {}) const {
    auto call = [&](const glissa_spv_sink_t *sink) { return glissa_spv_validate(words, count, environment, &options.fields, sink); };
    return GlissaCall(consumer, call).succeeded;
  }

  bool Validate(const std::vector<uint32_t> &words) const { return Validate(words.data(), words.size()); }

private:
  const char *environment;
  MessageConsumer consumer;
};

} // namespace spvtools

#endif
