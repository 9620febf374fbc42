#include "compiler/spirv/binary.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <set>

#include "compiler/included_files.hpp"
#include "compiler/spirv/order.hpp"
#include "compiler/spirv/reader.hpp"
#include "compiler/spirv/support.hpp"
#include "runtime/error.hpp"

namespace poclstatic::spirv {
namespace {

constexpr size_t headerWords = 5;
constexpr size_t maxGroups = 64;
constexpr size_t maxNameWords = 256;
constexpr size_t maxMessageLength = 1000;

using ToolsContext = std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)>;

// The OpenCL environments of SPIRV-Tools end at 2.2, and refuse capabilities that 3.1 requires.
ToolsContext toolsContext() { return {spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy}; }

/// Messages quote the module's strings, which may hold anything.
[[noreturn]] void report(cl_int code, std::string message) {
  message.resize(std::min(message.size(), maxMessageLength));
  std::ranges::replace(message, '\n', ' ');
  std::ranges::replace_if(message, [](char c) { return c < ' ' || c > '~'; }, '?');
  message.erase(message.find_last_not_of(' ') + 1);
  fail(code, "SPIR-V: " + message);
}

void check(spv_result_t result, spv_diagnostic diagnostic, cl_int code) {
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> owner(diagnostic,
                                                                                 spvDiagnosticDestroy);
  if (result != SPV_SUCCESS) report(code, diagnostic ? diagnostic->error : "the module is invalid");
}

std::string textAt(std::span<const uint32_t> words) {
  const auto* characters = reinterpret_cast<const char*>(words.data());
  return {characters, strnlen(characters, words.size_bytes())};
}

bool contains(const auto& table, const auto& item) { return std::ranges::find(table, item) != table.end(); }

/// The whole text of an instruction that needs no context, for it names the enumerants.
std::string disassemble(const Instruction& instruction) {
  std::vector<uint32_t> words{spv::MagicNumber, spv::Version, 0, UINT32_MAX, 0};
  words.insert(words.end(), instruction.words.begin(), instruction.words.end());
  spv_text text = nullptr;
  spvBinaryToText(toolsContext().get(), words.data(), words.size(), SPV_BINARY_TO_TEXT_OPTION_NO_HEADER,
                  &text, nullptr);
  const std::unique_ptr<spv_text_t, decltype(&spvTextDestroy)> owner(text, spvTextDestroy);
  return text ? std::string(text->str, text->length - 1) : "";
}

std::string describe(const Instruction& instruction) {
  constexpr std::array selfContained{spv::OpCapability, spv::OpExtension,     spv::OpExtInstImport,
                                     spv::OpEntryPoint, spv::OpExecutionMode, spv::OpMemoryModel,
                                     spv::OpDecorate,   spv::OpTypeInt,       spv::OpTypePointer};
  const uint32_t opcode = instruction.words[0] & spv::OpCodeMask;
  if (contains(selfContained, opcode)) return disassemble(instruction);
  const std::string name = std::string("Op") + spvOpcodeString(opcode);
  return instruction.resultId ? "%" + std::to_string(instruction.resultId) + " = " + name : name;
}

bool isDebugSet(const std::string& name) {
  return name.starts_with("NonSemantic.") || (name != "OpenCL.std" && contains(instructionSets, name));
}

/// Done ahead of the parser, because producers' debug information is often newer than its grammar.
void dropDebugInstructions(std::vector<uint32_t>& words) {
  constexpr std::array debugOpcodes{spv::OpSource, spv::OpSourceContinued, spv::OpSourceExtension,
                                    spv::OpString, spv::OpModuleProcessed, spv::OpLine,
                                    spv::OpNoLine};
  std::set<uint32_t> debugSets;
  size_t kept = headerWords;
  for (size_t next = headerWords; next < words.size();) {
    const uint32_t opcode = words[next] & spv::OpCodeMask;
    const size_t length = words[next] >> spv::WordCountShift;
    if (length == 0 || length > words.size() - next) {
      report(CL_INVALID_VALUE, std::string("Op") + spvOpcodeString(opcode) + " at word " +
                                   std::to_string(next) + (length ? " is cut short" : " has no length"));
    }
    const auto instruction = std::span(words).subspan(next, length);
    next += length;
    const bool isDebug = contains(debugOpcodes, opcode) ||
                         (opcode == spv::OpExtInst && length > 3 && debugSets.contains(instruction[3]));
    if (opcode == spv::OpExtInstImport && length > 2 && isDebugSet(textAt(instruction.subspan(2)))) {
      debugSets.insert(instruction[1]);
    } else if (!isDebug) {
      std::memmove(&words[kept], instruction.data(), instruction.size_bytes());
      kept += length;
    }
  }
  words.resize(kept);
}

/// A parameter may have many attributes, so each is a kind of its own.
uint32_t attributeKind(uint32_t attribute) { return attribute | 1U << 31; }

/// The validator refuses these even where a capability allows them.
bool hasOddWidths(std::span<const Instruction> instructions) {
  bool allowed = false;
  for (const Instruction& instruction : instructions) {
    allowed = allowed || (instruction.opcode == spv::OpCapability &&
                          instruction.word(0) == spv::CapabilityArbitraryPrecisionIntegersINTEL);
    if (instruction.opcode == spv::OpTypeInt &&
        !contains(std::array{8U, 16U, 32U, 64U}, instruction.word(0))) {
      return allowed;
    }
  }
  return false;
}

/// Its time grows with the square of a function's size, and of the number of functions. The limit is
/// about a tenth of a second.
bool isSlowToValidate(std::span<const Instruction> instructions) {
  uint64_t steps = 0;
  uint64_t functions = 0;
  uint64_t blocks = 0;
  for (const Instruction& instruction : instructions) {
    if (instruction.opcode == spv::OpFunction || instruction.opcode == spv::OpEntryPoint) {
      steps += 20 * ++functions;
      blocks = 0;
    }
    blocks += instruction.opcode == spv::OpLabel;
    steps += blocks;
  }
  return steps > 20'000'000;
}

/// llvm-spirv names a parent once for each edge from it.
void appendWithDistinctParents(std::vector<uint32_t>& words, const Instruction& phi) {
  const size_t start = words.size();
  words.insert(words.end(), {spv::OpPhi, phi.typeId, phi.resultId});
  std::set<uint32_t> parents;
  for (size_t index = 0; index < phi.operands.size(); index += 2) {
    if (parents.insert(phi.word(index + 1)).second)
      words.insert(words.end(), {phi.word(index), phi.word(index + 1)});
  }
  words[start] |= (words.size() - start) << spv::WordCountShift;
}

/// The validator allows no variable within a composite constant, no initialiser after its variable, and no
/// OpConstantNull as the index of a member. It also minds where a hint about a loop stands, and before
/// version 1.4 a choice of vectors by one condition, which llvm-spirv makes all the same.
void appendForValidator(std::vector<uint32_t>& words, std::span<const Instruction> instructions) {
  std::set<uint32_t> variables;
  std::set<uint32_t> indexTypes;
  for (const Instruction& instruction : instructions) {
    if (instruction.opcode == spv::OpTypeInt && instruction.word(0) == 32)
      indexTypes.insert(instruction.resultId);
    const bool isComposite =
        instruction.opcode == spv::OpConstantComposite || instruction.opcode == spv::OpSpecConstantComposite;
    if (isProgramScopeVariable(instruction)) {
      variables.insert(instruction.resultId);
      words.insert(words.end(), {4U << spv::WordCountShift | spv::OpVariable, instruction.typeId,
                                 instruction.resultId, instruction.word(0)});
    } else if (isComposite && std::ranges::any_of(instruction.operands,
                                                  [&](uint32_t id) { return variables.contains(id); })) {
      words.insert(words.end(), {3U << spv::WordCountShift | spv::OpConstantNull, instruction.typeId,
                                 instruction.resultId});
    } else if (instruction.opcode == spv::OpConstantNull && indexTypes.contains(instruction.typeId)) {
      words.insert(words.end(), {4U << spv::WordCountShift | spv::OpConstant, instruction.typeId,
                                 instruction.resultId, 0});
    } else if (instruction.opcode == spv::OpSelect) {
      words.insert(words.end(), {4U << spv::WordCountShift | spv::OpCopyObject, instruction.typeId,
                                 instruction.resultId, instruction.word(1)});
    } else if (instruction.opcode == spv::OpPhi) {
      appendWithDistinctParents(words, instruction);
    } else if (instruction.opcode != spv::OpLoopMerge) {
      words.insert(words.end(), instruction.words.begin(), instruction.words.end());
    }
  }
}

}  // namespace

