#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// Makes a plain store of each masked one that has a single lane on. The x86 back end would do the same, but
/// where the value was truncated it stores the lane at its width from before.
void unmaskLoneStores(llvm::Function& function);

}  // namespace poclstatic::cpu
