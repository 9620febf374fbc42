#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace poclstatic {

inline constexpr size_t digestLength = 32;

/// A cryptographic hash of the joined parts, in hexadecimal. Usable outside runIsolated.
std::string digest(std::initializer_list<std::string_view> parts);

}  // namespace poclstatic
