#include "targets/gpu/transfers.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/sync.hpp"
#include "targets/gpu/grid.hpp"

namespace poclstatic::gpu {
namespace {

constexpr size_t minPieceSize = size_t{2} << 20;
constexpr size_t minSlotSize = size_t{128} << 10;
constexpr size_t maxPieceSize = size_t{8} << 20;

size_t pieceSizeFor(size_t size) {
  return std::min(size, std::clamp(std::bit_floor(size / 8), minPieceSize, maxPieceSize));
}

void waitFor(std::unique_ptr<Fence>& fence) {
  while (fence && !spinUntil([&] { return fence->passed(); })) sched_yield();
  fence.reset();
}

}  // namespace

/// No running command can be using bytes that are stale.
void Transfers::upload(uint64_t target, const std::byte* source, size_t size) {
  copy({target}, {addressOf(source), true}, {size, 1, 1}, LaneState::Done);
}

void Transfers::download(std::byte* target, uint64_t source, size_t size) {
  copy({addressOf(target), true}, {source}, {size, 1, 1});
}

LaneState Transfers::copy(const Box& target, const Box& source, const Size3& extent, LaneState lane) {
  const size_t size = volume(extent);
  if (size == 0) return lane;
  const auto isDense = [&](const Box& box) {
    return (extent[1] == 1 || box.rowPitch == extent[0]) &&
           (extent[2] == 1 || box.slicePitch == extent[0] * extent[1]);
  };
  const auto isPageable = [](const Box& box) { return box.onHost && !box.isPinned; };
  const bool isRow = isDense(target) && isDense(source);
  if (isRow && isPageable(target) && !source.onHost && size <= maxInlineSize) {
    fetch(target.pointer(), source, size);
    return LaneState::Done;
  }
  const bool isStaged = isRow && (isPageable(target) || isPageable(source)) &&
                        (lane == LaneState::Done || size > maxInlineSize);
  if (!isStaged && !(target.onHost && source.onHost)) {
    stream_.copy(target, source, isRow ? Size3{size, 1, 1} : extent);
    if (!target.onHost) return LaneState::Busy;
    stream_.finish();
    return LaneState::Done;
  }

  if (lane == LaneState::Busy) stream_.finish();
  if (target.onHost && source.onHost) {
    copyOnHost(target, source, extent);
  } else if (target.onHost) {
    stageOut(target, source, size);
  } else {
    stageIn(target, source, size);
    // All later work follows the last piece, so nobody can tell that it is still on its way. Behind several
    // pieces, the wait would only be put on the next command's account.
    if (size > pieceSizeFor(size)) return LaneState::Busy;
  }
  return LaneState::Done;
}

void Transfers::copyOnHost(const Box& target, const Box& source, const Size3& extent) {
  forEachRow(target, source, extent, [&](std::byte* to, const std::byte* from) {
    host_.copyNow(to, from, extent[0], Staging::None);
  });
}

Ref<SharedAllocation> Transfers::pinned(size_t size) {
  const std::array<DeviceMemory*, 1> self{this};
  return make<SharedAllocation>(size, size_t{0}, self);
}

/// The copy follows the lane's work at once. That may last long, so it must not hold up the ring.
void Transfers::fetch(std::byte* target, const Box& source, size_t size) {
  Ref<SharedAllocation> pages;
  if (const std::scoped_lock lock(sparesLock_); !spares_.empty()) {
    pages = std::move(spares_.back());
    spares_.pop_back();
  }
  if (!pages) pages = pinned(maxInlineSize);
  stream_.copy({addressOf(pages->data), true}, source, {size, 1, 1});
  std::unique_ptr<Fence> moved = stream_.mark(Marking::Awaited);
  waitFor(moved);
  std::memcpy(target, pages->data, size);
  const std::scoped_lock lock(sparesLock_);
  spares_.push_back(std::move(pages));
}

Transfers::Slot& Transfers::nextSlot(size_t size) {
  if (filled_ != 0) lastSlot().moved = stream_.mark(Marking::Plain);
  filled_ = 0;
  Slot& slot = ring_[turn_++ % ring_.size()];
  waitFor(slot.moved);
  if (!slot.pages || slot.pages->size < size) slot.pages = pinned(std::max(std::bit_ceil(size), minSlotSize));
  return slot;
}

void Transfers::stageIn(const Box& target, const Box& source, size_t size) {
  const std::scoped_lock lock(staging_);
  const InLane side(InLane::side);
  const size_t pieceSize = pieceSizeFor(size);
  for (size_t at = 0; at < size; at += pieceSize) {
    const size_t length = std::min(pieceSize, size - at);
    // Small pieces share a slot, and so its fence.
    if (filled_ == 0 || filled_ + length > minSlotSize) nextSlot(length);
    std::byte* piece = lastSlot().pages->data + filled_;
    filled_ += roundUp(length, cacheLine);
    host_.copyNow(piece, source.pointer() + at, length, Staging::ToDevice);
    stream_.copy(target.plus(at), {addressOf(piece), true}, {length, 1, 1});
  }
}

void Transfers::stageOut(const Box& target, const Box& source, size_t size) {
  const std::scoped_lock lock(staging_);
  const InLane side(InLane::side);
  const size_t pieceSize = pieceSizeFor(size);
  for (size_t at = 0, requested = 0, oldest = turn_; at < size; at += pieceSize, ++oldest) {
    for (; requested < size && turn_ - oldest < ring_.size(); requested += pieceSize) {
      const size_t length = std::min(pieceSize, size - requested);
      Slot& slot = nextSlot(length);
      stream_.copy({addressOf(slot.pages->data), true}, source.plus(requested), {length, 1, 1});
      slot.moved = stream_.mark(Marking::Awaited);
    }
    Slot& slot = ring_[oldest % ring_.size()];
    waitFor(slot.moved);
    host_.copyNow(target.pointer() + at, slot.pages->data, std::min(pieceSize, size - at),
                  Staging::FromDevice);
  }
}

bool Transfers::fillsWords(uint64_t address, const Size3& extent, std::span<const std::byte> pattern) {
  constexpr size_t word = sizeof(uint32_t);
  return extent[1] * extent[2] == 1 && address % word == 0 && extent[0] % word == 0 &&
         (pattern.size() <= word ||
          std::ranges::equal(pattern.subspan(word), pattern.first(pattern.size() - word)));
}

/// Writes a seed, and then doubles what has been written along each axis in turn.
void Transfers::fill(const Box& target, const Size3& extent, std::span<const std::byte> pattern) {
  if (extent[0] == 0) return;
  std::array<std::byte, 4096> seed;
  const bool words = !target.onHost && fillsWords(target.address, extent, pattern);
  Size3 done{words ? sizeof(uint32_t) : std::min(seed.size(), extent[0]), 1, 1};
  for (size_t at = 0; at < done[0]; ++at) seed[at] = pattern[at % pattern.size()];
  if (words) {
    uint32_t word = 0;
    std::memcpy(&word, seed.data(), sizeof word);
    return stream_.fillWords(target.address, word, extent[0] / sizeof word);
  }
  copy(target, {addressOf(seed.data()), true}, done);
  const Size3 pitch{1, target.rowPitch, target.slicePitch};
  for (size_t axis = 0; axis < 3; ++axis) {
    while (done[axis] < extent[axis]) {
      Size3 step = done;
      step[axis] = std::min(done[axis], extent[axis] - done[axis]);
      copy(target.plus(done[axis] * pitch[axis]), target, step);
      done[axis] += step[axis];
    }
  }
}

}  // namespace poclstatic::gpu
