#pragma once

#include <functional>

namespace poclstatic {

/// Runs work that uses LLVM, on a large stack and in the default floating-point mode, whatever the
/// calling thread has. What the work throws is rethrown, and a fatal error of LLVM's becomes an Error.
void runIsolated(const std::function<void()>& work);

}  // namespace poclstatic
