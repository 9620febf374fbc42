#pragma once

// The build options that begin with -poclstatic-.

#include <optional>
#include <string>

#include "runtime/module.hpp"

namespace poclstatic {

std::optional<std::string> hintOf(const Module& module, const std::string& name);
/// Zero or a power of two. Throws Error for anything else.
std::optional<unsigned> numberHint(const Module& module, const std::string& name, unsigned least,
                                   unsigned most);

/// Tests compare every plan with this tier: no optimiser, and one work-item at a time.
inline bool wantsReference(const Module& module) { return hintOf(module, "tier") == "reference"; }

}  // namespace poclstatic
