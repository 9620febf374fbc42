#pragma once

#include <llvm/IR/Function.h>

#include "runtime/module.hpp"

namespace poclstatic::cpu {

/// Adds the function that the executor calls, as yet empty.
llvm::Function* declareEntry(llvm::Module& module);
/// Gives the primitives that are the same for a whole launch their values.
void bindLaunch(llvm::Function& entry, const KernelInfo& kernel, uint64_t localVariableBytes);

}  // namespace poclstatic::cpu
