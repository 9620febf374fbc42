#pragma once

#include "compiler/options.hpp"
#include "runtime/module.hpp"

namespace llvm {
class Module;
}

namespace poclstatic {

/// Readies freshly translated code for linking, and records in it the options that bind its kernels.
void prepareObject(llvm::Module& code, const Options& options, bool isFromSource);

/// Checks and lowers fully linked code, and describes its kernels and data in `module`. Throws Error, with
/// lines for the build log.
void makeExecutable(llvm::Module& code, const Options& options, Module& module);

}  // namespace poclstatic
