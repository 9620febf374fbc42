#include "targets/cpu/codegen/facts.hpp"

#include <algorithm>
#include <cstring>

#include "targets/cpu/vectoriser/tile.hpp"

namespace poclstatic::cpu {
namespace {

/// Buffers beyond these do not stay in the cores' own caches, or in any, from one launch to the next.
constexpr size_t nearCacheSize(unsigned cores) { return std::max<size_t>(4, size_t{2} * cores) << 20; }
constexpr size_t farCacheSize(unsigned cores) { return std::max<size_t>(48, size_t{6} * cores) << 20; }

template <class Test>
bool onEveryAxis(Test test) {
  return test(0) && test(1) && test(2);
}

}  // namespace

uint64_t LaunchFacts::valueOf(Fact::Kind kind, uint32_t index) const {
  using enum Fact::Kind;
  uint64_t value = 0;
  switch (kind) {
    case Dimensions: return context.dimensions;
    case UniformGroups:
      return onEveryAxis([&](int axis) {
        return context.groupCount[axis] * context.localSize[axis] == context.globalSize[axis];
      });
    case SmallIds:
      return onEveryAxis([&](int axis) {
        return context.offset[axis] <= INT32_MAX &&
               context.globalSize[axis] <= INT32_MAX - context.offset[axis];
      });
    case SmallObjects: return footprint <= smallObjectLimit;
    case Unaliased: return unaliasedArguments;
    case Footprint:
      return footprint == SIZE_MAX
                 ? 0
                 : (footprint > nearCacheSize(workerCount)) + (footprint > farCacheSize(workerCount));
    case ZeroOffset: return context.offset == Size3{};
    case Extent: {
      constexpr size_t steps[] = {1, 15, 127, SIZE_MAX};
      return *std::ranges::lower_bound(steps, context.globalSize[index]);
    }
    case LocalSize: return context.localSize[index];
    case GlobalSize: return context.globalSize[index];
    case ImageFormat: {
      const void* descriptor = nullptr;
      std::memcpy(static_cast<void*>(&descriptor), context.arguments + kernel.arguments[index].offset,
                  sizeof descriptor);
      if (descriptor) std::memcpy(&value, descriptor, sizeof value);
      return value;
    }
    case Sampler:
    case Argument: break;
  }
  const ArgumentInfo& argument = kernel.arguments[index];
  std::memcpy(&value, context.arguments + argument.offset, std::min<size_t>(argument.size, sizeof value));
  return value;
}

bool LaunchFacts::holds(const Fact& fact) const {
  const uint64_t value = valueOf(fact.kind, fact.index);
  if (fact.kind == Fact::Kind::Extent) return value <= fact.value;
  return fact.kind == Fact::Kind::Unaliased ? (value & fact.value) == fact.value : value == fact.value;
}

bool LaunchFacts::hasLocalArguments() const {
  return std::ranges::count(kernel.arguments, ArgumentKind::LocalPointer, &ArgumentInfo::kind) != 0;
}

std::optional<uint64_t> Assumptions::assume(Fact::Kind kind, uint32_t index) {
  const auto isSame = [&](const Fact& fact) { return fact.kind == kind && fact.index == index; };
  const bool declines = assumesNothing_ || std::ranges::any_of(unstable_, isSame);
  const uint64_t value = launch.valueOf(kind, index);
  std::vector<Fact>& list = declines ? declined : made;
  if (std::ranges::none_of(list, isSame)) list.push_back({kind, index, value});
  return declines ? std::nullopt : std::optional(value);
}

bool Assumptions::assumeTrue(Fact::Kind kind) { return launch.valueOf(kind) != 0 && assume(kind); }

}  // namespace poclstatic::cpu
