#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace test_driver {

/// What a driver has to know of a module with one kernel.
struct Spirv {
  enum class Parameter : uint8_t { Word, Address, Local };

  /// Ends the process unless the module is valid, and within Level Zero's environment for this device.
  explicit Spirv(const std::string& bytes);

  std::vector<Parameter> parameters;
  uint32_t subGroupSize = 32;
  bool makesAddresses = false;  // from integers
};

}  // namespace test_driver
