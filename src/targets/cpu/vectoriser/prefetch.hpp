#pragma once

#include "targets/cpu/vectoriser/plan.hpp"

namespace poclstatic::cpu {

/// Asks for memory that is due soon and that the processor cannot foresee: the next round of a loop that
/// leaps, the rows of the next groups when a range is walked in narrow tiles, and more streams than it
/// tracks.
void addPrefetches(llvm::Function& kernel, const PlanRequest& request);

enum class Intent : uint8_t { Read, Write };

void createPrefetch(llvm::IRBuilderBase& builder, llvm::Value* address, Intent intent);
bool isPrefetch(const llvm::Instruction& instruction);

}  // namespace poclstatic::cpu
