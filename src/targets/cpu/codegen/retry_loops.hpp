#pragma once

namespace llvm {
class Function;
}

namespace poclstatic::cpu {

/// Kernels add floats atomically by repeating a compare-and-exchange until it succeeds. Such a loop looks
/// like a wait, which rules out vectors; this makes it one atomic operation. Returns whether it found any.
bool collapseRetryLoops(llvm::Function& body);

}  // namespace poclstatic::cpu
