#pragma once

namespace llvm {
class Function;
}

namespace poclstatic::cpu {

/// Makes a relaxed atomic minimum or maximum look before it writes. Most change nothing, and are then a
/// plain load instead of a locked exchange that takes the cache line from every other core.
void skipIdleExtremes(llvm::Function& driver);

}  // namespace poclstatic::cpu
