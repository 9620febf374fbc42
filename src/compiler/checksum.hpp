#pragma once

#include <cstdint>
#include <string_view>

namespace poclstatic {

/// The CRC-32 of zlib, which a build without the compiler does not have.
uint32_t checksum(std::string_view bytes);

}  // namespace poclstatic
