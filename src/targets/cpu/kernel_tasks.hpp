#pragma once

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/host_memory.hpp"
#include "targets/cpu/kernel_code.hpp"
#include "targets/cpu/thread_pool.hpp"

namespace poclstatic::cpu {

inline void requirePrivateMemory(size_t arenaSize, size_t stackSize) {
  require(stackSize <= ThreadPool::workerStackSize / 4 * 3 && arenaSize <= hostMemorySize() / 4,
          CL_OUT_OF_RESOURCES, "the kernel needs more private memory than there is");
}

/// One launch of a kernel, for the pool. Throws Error.
class KernelTasks final : public Tasks {
 public:
  KernelTasks(KernelCode& code, const Dispatch& dispatch) : launch_(code, dispatch) {
    constexpr double longest = 1e18;
    count = launch_.taskCount();
    nanoseconds = static_cast<uint64_t>(std::min(longest, launch_.expectedNanoseconds()));
    bounded = launch_.bounded();
    arenaSize = launch_.arenaSize();
    stackSize = launch_.stackSize();
    requirePrivateMemory(arenaSize, stackSize);
  }
  void run(size_t first, size_t last, std::byte* arena) noexcept override { launch_.run(first, last, arena); }

 private:
  Launch launch_;
};

}  // namespace poclstatic::cpu
