#pragma once

#include <llvm/IR/Function.h>

#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

/// Finds buffers that a kernel only counts into, and sends the atomics on the first bytes of each to a
/// copy among the `local` variables. Nothing in the kernel can tell when they reach the buffer.
std::vector<Tally> keepTallies(llvm::Function& body, uint64_t& localVariableBytes);

}  // namespace poclstatic::cpu
