#include "targets/cpu/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "architecture/architecture.hpp"
#include "targets/cpu/topology.hpp"

namespace poclstatic::cpu {
namespace {

constexpr size_t taskBytes = size_t{16} << 10;
constexpr size_t bytesPerNanosecond = 32;
/// One side of a copy for another device is in no cache.
constexpr size_t stagingSlowdown = 3;
/// A device reads slowly from the cores' own caches, where this much would stay.
constexpr size_t maxStreamedForDevice = size_t{4} << 20;
constexpr size_t nanosecondsPerRow = 4;
/// Shorter rows would leave too many lines half written.
constexpr size_t minStreamedRow = 1024;
/// Below this, a string instruction takes longer to start than to run.
constexpr size_t minStringStore = 1024;
constexpr size_t period = Fill::maxPatternSize;

size_t volume(const Size3& extent) { return extent[0] * extent[1] * extent[2]; }

/// Makes one row of rows that follow each other without a gap in every place.
template <class... Places>
Size3 joinRows(Size3 extent, const Places&... places) {
  if (extent[1] != 1 && !((places.rowPitch == extent[0]) && ...)) return extent;
  const size_t slice = extent[0] * extent[1];
  if (((places.slicePitch == slice) && ...)) return {slice * extent[2], 1, 1};
  return {slice, 1, extent[2]};
}

void measure(Tasks& tasks, const Size3& extent) {
  tasks.count = divideRoundingUp(volume(extent), taskBytes);
  tasks.nanoseconds = volume(extent) / bytesPerNanosecond + extent[1] * extent[2] * nanosecondsPerRow;
}

struct Span {
  size_t x;
  size_t y;
  size_t z;
  size_t size;
  std::byte* in(const Place& place) const {
    return place.address + z * place.slicePitch + y * place.rowPitch + x;
  }
};

template <class Visit>
void forEachSpan(const Size3& extent, size_t firstTask, size_t lastTask, const Visit& visit) {
  const size_t begin = firstTask * taskBytes;
  size_t left = std::min(lastTask * taskBytes, volume(extent)) - begin;
  Span span{begin, 0, 0, 0};
  if (begin >= extent[0] && left != 0) {
    const size_t row = begin / extent[0];
    span = {begin % extent[0], row % extent[1], row / extent[1], 0};
  }
  while (left != 0) {
    span.size = std::min(left, extent[0] - span.x);
    visit(span);
    left -= span.size;
    span.x = 0;
    if (++span.y == extent[1]) {
      span.y = 0;
      ++span.z;
    }
  }
}

/// Writes whole lines past the cache. The next 64 bytes are those at `offset & sourceMask` in the source.
void stream(std::byte* target, size_t size, const std::byte* source, size_t sourceMask = SIZE_MAX) {
  const size_t head = std::min(size, gapToAlignment(target, cacheLine));
  const size_t tail = size - (size - head) % cacheLine;
  std::memcpy(target, source, head);
  architecture::streamLines(target, source, head, tail, sourceMask);
  std::memcpy(target + tail, source + (tail & sourceMask), size - tail);
}

void storeWords(std::byte* target, size_t size, const std::byte* pattern) {
  const size_t head = gapToAlignment(target, cacheLine);
  std::memcpy(target, pattern, head);
  target += head;
  uint64_t word = 0;
  std::memcpy(&word, pattern + head, sizeof word);
  const size_t words = (size - head) / sizeof word;
  architecture::fillWords(reinterpret_cast<uint64_t*>(target), word, words);
  std::memcpy(target + words * sizeof word, &word, (size - head) % sizeof word);
}

Size3 meaningfulExtent(const Copy& copy) {
  if (!copy.contentSize) return joinRows(copy.extent, copy.source, copy.target);
  uint64_t content = 0;
  std::memcpy(&content, copy.contentSize->data(), sizeof content);
  return {std::min(copy.extent[0], content - std::min(content, copy.contentOffset)), 1, 1};
}

}  // namespace

CopyTasks::CopyTasks(const Copy& copy, Staging staging)
    : copy_(copy),
      extent_(meaningfulExtent(copy)),
      bypassesCache_(extent_[0] >= minStreamedRow &&
                     ((staging == Staging::ToDevice && volume(extent_) <= maxStreamedForDevice) ||
                      2 * volume(extent_) > lastLevelCacheSize())) {
  measure(*this, extent_);
  if (staging != Staging::None) nanoseconds *= stagingSlowdown;
}

void CopyTasks::run(size_t first, size_t last, std::byte* /*arena*/) noexcept {
  forEachSpan(extent_, first, last, [this](const Span& span) {
    const std::byte* source = span.in(copy_.source);
    std::byte* target = span.in(copy_.target);
    // A buffer that lives at a host pointer is often read into that very pointer.
    if (source == target) return;
    if (bypassesCache_) return stream(target, span.size, source);
    std::memmove(target, source, span.size);
  });
  if (bypassesCache_) architecture::fenceStreams();
}

FillTasks::FillTasks(const Fill& fill)
    : fill_(fill),
      extent_(joinRows(fill.extent, fill.target)),
      bypassesCache_(extent_[0] >= minStreamedRow && volume(extent_) > lastLevelCacheSize()),
      oneByte_(std::memcmp(fill.pattern.data(), fill.pattern.data() + 1, fill.patternSize - 1) == 0) {
  measure(*this, extent_);
  std::memcpy(repeated_.data(), fill.pattern.data(), period);
  for (size_t size = fill.patternSize; size < repeated_.size(); size *= 2) {
    std::memcpy(&repeated_[size], repeated_.data(), size);
  }
}

void FillTasks::fillSpan(std::byte* target, size_t size) const {
  if (bypassesCache_) return stream(target, size, repeated_.data(), period - 1);
  if (oneByte_) {
    std::memset(target, std::to_integer<int>(repeated_[0]), size);
    return;
  }
  if (fill_.patternSize <= sizeof(uint64_t) && size >= minStringStore)
    return storeWords(target, size, repeated_.data());
  // The start serves as the source of the rest, in pieces that stay in the first-level cache.
  constexpr size_t maxPiece = 8192;
  size_t done = std::min(size, repeated_.size());
  std::memcpy(target, repeated_.data(), done);
  while (done < size) {
    const size_t piece = std::min({done, size - done, maxPiece});
    std::memcpy(target + done, target, piece);
    done += piece;
  }
}

void FillTasks::run(size_t first, size_t last, std::byte* /*arena*/) noexcept {
  forEachSpan(extent_, first, last, [this](const Span& span) { fillSpan(span.in(fill_.target), span.size); });
  if (bypassesCache_) architecture::fenceStreams();
}

}  // namespace poclstatic::cpu
