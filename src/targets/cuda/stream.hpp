#pragma once

#include <cfenv>
#include <mutex>
#include <vector>

#include "runtime/sync.hpp"
#include "targets/cuda/allocations.hpp"
#include "targets/cuda/driver.hpp"
#include "targets/gpu/stream.hpp"

namespace poclstatic::cuda {

/// A CUDA stream for each lane, and a pool of memory in a GPU's primary context, which the host may be using
/// too.
class Stream final : public gpu::Stream {
 public:
  /// Makes the context the thread's current one while it lives, and then gives the host's back. The driver's
  /// arithmetic must not meet the host's traps either.
  class Scope {
   public:
    explicit Scope(const Stream& stream);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const Driver& driver_;
    femode_t hostsMode_{};
    bool pushed_;
  };

  Stream(const Driver& driver, CUdevice device);

  const Driver& driver() const { return driver_; }
  /// Where this thread's work goes: its lane, or its recording. Needs a Scope.
  CUstream handle();

  size_t laneCount() const override { return lanes_.size(); }
  void follow(gpu::Fence& fence) override;
  uint64_t allocate(size_t size) override;
  void release(uint64_t address) noexcept override;
  std::shared_ptr<void> pin(std::byte* pages, size_t size) override;
  void copy(const gpu::Box& target, const gpu::Box& source, const Size3& extent) override;
  void fillWords(uint64_t address, uint32_t word, size_t count) override;
  std::unique_ptr<gpu::Fence> mark(gpu::Marking marking) override;
  void finish() override;
  std::shared_ptr<void> record(const std::function<void()>& issue) override;
  void replay(void* recording) override;
  void close() override;

 private:
  class Fence;
  struct Epoch;
  struct Lane {
    CUstream stream = nullptr;
    std::atomic<uint64_t> sideWorkFollowed{0};
  };

  void noteWork();
  std::shared_ptr<const Epoch> currentEpoch();
  void copyRow(const gpu::Box& target, const gpu::Box& source, size_t size);
  void copyBox(const gpu::Box& target, const gpu::Box& source, const Size3& extent);

  const Driver& driver_;
  CUcontext context_ = nullptr;
  std::array<Lane, 4> lanes_;
  CUstream side_ = nullptr;
  std::atomic<uint64_t> sideWork_{0};
  CUstream clock_ = nullptr;  // always idle
  CUstream recorder_ = nullptr;
  CUmemoryPool pool_ = nullptr;
  Allocations allocations_;
  std::atomic<bool> closed_{false};
  std::mutex recording_;
  Lock sparesLock_;
  std::array<std::vector<CUevent>, 2> spareEvents_;  // untimed, timed
  /// Pinned, and written by the device behind the awaited fences, which take the words in turn.
  alignas(4096) std::array<std::atomic<uint32_t>, 1024> signals_{};
  std::shared_ptr<void> signalsPinned_;
  std::atomic<uint32_t> lastTicket_{0};
  std::mutex epochMutex_;
  std::shared_ptr<const Epoch> epoch_;
};

}  // namespace poclstatic::cuda
