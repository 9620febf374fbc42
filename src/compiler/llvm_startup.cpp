#include "compiler/llvm_startup.hpp"

extern "C" {

using Constructor = void (*)();

// The linker scripts in archive/ and dropin/ gather the bundled libraries' constructors between these.
[[gnu::visibility("hidden")]] extern const Constructor poclstaticDeferredBegin[];
[[gnu::visibility("hidden")]] extern const Constructor poclstaticDeferredEnd[];

// The link sends every static object's destructor here, LLVM's and ours. None runs, so a build may be in
// progress when the host exits, or begin afterwards.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
}

namespace poclstatic {

void startLlvm() {
  [[maybe_unused]] static const bool started = [] {
    for (const Constructor* next = poclstaticDeferredBegin; next != poclstaticDeferredEnd; ++next) (*next)();
    return true;
  }();
}

}  // namespace poclstatic
