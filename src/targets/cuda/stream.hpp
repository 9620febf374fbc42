#pragma once

#include <mutex>
#include <vector>

#include "runtime/sync.hpp"
#include "targets/cuda/driver.hpp"
#include "targets/gpu/stream.hpp"

namespace poclstatic::cuda {

/// A stream and a pool of memory in a GPU's primary context, which the host may be using too.
class Stream final : public gpu::Stream {
 public:
  /// Makes the context the thread's current one while it lives, and then gives the host's back.
  class Scope {
   public:
    explicit Scope(const Stream& stream);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const Driver& driver_;
    bool pushed_;
  };

  Stream(const Driver& driver, CUdevice device);

  const Driver& driver() const { return driver_; }
  /// Where this thread's work goes, which differs while it records.
  CUstream handle() const;

  uint64_t allocate(size_t size) override;
  void release(uint64_t address) noexcept override;
  std::shared_ptr<void> pin(std::byte* pages, size_t size) override;
  void copy(const gpu::Box& target, const gpu::Box& source, const Size3& extent) override;
  void fillWords(uint64_t address, uint32_t word, size_t count) override;
  std::unique_ptr<gpu::Fence> mark(bool timed) override;
  void finish() override;
  std::shared_ptr<void> record(const std::function<void()>& issue) override;
  void replay(void* recording) override;

 private:
  class Fence;
  struct Epoch;
  std::shared_ptr<const Epoch> currentEpoch();
  void copyRow(const gpu::Box& target, const gpu::Box& source, size_t size);
  void copyBox(const gpu::Box& target, const gpu::Box& source, const Size3& extent);

  const Driver& driver_;
  CUcontext context_ = nullptr;
  CUstream work_ = nullptr;
  CUstream clock_ = nullptr;  // always idle
  CUstream recorder_ = nullptr;
  CUmemoryPool pool_ = nullptr;
  std::mutex recording_;
  Lock sparesLock_;
  std::array<std::vector<CUevent>, 2> spareEvents_;  // untimed, timed
  std::mutex epochMutex_;
  std::shared_ptr<const Epoch> epoch_;
};

}  // namespace poclstatic::cuda
