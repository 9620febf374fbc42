#include "compiler/llvm_startup.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>

extern "C" {

using Constructor = void (*)();

// The linker scripts in archive/ and dropin/ gather the bundled libraries' constructors between these.
[[gnu::visibility("hidden")]] extern const Constructor poclstaticDeferredBegin[];
[[gnu::visibility("hidden")]] extern const Constructor poclstaticDeferredEnd[];

// The link puts this in the place of each function in archive/left-out/functions.txt.
void poclstaticLeftOut() {
  llvm::report_fatal_error("the program needs a part of LLVM that was left out", false);
}
}

namespace poclstatic {

void setLlvmOption(const char* name, const char* value) {
  llvm::cl::getRegisteredOptions()[name]->addOccurrence(0, name, value);
}

void startLlvm() {
  [[maybe_unused]] static const bool started = [] {
    for (const Constructor* next = poclstaticDeferredBegin; next != poclstaticDeferredEnd; ++next) (*next)();
    // For 128 bits, as in `long long`, the back ends would call a run-time library, which kernels lack.
    for (const char* name : {"expand-div-rem-bits", "expand-fp-convert-bits"}) setLlvmOption(name, "64");
    return true;
  }();
}

}  // namespace poclstatic
