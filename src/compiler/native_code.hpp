// Code made ahead of time, by target and kernel. It relies on the runtime's every detail, so it is filed
// under the identity of the library that made it, and no other finds it.
#pragma once

#include <string>
#include <string_view>

#include "runtime/module.hpp"

namespace poclstatic {

void storeNativeCode(Module& module, std::string_view target, const KernelInfo& kernel, std::string bytes);
/// Null if there is none.
const std::string* findNativeCode(const Module& module, std::string_view target, const KernelInfo& kernel);
/// For all of its kernels.
bool hasNativeCode(const Module& module, std::string_view target);

/// Throws CL_INVALID_BINARY. `target` is one that would serve.
[[noreturn]] void failForLackOfNativeCode(const Module& module, const std::string& target);

}  // namespace poclstatic
