#pragma once

#include "targets/cuda/codegen/variant.hpp"

namespace poclstatic::cuda {

/// Compiles a kernel to PTX for a compute capability such as 90, or any later one. Call it inside
/// runIsolated. Throws Error.
Variant generatePtx(const Module& program, const KernelInfo& kernel, const Facts& facts, unsigned capability);

}  // namespace poclstatic::cuda
