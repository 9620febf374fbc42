#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace poclstatic::spirv {

struct Instruction {
  spv::Op opcode = spv::OpNop;
  uint32_t typeId = 0;
  uint32_t resultId = 0;
  std::span<const uint32_t> words;
  std::span<const uint32_t> operands;  // the words after the type and the result
  uint32_t caseWords = 0;              // of OpSwitch: the length of each literal

  uint32_t word(size_t index) const;
  /// The string that begins at this word.
  std::string text(size_t index) const;

  /// Throws an Error that names this instruction.
  [[noreturn]] void refuse(std::string_view why) const;
  void expect(bool condition, const char* why) const {
    if (!condition) refuse(why);
  }
};

/// A module's instructions, less its debug information, in the order that order.hpp gives them.
class Binary {
 public:
  /// Throws CL_INVALID_VALUE unless the bytes follow the grammar.
  explicit Binary(std::string_view bytes);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  std::span<const Instruction> instructions() const { return instructions_; }
  /// From OpName; may be empty.
  std::string name(uint32_t id) const;
  /// Null if there is none. Its own operands begin at word 2.
  const Instruction* decoration(uint32_t id, spv::Decoration kind) const { return find(id, kind); }
  bool has(uint32_t id, spv::Decoration kind) const { return decoration(id, kind) != nullptr; }
  bool has(uint32_t id, spv::FunctionParameterAttribute attribute) const;

  /// Refuses what support.hpp does not list.
  void checkSupport() const;
  /// Runs SPIRV-Tools' validator, if the module suits it. The translation's safety does not depend on it.
  void validate() const;

 private:
  void parse();
  void indexAnnotations();
  const Instruction* find(uint32_t id, uint32_t kind) const;

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  std::map<uint32_t, const Instruction*> names_;
  std::map<std::pair<uint32_t, uint32_t>, const Instruction*> decorations_;  // by target and kind
  std::map<uint32_t, std::vector<uint32_t>> groups_;                         // by target
};

/// The bytes that clSetProgramSpecializationConstant takes for a scalar of this many bits.
constexpr size_t specConstantSize(uint32_t bits) { return (size_t{bits} + 7) / 8; }

}  // namespace poclstatic::spirv
