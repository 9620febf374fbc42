#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// `int i += get_global_size(0)` comes out of the optimiser as a 64-bit phi that may have wrapped. Where
/// only its low half is used, this gives it 32 bits again, and with them an exact stride.
void narrowCounters(llvm::Function& function);

}  // namespace poclstatic::cpu
