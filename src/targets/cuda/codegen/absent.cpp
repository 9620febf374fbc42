// Takes the place of the code generator in a build without the compiler.

#include "compiler/native_code.hpp"
#include "targets/cuda/codegen/generate.hpp"
#include "targets/cuda/stored_code.hpp"

namespace poclstatic::cuda {

Variant generatePtx(const Module& program, const KernelInfo& kernel, const Facts& /*facts*/,
                    unsigned capability) {
  for (const unsigned stored : storedCapabilities) {
    const std::string* bytes = findNativeCode(program, targetName(stored), kernel);
    if (bytes != nullptr && stored <= capability) return unpackVariant(*bytes);
  }
  failForLackOfNativeCode(program, targetName(storedCapabilities.back()));
}

}  // namespace poclstatic::cuda
