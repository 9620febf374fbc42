#pragma once

#include <cstdint>
#include <string>

#include "support/client.hpp"

namespace test {

/// A kernel without races or undefined behaviour, and a launch for it:
///   kernel void k(global uint* out, global uint* totals, global const uint* in, int width, uint rounds)
struct RandomKernel {
  static constexpr size_t inputSize = 1 << 14;
  static constexpr size_t outputsPerItem = 25;
  static constexpr size_t totalCount = 16;

  explicit RandomKernel(uint32_t seed);

  size_t itemCount() const;

  std::string source;
  Range range;
  cl_int width = 0;
  cl_uint rounds = 0;
};

}  // namespace test
