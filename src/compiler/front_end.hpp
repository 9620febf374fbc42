#pragma once

#include <memory>
#include <string>

#include "compiler/included_files.hpp"
#include "compiler/options.hpp"
#include "runtime/compiler.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace poclstatic {

/// What a translation says besides its code.
struct Report {
  std::string log;
  IncludedFiles files;
  bool repeatable = true;  // it did not ask for the date or the time
};

/// Translates OpenCL C or C++ for OpenCL to unoptimised `spir64` IR, in which the opaque types are
/// pointers. Null after an error. Call it inside runIsolated.
std::unique_ptr<llvm::Module> translateSource(const BuildInput& input, const Options& options,
                                              const LanguageSupport& support, llvm::LLVMContext& context,
                                              Report& report);

}  // namespace poclstatic
