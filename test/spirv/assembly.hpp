#pragma once

// Terse SPIR-V assembly. A module is one kernel, `k`, whose first parameter is `%out`, a CrossWorkgroup
// pointer to uint, and in which `%id` is the global id. Statements end at a line break or a semicolon, and
// each finds its own section: an OpFunctionParameter outside a function adds a parameter to the kernel.
// These are declared where they are first used:
//
//   %uint, %float4, %bool2     scalars and vectors, named as in OpenCL C
//   %Function.uint             a pointer type
//   #uint:-1, #float2:1.5,2    constants, and #bool:true

#include <cstdint>
#include <string>
#include <vector>

#include "support/opencl.hpp"

namespace test {

using Words = std::vector<uint32_t>;

/// Ordinary assembly. If SPIRV_SEED_DIR names a directory, the module is also saved there, for the fuzzer.
Words assembleText(const std::string& text, unsigned minorVersion = 4);
/// Terse assembly; without statements of its own the module has no kernel.
Words assemble(const std::string& statements);

/// Statements that store %r in the work-item's own word of %out.
inline const std::string storeResult =
    "; %own = OpPtrAccessChain %CrossWorkgroup.uint %out %id; OpStore %own %r";

/// The bytes of a constant such as uint2:1,-1.
std::vector<uint8_t> constantBytes(const std::string& constant);

/// Statements that leave a value in %r, and that value.
struct Expression {
  std::string statements;
  std::string expected;
};

const std::vector<Expression>& expressions();
/// Stores %r through %out.
Words assemble(const Expression& expression);

struct SpirvFixture : Fixture {
  Program load(const Words& words) const;
  /// Throws, with the log, if the build fails.
  Program built(Program program) const;
  /// False if they use integers of more than 64 bits, and the device lacks that extension.
  bool takes(const std::string& statements) const;
  Kernel kernelOf(const std::string& statements) const;
  /// What the kernel leaves in `count` words of %out.
  template <typename... Arguments>
  std::vector<uint32_t> results(const std::string& statements, size_t count, const Range& range,
                                const Arguments&... arguments) const {
    const auto out = zeros<uint32_t>(count);
    run(kernelOf(statements), range, out, arguments...);
    return read(out);
  }
};

}  // namespace test
