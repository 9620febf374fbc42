#pragma once

#include "targets/level_zero/command_list.hpp"

namespace poclstatic::level_zero {

/// A GPU's memory and its command list. The host's ordinary memory is copied through blocks of the driver's.
class Stream final : public gpu::Stream {
 public:
  explicit Stream(const Hardware& hardware);

  const Hardware& hardware() const { return hardware_; }
  CommandList& list() { return list_; }

  uint64_t allocate(size_t size) override;
  void release(uint64_t address) noexcept override;
  std::shared_ptr<std::byte> provide(size_t size, size_t alignment) override;
  std::shared_ptr<void> pin(std::byte* pages, size_t size) override;
  void copy(const gpu::Box& target, const gpu::Box& source, const Size3& extent) override;
  void fillWords(uint64_t address, uint32_t word, size_t count) override;
  std::unique_ptr<gpu::Fence> mark(gpu::Marking marking) override {
    return list_.mark(marking == gpu::Marking::Timed);
  }
  void finish() override { list_.finish(); }
  void abandon() override { Call::endAll(); }

 private:
  void copyDirectly(const gpu::Box& target, const gpu::Box& source, const Size3& extent);
  /// Returns a copy that stays as it is until what is appended next has run. Needs `uploading_`.
  gpu::Box stash(const gpu::Box& source, const Size3& extent);

  const Hardware& hardware_;
  Driver& driver_;
  CommandList list_;
  std::mutex uploading_;
  std::shared_ptr<std::byte> uploads_;
  size_t stashed_ = 0;
  std::mutex downloading_;
  std::shared_ptr<std::byte> downloads_;
};

}  // namespace poclstatic::level_zero
