#pragma once

#include <string>

#include "runtime/module.hpp"

namespace poclstatic {

/// The bytes that a module's digest stands for: all of it but the digest and the native code.
std::string serialiseContents(const Module& module);

}  // namespace poclstatic
