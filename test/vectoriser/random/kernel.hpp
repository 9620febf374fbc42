#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/client.hpp"

namespace test::random {

/// A choice of a rule, with a derivation for each rule that the choice names.
struct Derivation {
  std::string rule;
  std::string choice;
  std::vector<Derivation> parts;
};

/// A kernel without races or undefined behaviour, and a launch for it. Most are small.
struct RandomKernel {
  static constexpr size_t inputSize = 1 << 16;
  static constexpr size_t outputsPerItem = 47;
  static constexpr size_t totalCount = 17;
  static constexpr size_t largestGroup = 256;

  explicit RandomKernel(uint32_t seed);

  std::string name() const { return "k" + std::to_string(seed); }
  /// To follow the prelude.
  std::string source() const;
  size_t itemCount() const;
  std::string describeLaunch() const;

  uint32_t seed;
  Derivation derivation;
  /// The choices of the capitalised rules.
  std::map<std::string, std::string> traits;
  Range range;
  cl_int width = 0;
  cl_uint rounds = 0;
};

/// Simplifies a kernel for as long as it stays interesting.
RandomKernel reduce(RandomKernel kernel, const std::function<bool(const RandomKernel&)>& isInteresting);

}  // namespace test::random
