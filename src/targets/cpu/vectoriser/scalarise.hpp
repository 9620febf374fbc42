#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// Splits the source's vector operations that vary between work-items into scalar ones, so that each
/// component has a shape and a register of its own. Loads and stores stay whole.
void scalarise(llvm::Function& function, unsigned axes);

}  // namespace poclstatic::cpu
