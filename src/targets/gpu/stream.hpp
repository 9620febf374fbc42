// What the code that GPU targets share asks of a driver.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "runtime/module.hpp"

namespace poclstatic::gpu {

/// The corner of a box of bytes.
struct Box {
  uint64_t address = 0;
  bool onHost = false;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  bool isPinned = false;

  std::byte* pointer() const { return std::bit_cast<std::byte*>(address); }
  Box plus(size_t bytes) const { return {address + bytes, onHost, rowPitch, slicePitch, isPinned}; }
};

/// Gives the start of each row of two boxes that are on the host.
void forEachRow(const Box& target, const Box& source, const Size3& extent, const auto& visit) {
  for (size_t z = 0; z < extent[2]; ++z) {
    for (size_t y = 0; y < extent[1]; ++y) {
      const auto row = [&](const Box& box) { return box.pointer() + z * box.slicePitch + y * box.rowPitch; };
      visit(row(target), row(source));
    }
  }
}

/// A point in a lane.
class Fence {
 public:
  virtual ~Fence() = default;
  /// Throws Error if the device has failed.
  virtual bool passed() = 0;
  /// For timed fences that have been passed: when that was by the host's clock, and more exactly how many
  /// nanoseconds after another.
  virtual uint64_t time() = 0;
  virtual uint64_t since(Fence& earlier) = 0;
};

/// What a fence is for. A thread is about to spin on an awaited one, so it is worth more to see it pass
/// sooner.
enum class Marking : uint8_t { Plain, Timed, Awaited };

/// While it lives, the thread's calls of a stream go to this lane. Otherwise they go to the side lane.
class InLane {
 public:
  /// For work that waits for no command. What any lane is given later follows it.
  static constexpr size_t side = SIZE_MAX;

  explicit InLane(size_t lane) : previous_(std::exchange(current_, lane)) {}
  InLane(const InLane&) = delete;
  InLane& operator=(const InLane&) = delete;
  ~InLane() { current_ = previous_; }
  static size_t current() { return current_; }

 private:
  static constinit inline thread_local size_t current_ = side;
  size_t previous_;
};

/// One GPU and its lanes of work, each of which runs in order and never waits for the host. Thread-safe.
/// Failures throw Error.
class Stream {
 public:
  virtual ~Stream() = default;

  /// A stream with one lane may take the side lane for the same.
  virtual size_t laneCount() const { return 1; }
  /// Holds the lane back until a point in another has been passed.
  virtual void follow(Fence& /*fence*/) {}

  /// Both take effect in the order of the side lane.
  virtual uint64_t allocate(size_t size) = 0;
  virtual void release(uint64_t address) noexcept = 0;
  /// Host memory for `pin`, from a driver that can pin no other.
  virtual std::shared_ptr<std::byte> provide(size_t /*size*/, size_t /*alignment*/) { return nullptr; }
  /// Pins whole pages of the host's, and maps them at the same addresses, while the result lives.
  virtual std::shared_ptr<void> pin(std::byte* pages, size_t size) = 0;

  /// At least one box is on the device. If the other is not pinned, the call returns once it has finished
  /// with that.
  virtual void copy(const Box& target, const Box& source, const Size3& extent) = 0;
  virtual void fillWords(uint64_t address, uint32_t word, size_t count) = 0;
  virtual std::unique_ptr<Fence> mark(Marking marking) = 0;
  virtual void finish() = 0;

  /// Keeps the launches, fills and copies within the device that `issue` makes, instead of running them.
  /// A stream that cannot record keeps nothing, and does not call it.
  virtual std::shared_ptr<void> record(const std::function<void()>& /*issue*/) { return nullptr; }
  virtual void replay(void* /*recording*/) {}

  /// The process is exiting and the stream is idle. The driver's own exit handler is still to come.
  virtual void close() {}
  /// The same for a stream that stays busy, and so goes on being polled.
  virtual void abandon() {}
};

}  // namespace poclstatic::gpu
