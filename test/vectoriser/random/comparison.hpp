#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel.hpp"

namespace test::random {

/// How a program reaches the library. SPIR-V comes from Clang 15 and llvm-spirv.
enum class Route : uint8_t { Source, Spirv, OptimisedSpirv };

/// Build options that force each kind of code.
const std::vector<std::string>& plans();

/// Thrown if the other process cannot translate a program, which is no fault of the library's.
struct NoSpirv {};

/// Kernels that share one program, and what they compute from source, unoptimised and at width 1.
class Comparison {
 public:
  Comparison(std::span<const RandomKernel> kernels, Route route);

  /// Where the first kernel that differs under the plan does so, or nothing.
  std::string difference(const std::string& plan);

 private:
  using Results = std::vector<std::vector<cl_uint>>;

  Results run(cl_program object, const std::string& options) const;

  Fixture cl_;
  std::span<const RandomKernel> kernels_;
  Buffer<cl_uint> input_;
  Program fromSource_;
  Program fromSpirv_;
  /// By the options that the reference must share with a plan.
  std::map<std::string, Results> expected_;
};

}  // namespace test::random