uint32_t Instruction::word(size_t index) const {
  expect(index < operands.size(), "an operand is missing");
  return operands[index];
}

std::string Instruction::text(size_t index) const {
  expect(index < operands.size(), "a string is missing");
  return textAt(operands.subspan(index));
}

void Instruction::refuse(std::string_view why) const {
  report(CL_BUILD_PROGRAM_FAILURE, describe(*this).substr(0, maxMessageLength / 2).append(": ").append(why));
}

Binary::Binary(std::string_view bytes) {
  if (bytes.size() > maxSourceSize) report(CL_INVALID_VALUE, "the module is larger than 64 MiB");
  if (bytes.size() < headerWords * 4) report(CL_INVALID_VALUE, "the module is shorter than its header");
  words_.resize(bytes.size() / 4);
  std::memcpy(words_.data(), bytes.data(), words_.size() * 4);
  if (words_[0] != spv::MagicNumber) report(CL_INVALID_VALUE, "the magic number is wrong");
  const uint32_t major = words_[1] >> 16;
  const uint32_t minor = words_[1] >> 8 & 0xff;
  if (major != 1 || minor > newestMinorVersion) {
    report(CL_INVALID_VALUE,
           "version " + std::to_string(major) + "." + std::to_string(minor) + " is not supported");
  }
  dropDebugInstructions(words_);
  if (bytes.size() % 4 != 0) report(CL_INVALID_VALUE, "the module ends within a word");
  parse();
  hoistVariables(instructions_);
  sortBlocks(instructions_);
  indexAnnotations();
}

