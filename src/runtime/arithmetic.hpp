#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "runtime/error.hpp"

namespace poclstatic {

/// Sums and products of sizes that the application chose. Overflow throws `code`.
inline size_t checkedAdd(size_t left, size_t right, cl_int code = CL_INVALID_VALUE) {
  size_t sum = 0;
  require(!__builtin_add_overflow(left, right, &sum), code, "a size or offset overflows");
  return sum;
}

inline size_t checkedMultiply(size_t left, size_t right, cl_int code = CL_INVALID_VALUE) {
  size_t product = 0;
  require(!__builtin_mul_overflow(left, right, &product), code, "a size or offset overflows");
  return product;
}

constexpr size_t divideRoundingUp(size_t value, size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr size_t roundUp(size_t value, size_t multiple) {
  return divideRoundingUp(value, multiple) * multiple;
}

inline uintptr_t addressOf(const void* pointer) { return std::bit_cast<uintptr_t>(pointer); }

/// How far it is to the next multiple of `alignment`, a power of two.
inline size_t gapToAlignment(const void* pointer, size_t alignment) {
  return -addressOf(pointer) & (alignment - 1);
}

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static AddressRange of(const void* start, size_t size) {
    return {addressOf(start), addressOf(start) + size};
  }
  size_t size() const { return end - begin; }
  bool overlaps(const AddressRange& other) const { return begin < other.end && other.begin < end; }
};

}  // namespace poclstatic
