#include "targets/cpu/kernel_code.hpp"

#include <algorithm>
#include <bit>

namespace poclstatic::cpu {
namespace {

/// What all the work-items of a group may hold in private memory.
constexpr uint64_t groupPrivateLimit = uint64_t{64} << 20;
constexpr size_t usualGroupSize = 256;

size_t largestDivisor(size_t number, size_t limit) {
  size_t divisor = std::min(number, limit);
  while (number % divisor != 0) --divisor;
  return divisor;
}

}  // namespace

KernelCode::KernelCode(std::shared_ptr<const Module> module, const KernelInfo& kernel)
    : module_(std::move(module)), kernel_(kernel), variants_(*module_, kernel) {}

size_t KernelCode::maxGroupSize() const {
  const Size3& required = kernel_.requiredLocalSize;
  if (required[0] != 0) return std::min(maxWorkGroupSize, required[0] * required[1] * required[2]);
  return std::clamp<uint64_t>(
      std::bit_floor(groupPrivateLimit / std::max<uint64_t>(1, kernel_.privateMemorySize)), 1,
      maxWorkGroupSize);
}

size_t KernelCode::preferredGroupSizeMultiple() const {
  return std::min<size_t>(subGroupSize(), maxGroupSize());
}

uint32_t KernelCode::subGroupSize() const { return variants_.instructions().subGroupSizeOf(kernel_); }

Size3 KernelCode::suggestedLocalSize(uint32_t dimensions, const Size3& globalSize,
                                     unsigned workerCount) const {
  // Rows that fill whole vectors come first, then a group for every worker.
  const size_t vector = preferredGroupSizeMultiple();
  const size_t share = globalSize[0] / workerCount * (dimensions > 1 ? globalSize[1] * globalSize[2] : 1);
  size_t room = std::min(maxGroupSize(), std::clamp(share, vector, usualGroupSize));
  Size3 size{1, 1, 1};
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    const size_t extent = std::max<size_t>(1, globalSize[axis]);
    const size_t unit = axis == 0 && extent % vector == 0 ? vector : 1;
    size[axis] = unit * largestDivisor(extent / unit, room / unit);
    if (axis == 0 && size[0] < vector) size[0] = largestDivisor(extent, maxGroupSize());
    room = std::max<size_t>(1, room / size[axis]);
  }
  return size;
}

}  // namespace poclstatic::cpu
