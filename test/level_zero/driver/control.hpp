// What a test can ask of the test driver, and learn from it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace test_driver {

inline constexpr const char* injectedWarning = "an injected warning";
inline constexpr const char* injectedError = "an injected error";

struct Control {
  // Each of these counts down, and acts when it reaches zero.
  std::atomic<int> buildsUntilFailure{0};
  std::atomic<int> launchesUntilLoss{0};
  std::atomic<bool> buildsWarn{false};
  std::atomic<bool> refusesNativeBinaries{false};
  std::atomic<bool> lacksDeviceMemory{false};
  std::atomic<bool> lacksHostMemory{false};

  /// Allocations, modules, kernels and build logs.
  std::atomic<int> liveObjects{0};
  std::atomic<int> events{0};
  std::atomic<int> spirvBuilds{0};
  std::atomic<size_t> hashOfLastSpirv{0};
};

}  // namespace test_driver

extern "C" [[gnu::visibility("default")]] test_driver::Control* testDriverControl();
