#pragma once

#include "targets/cpu/codegen/facts.hpp"

namespace llvm {
class Function;
}

namespace poclstatic::cpu {

/// Frees a kernel from its groups where it only seems to need them: when it works out its global id by
/// hand, or when each group is a single work-item.
void dissolveGroups(llvm::Function& body, Assumptions& assumptions, uint64_t localVariableBytes);

}  // namespace poclstatic::cpu
