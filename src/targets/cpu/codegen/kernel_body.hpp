#pragma once

#include <llvm/IR/Module.h>

#include "runtime/module.hpp"

namespace poclstatic::cpu {

struct KernelBody {
  llvm::Function* function;
  uint64_t localVariableBytes;
};

/// Makes a function without parameters that does what one work-item does. Arguments and `local` variables
/// become primitives. Every callee that uses a primitive is inlined, and so are the others within a budget.
KernelBody makeKernelBody(llvm::Module& module, const KernelInfo& kernel, bool fusesMultiplyAdd);

}  // namespace poclstatic::cpu