void Binary::parse() {
  const auto record = [](void* list, const spv_parsed_instruction_t* parsed) {
    const std::span words(parsed->words, parsed->num_words);
    const size_t skipped = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    const bool hasCases = parsed->opcode == spv::OpSwitch && parsed->num_operands > 2;
    static_cast<std::vector<Instruction>*>(list)->push_back(
        {static_cast<spv::Op>(parsed->opcode), parsed->type_id, parsed->result_id, words,
         words.subspan(skipped), hasCases ? parsed->operands[2].num_words : 0U});
    return SPV_SUCCESS;
  };
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvBinaryParse(toolsContext().get(), &instructions_, words_.data(),
                                             words_.size(), nullptr, record, &diagnostic);
  check(result, diagnostic, CL_INVALID_VALUE);

  const auto count = [&](spv::Op opcode) {
    return std::ranges::count(instructions_, opcode, &Instruction::opcode);
  };
  if (count(spv::OpMemoryModel) == 0) report(CL_INVALID_VALUE, "OpMemoryModel is missing");
  if (count(spv::OpFunction) > count(spv::OpFunctionEnd))
    report(CL_INVALID_VALUE, "OpFunctionEnd is missing");
}

void Binary::indexAnnotations() {
  for (const Instruction& instruction : instructions_) {
    if (instruction.opcode == spv::OpName) {
      names_[instruction.word(0)] = &instruction;
    } else if (instruction.opcode == spv::OpDecorate || instruction.opcode == spv::OpDecorateId) {
      uint32_t kind = instruction.word(1);
      if (kind == spv::DecorationFuncParamAttr) kind = attributeKind(instruction.word(2));
      decorations_[{instruction.word(0), kind}] = &instruction;
    } else if (instruction.opcode == spv::OpGroupDecorate) {
      for (const uint32_t target : instruction.operands.subspan(1)) {
        groups_[target].push_back(instruction.word(0));
        instruction.expect(groups_[target].size() <= maxGroups, "a target is in more than 64 groups");
      }
    }
  }
}

