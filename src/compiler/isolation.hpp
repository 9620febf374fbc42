#pragma once

#include <cstddef>
#include <functional>

namespace poclstatic {

/// Runs work that uses LLVM, on a large stack and in the default floating-point mode, whatever the
/// calling thread has. What the work throws is rethrown, and a fatal error of LLVM's becomes an Error.
/// Only after an Error of its own is the work's stack unwound, so hold no lock there. A fork waits for it.
void runIsolated(const std::function<void()>& work);

/// Bytes of the stack that the running work has used.
size_t isolatedStackDepth();

}  // namespace poclstatic
