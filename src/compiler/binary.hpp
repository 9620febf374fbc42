#pragma once

#include <string>
#include <string_view>

#include "runtime/module.hpp"

namespace poclstatic {

inline constexpr std::string_view binaryMagic = "poclstatic\r\n\x1a\n\x01\x02";

/// The bytes that a module's digest stands for: all of it but the digest and the native code.
std::string serialiseContents(const Module& module);

}  // namespace poclstatic
