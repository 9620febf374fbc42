#pragma once

#include <memory>

#include "runtime/module.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace poclstatic {

/// What every target starts from: one kernel of an executable, with only the code that it reaches.
///
/// The result is unoptimised `spir64` IR. The kernel keeps its name and its parameters, one per
/// ArgumentInfo; everything else is internal. Built-ins are linked, so the only declarations left are
/// LLVM's intrinsics and those of builtins/primitives.h. Images, samplers and the other opaque types
/// are pointers, integer division is total, and the only global variables are constants and the
/// kernel's `local` variables. Call it inside runIsolated.
std::unique_ptr<llvm::Module> extractKernel(const Module& module, const KernelInfo& kernel,
                                            llvm::LLVMContext& context, bool keepsDebugInfo = false);

}  // namespace poclstatic
