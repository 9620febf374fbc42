#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// Fuses regions by removing each barrier across which no work-item can pass data to another.
void removeIdleBarriers(llvm::Function& kernel, unsigned axes);

}  // namespace poclstatic::cpu
