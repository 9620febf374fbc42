#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace poclstatic::architecture {

inline bool fitsSigned(uint64_t value, unsigned bits) {
  return (value + (uint64_t{1} << (bits - 1))) >> bits == 0;
}

/// Writes the low bytes of a value. False if they do not hold it as a signed number.
inline bool patch(std::byte* place, uint64_t value, size_t size) {
  std::memcpy(place, &value, size);
  return size == sizeof value || fitsSigned(value, 8 * size);
}

}  // namespace poclstatic::architecture
