#include "compiler/llvm_startup.hpp"

namespace poclstatic {

void startLlvm() {}

}  // namespace poclstatic
