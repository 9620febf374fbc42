#pragma once

#include <mutex>
#include <span>

#include "runtime/device.hpp"
#include "runtime/residency.hpp"
#include "runtime/shared_memory.hpp"
#include "targets/gpu/stream.hpp"

namespace poclstatic::gpu {

/// Copies and fills between any boxes, in the order of the stream. Large copies from or to the host go
/// through a ring of pinned pieces, which all cores fill or empty while the device moves the others.
class Transfers final : public DeviceMemory {
 public:
  Transfers(Stream& stream, Device& host) : stream_(stream), host_(host) {}

  uint64_t allocate(size_t size) override { return stream_.allocate(size); }
  void release(uint64_t address) noexcept override { stream_.release(address); }
  void upload(uint64_t target, const std::byte* source, size_t size) override;
  void download(std::byte* target, uint64_t source, size_t size) override;
  std::shared_ptr<std::byte> provide(size_t size, size_t alignment) override {
    return stream_.provide(size, alignment);
  }
  std::shared_ptr<void> reach(std::byte* pages, size_t size) override { return stream_.pin(pages, size); }

  void copy(const Box& target, const Box& source, const Size3& extent);
  void fill(const Box& target, const Size3& extent, std::span<const std::byte> pattern);
  /// Whether a fill of the device's memory needs nothing from the host's.
  static bool fillsWords(uint64_t address, const Size3& extent, std::span<const std::byte> pattern);

 private:
  void copyOnHost(const Box& target, const Box& source, const Size3& extent);
  void stage(const Box& target, const Box& source, size_t size);

  Stream& stream_;
  Device& host_;
  std::mutex staging_;
  Ref<SharedAllocation> ring_;
};

}  // namespace poclstatic::gpu
