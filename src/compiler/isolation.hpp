#pragma once

#include <cstddef>
#include <functional>

namespace poclstatic {

/// Runs work that uses LLVM, on a large stack and in the default floating-point mode, whatever the
/// calling thread has. What the work throws is rethrown, and a fatal error of LLVM's becomes an Error.
/// After such an error nothing on the work's stack is destroyed, so hold no lock there.
void runIsolated(const std::function<void()>& work);

/// Bytes of the stack that the running work has used.
size_t isolatedStackDepth();

}  // namespace poclstatic
