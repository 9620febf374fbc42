#include "compiler/native_code.hpp"

#include <algorithm>

#include "compiler/identity.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

std::string nameOf(std::string_view target, const KernelInfo& kernel) {
  return std::string(libraryIdentity).append(" ").append(target).append(" ").append(kernel.name);
}

}  // namespace

void storeNativeCode(Module& module, std::string_view target, const KernelInfo& kernel, std::string bytes) {
  module.nativeCode[nameOf(target, kernel)] = std::move(bytes);
}

const std::string* findNativeCode(const Module& module, std::string_view target, const KernelInfo& kernel) {
  const auto found = module.nativeCode.find(nameOf(target, kernel));
  return found != module.nativeCode.end() ? &found->second : nullptr;
}

bool hasNativeCode(const Module& module, std::string_view target) {
  return std::ranges::all_of(module.kernels, [&](const KernelInfo& kernel) {
    return findNativeCode(module, target, kernel) != nullptr;
  });
}

void failForLackOfNativeCode(const Module& module, const std::string& target) {
  const bool isForeign =
      !module.nativeCode.empty() && !module.nativeCode.begin()->first.starts_with(libraryIdentity);
  const std::string lack = isForeign ? "the binary's native code is from another version of poclstatic"
                                     : "the binary has no native code for this device";
  fail(CL_INVALID_BINARY,
       lack + ", and this build has no compiler. Give the binary, or its source, to version " +
           POCLSTATIC_VERSION " of the offline compiler: poclstatic-cc --target=" + target +
           " FILE -o FILE.bin");
}

}  // namespace poclstatic
