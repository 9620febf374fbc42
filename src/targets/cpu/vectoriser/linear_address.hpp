#pragma once

#include <map>

#include "targets/cpu/vectoriser/widen.hpp"

namespace poclstatic::cpu {

/// An address as a sum of multiples of values. In a small object only the low 32 bits need to be right.
class LinearAddress {
 public:
  LinearAddress(const llvm::Instruction& access, const MemoryTraits& memory);

  /// In bytes, if it is constant.
  std::optional<int64_t> distanceFrom(const LinearAddress& other) const;
  /// How far each round of a loop moves it, if that is constant.
  std::optional<int64_t> stepIn(const llvm::Loop& loop) const;
  /// Each round moves it equally far, and that is at least a page or else unknown.
  bool leapsIn(const llvm::Loop& loop) const;

 private:
  void add(const llvm::Value* value, uint64_t scale, unsigned depth);

  std::map<const llvm::Value*, uint64_t> terms_;
  uint64_t offset_ = 0;
  unsigned bits_;
};

/// Each round of the loop adds the same to it.
bool isCounter(const llvm::Value* value, const llvm::Loop& loop);

}  // namespace poclstatic::cpu
