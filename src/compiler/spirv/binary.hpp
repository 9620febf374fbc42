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

  uint32_t word(size_t index) const;
  /// The string that begins at this word.
  std::string text(size_t index) const;

  /// Throws an Error that names this instruction.
  [[noreturn]] void refuse(std::string_view why) const;
  void expect(bool condition, const char* why) const {
    if (!condition) refuse(why);
  }
};

/// A module's instructions, less its debug information. Each program-scope variable is moved up to its
/// type, so that initialisers may name variables in any order.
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
  const Instruction* decoration(uint32_t id, spv::Decoration kind) const;
  bool has(uint32_t id, spv::Decoration kind) const { return decoration(id, kind) != nullptr; }
  bool has(uint32_t id, spv::FunctionParameterAttribute attribute) const;

  /// Refuses what support.hpp does not list.
  void checkSupport() const;
  /// Runs SPIRV-Tools' validator.
  void validate() const;

 private:
  void parse();
  void hoistVariables();
  void indexAnnotations();

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  std::map<uint32_t, const Instruction*> names_;
  std::map<uint32_t, std::map<uint32_t, const Instruction*>> decorations_;  // by target, then by kind
};

/// The bytes that clSetProgramSpecializationConstant takes for a scalar of this many bits.
constexpr size_t specConstantSize(uint32_t bits) { return (size_t{bits} + 7) / 8; }

}  // namespace poclstatic::spirv
