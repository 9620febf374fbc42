#pragma once

#include <catch2/generators/catch_generators_range.hpp>

#include "support/opencl.hpp"

namespace test {

/// Runs its case once for each size of vector that this processor has, or just once with a compiler.
struct LevelFixture : Fixture {
  static std::vector<std::string> levelOptions() {
#ifdef __x86_64__
    std::vector<std::string> options{"--target=x86-64"};
    if (__builtin_cpu_supports("x86-64-v3")) options.emplace_back("--target=x86-64-v3");
    if (__builtin_cpu_supports("x86-64-v4")) options.emplace_back("--target=x86-64-v4");
    return options;
#else
    return {"--target=aarch64"};
#endif
  }

  Program atEachLevel(const std::string& source, const std::string& options = "") const {
    const bool compiles = info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
    const std::string level =
        GENERATE_COPY(from_range(compiles ? std::vector<std::string>{""} : levelOptions()));
    UNSCOPED_INFO(level);
    return build(source, level + " -cl-std=CL3.0 " + options);
  }
};

}  // namespace test
