#pragma once

namespace llvm {
class Function;
}

namespace poclstatic {

/// Kernels add floats atomically by repeating a compare-and-exchange until it succeeds. Such a loop looks
/// like a wait, which rules out vectors, and is slow on a GPU; this makes it one atomic operation. Returns
/// whether it found any.
bool collapseRetryLoops(llvm::Function& body);

}  // namespace poclstatic
