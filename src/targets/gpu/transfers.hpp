#pragma once

#include <array>
#include <mutex>
#include <span>

#include "runtime/device.hpp"
#include "runtime/residency.hpp"
#include "runtime/shared_memory.hpp"
#include "targets/gpu/stream.hpp"

namespace poclstatic::gpu {

/// What is known of a lane, as far as one command and those that it follows are concerned.
enum class LaneState : uint8_t { Busy, Done };

/// Copies and fills between any boxes. Copies from or to pageable memory go through a ring of pinned pieces,
/// which all cores fill or empty while the device moves the others.
class Transfers final : public DeviceMemory {
 public:
  /// Drivers put this much straight into a lane.
  static constexpr size_t maxInlineSize = size_t{64} << 10;

  Transfers(Stream& stream, Device& host) : stream_(stream), host_(host) {}

  uint64_t allocate(size_t size) override { return stream_.allocate(size); }
  void release(uint64_t address) noexcept override { stream_.release(address); }
  void upload(uint64_t target, const std::byte* source, size_t size) override;
  void download(std::byte* target, uint64_t source, size_t size) override;
  std::shared_ptr<std::byte> provide(size_t size, size_t alignment) override {
    return stream_.provide(size, alignment);
  }
  std::shared_ptr<void> reach(std::byte* pages, size_t size) override { return stream_.pin(pages, size); }

  /// Given the lane's state before the copy, returns that after it. A target on the host has been written.
  LaneState copy(const Box& target, const Box& source, const Size3& extent, LaneState lane = LaneState::Busy);
  void fill(const Box& target, const Size3& extent, std::span<const std::byte> pattern);
  /// Whether a fill of the device's memory needs nothing from the host's.
  static bool fillsWords(uint64_t address, const Size3& extent, std::span<const std::byte> pattern);

 private:
  struct Slot {
    Ref<SharedAllocation> pages;
    std::unique_ptr<Fence> moved;
  };

  void copyOnHost(const Box& target, const Box& source, const Size3& extent);
  Ref<SharedAllocation> pinned(size_t size);
  void fetch(std::byte* target, const Box& source, size_t size);
  Slot& nextSlot(size_t size);
  Slot& lastSlot() { return ring_[(turn_ - 1) % ring_.size()]; }
  void stageIn(const Box& target, const Box& source, size_t size);
  void stageOut(const Box& target, const Box& source, size_t size);

  Stream& stream_;
  Device& host_;
  std::mutex staging_;
  std::array<Slot, 4> ring_;
  size_t turn_ = 0;
  size_t filled_ = 0;  // the bytes of the last slot that uploads have used, with no fence behind them yet
  Lock sparesLock_;
  std::vector<Ref<SharedAllocation>> spares_;  // for small reads
};

}  // namespace poclstatic::gpu
