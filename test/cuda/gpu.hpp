#pragma once

#include <numeric>

#include "support/opencl.hpp"

namespace test {

/// The first GPU. Without one, the test is skipped.
struct Gpu : Fixture {
  Gpu() : Fixture(typeOrSkip()) {}

  static cl_device_type typeOrSkip() {
    cl_uint count = 0;
    if (clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND)
      SKIP("there is no GPU");
    return CL_DEVICE_TYPE_GPU;
  }
};

inline std::vector<int> counting(size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline constexpr const char* incrementSource =
    "kernel void increment(global int* v) { ++v[get_global_id(0)]; }";

}  // namespace test
