#include "targets/gpu/transfers.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/sync.hpp"

namespace poclstatic::gpu {
namespace {

constexpr size_t minStagedSize = size_t{2} << 20;
constexpr size_t minPieceSize = size_t{1} << 20;
constexpr size_t maxPieceSize = size_t{8} << 20;
constexpr size_t pieceCount = 3;

std::byte* hostPointer(const Box& box) { return std::bit_cast<std::byte*>(box.address); }

void waitFor(Fence& fence) {
  while (!fence.passed()) sched_yield();
}

}  // namespace

void Transfers::upload(uint64_t target, const std::byte* source, size_t size) {
  copy({target}, {addressOf(source), true}, {size, 1, 1});
}

void Transfers::download(std::byte* target, uint64_t source, size_t size) {
  copy({addressOf(target), true}, {source}, {size, 1, 1});
  stream_.finish();  // The application may have pinned it.
}

void Transfers::copy(const Box& target, const Box& source, const Size3& extent) {
  const size_t size = extent[0] * extent[1] * extent[2];
  if (size == 0) return;
  if (target.onHost && source.onHost) return copyOnHost(target, source, extent);
  const auto isDense = [&](const Box& box) {
    return (extent[1] == 1 || box.rowPitch == extent[0]) &&
           (extent[2] == 1 || box.slicePitch == extent[0] * extent[1]);
  };
  if (!isDense(target) || !isDense(source)) return stream_.copy(target, source, extent);
  if (size >= minStagedSize && (target.onHost || source.onHost)) return stage(target, source, size);
  stream_.copy(target, source, {size, 1, 1});
}

void Transfers::copyOnHost(const Box& target, const Box& source, const Size3& extent) {
  stream_.finish();
  for (size_t z = 0; z < extent[2]; ++z) {
    for (size_t y = 0; y < extent[1]; ++y) {
      const auto row = [&](const Box& box) {
        return hostPointer(box.plus(z * box.slicePitch + y * box.rowPitch));
      };
      host_.copyNow(row(target), row(source), extent[0]);
    }
  }
}

void Transfers::stage(const Box& target, const Box& source, size_t size) {
  // Earlier work may be writing the source, or still reading the ring.
  const std::scoped_lock lock(staging_);
  stream_.finish();
  const std::array<DeviceMemory*, 1> self{this};
  if (!ring_) ring_ = make<SharedAllocation>(pieceCount * maxPieceSize, HostMemory::maxAlignment, self);
  const size_t pieceSize = std::clamp(std::bit_floor(size / 8), minPieceSize, maxPieceSize);
  const size_t pieces = divideRoundingUp(size, pieceSize);
  const auto slot = [&](size_t piece) {
    return Box{addressOf(ring_->data) + piece % pieceCount * pieceSize, true};
  };
  const auto length = [&](size_t piece) { return std::min(pieceSize, size - piece * pieceSize); };
  std::array<std::unique_ptr<Fence>, pieceCount> moved;
  const auto move = [&](size_t piece, const Box& to, const Box& from) {
    stream_.copy(to, from, {length(piece), 1, 1});
    moved[piece % pieceCount] = stream_.mark(false);
  };

  if (source.onHost) {
    for (size_t piece = 0; piece < pieces; ++piece) {
      if (piece >= pieceCount) waitFor(*moved[piece % pieceCount]);
      host_.copyNow(hostPointer(slot(piece)), hostPointer(source) + piece * pieceSize, length(piece));
      move(piece, target.plus(piece * pieceSize), slot(piece));
    }
    return;
  }
  for (size_t piece = 0, requested = 0; piece < pieces; ++piece) {
    for (; requested < std::min(pieces, piece + pieceCount); ++requested)
      move(requested, slot(requested), source.plus(requested * pieceSize));
    waitFor(*moved[piece % pieceCount]);
    host_.copyNow(hostPointer(target) + piece * pieceSize, hostPointer(slot(piece)), length(piece));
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
