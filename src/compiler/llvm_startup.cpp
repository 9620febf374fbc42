#include "compiler/llvm_startup.hpp"

extern "C" {

using Constructor = void (*)();

// The linker scripts in archive/ and dropin/ gather the bundled libraries' constructors between these.
[[gnu::visibility("hidden")]] extern const Constructor poclstaticDeferredBegin[];
[[gnu::visibility("hidden")]] extern const Constructor poclstaticDeferredEnd[];
}

namespace poclstatic {

void startLlvm() {
  [[maybe_unused]] static const bool started = [] {
    for (const Constructor* next = poclstaticDeferredBegin; next != poclstaticDeferredEnd; ++next) (*next)();
    return true;
  }();
}

}  // namespace poclstatic
