// Takes the place of the code generator in a build without the compiler.

#include "targets/cuda/codegen/generate.hpp"
#include "targets/cuda/stored_code.hpp"

namespace poclstatic::cuda {

Variant generatePtx(const Module& program, const KernelInfo& kernel, const Facts& /*facts*/,
                    unsigned capability) {
  return unpackVariant(*findNativeCode(program, requireStoredTarget(program, capability), kernel));
}

}  // namespace poclstatic::cuda
