#pragma once

#include "targets/cuda/kernel.hpp"

namespace poclstatic::cuda {

/// A variant whose code is a cubin for this GPU, from the disk cache if it is there. Throws Error.
Variant assemble(const Target& target, const Module& module, const KernelInfo& kernel, const Facts& facts);

}  // namespace poclstatic::cuda