std::string Binary::name(uint32_t id) const {
  const auto found = names_.find(id);
  if (found == names_.end()) return "";
  const auto words = found->second->operands.subspan(1);
  return textAt(words.first(std::min(words.size(), maxNameWords)));
}

const Instruction* Binary::find(uint32_t id, uint32_t kind) const {
  if (const auto own = decorations_.find({id, kind}); own != decorations_.end()) return own->second;
  const auto groups = groups_.find(id);
  if (groups == groups_.end()) return nullptr;
  for (const uint32_t group : groups->second) {
    if (const auto shared = decorations_.find({group, kind}); shared != decorations_.end())
      return shared->second;
  }
  return nullptr;
}

bool Binary::has(uint32_t id, spv::FunctionParameterAttribute attribute) const {
  return find(id, attributeKind(attribute)) != nullptr;
}

void Binary::checkSupport() const {
  for (const Instruction& instruction : instructions_) {
    bool supported = true;
    switch (instruction.opcode) {
      case spv::OpCapability: supported = contains(capabilities, instruction.word(0)); break;
      case spv::OpExtension: supported = contains(extensions, instruction.text(0)); break;
      case spv::OpExtInstImport: supported = contains(instructionSets, instruction.text(0)); break;
      case spv::OpEntryPoint: supported = instruction.word(0) == spv::ExecutionModelKernel; break;
      case spv::OpMemoryModel:
        supported = instruction.word(0) == spv::AddressingModelPhysical64 &&
                    instruction.word(1) == spv::MemoryModelOpenCL;
        break;
      default: break;
    }
    instruction.expect(supported, "not supported");
  }
}

void Binary::validate() const {
  if (hasOddWidths(instructions_) || isSlowToValidate(instructions_)) return;

  std::vector<uint32_t> words(words_.begin(), words_.begin() + headerWords);
  appendForValidator(words, instructions_);
  const std::unique_ptr<spv_validator_options_t, decltype(&spvValidatorOptionsDestroy)> options(
      spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      spvValidateWithOptions(toolsContext().get(), options.get(), &binary, &diagnostic);
  // llvm-spirv leaves the variables that it makes itself out of an entry point's list, which we never read.
  const bool isPardoned = diagnostic && std::strstr(diagnostic->error, "is not listed as an interface");
  check(isPardoned ? SPV_SUCCESS : result, diagnostic, CL_BUILD_PROGRAM_FAILURE);
}

}  // namespace poclstatic::spirv

namespace poclstatic {

std::map<uint32_t, size_t> inspectSpirv(std::string_view bytes) {
  const spirv::Binary binary(bytes);
  std::map<uint32_t, uint32_t> bitsOfType;
  std::map<uint32_t, size_t> sizes;
  for (const spirv::Instruction& instruction : binary.instructions()) {
    if (instruction.opcode == spv::OpTypeBool) {
      bitsOfType[instruction.resultId] = 1;
    } else if (instruction.opcode == spv::OpTypeInt || instruction.opcode == spv::OpTypeFloat) {
      bitsOfType[instruction.resultId] = instruction.word(0);
    } else if (const auto* specId = binary.decoration(instruction.resultId, spv::DecorationSpecId)) {
      const auto bits = bitsOfType.find(instruction.typeId);
      if (bits != bitsOfType.end()) sizes[specId->word(2)] = spirv::specConstantSize(bits->second);
    }
  }
  return sizes;
}

}  // namespace poclstatic
