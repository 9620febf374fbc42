// Puts definitions ahead of their uses, as SPIR-V demands and producers do not always do.
#pragma once

#include <span>

#include "compiler/spirv/binary.hpp"

namespace poclstatic::spirv {

bool isProgramScopeVariable(const Instruction& instruction);

/// Moves each program-scope variable up to its type, so that initialisers may name variables in any order.
void hoistVariables(std::span<Instruction> module);

/// Sorts each function's blocks in reverse postorder. Khronos's translator keeps LLVM's order, in which a
/// block may precede its dominator.
void sortBlocks(std::span<Instruction> module);

}  // namespace poclstatic::spirv
