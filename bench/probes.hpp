#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bench {

/// The first argument of a process that is to call probe.
inline constexpr std::string_view probeFlag = "--probe";

/// The fresh process of a start-up row. Builds and runs each named row once, on a tiny input, and after each
/// sends its parent the seconds from source to result and its peak resident bytes.
void probe(std::span<const std::string> names);

}  // namespace bench
