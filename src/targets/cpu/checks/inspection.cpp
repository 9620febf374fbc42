#include "targets/cpu/checks/inspection.hpp"

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstring>

#include "runtime/text.hpp"
#include "targets/cpu/checks/race_finder.hpp"
#include "targets/cpu/thread_state.hpp"

namespace poclstatic::cpu {
namespace {

/// A read that does not happen gives zero, so a search past the end of an array might never stop.
constexpr uint64_t maxFaults = uint64_t{1} << 26;

/// A thread's state while it runs checked code.
struct Watch {
  explicit Watch(Inspection& whole) : inspection(whole) {}

  Inspection& inspection;
  std::set<std::pair<const void*, const void*>> seen;  // Spares later work-items the lock and the message.
  uint64_t faults = 0;
  std::jmp_buf escape{};
  RaceFinder races;
  Size3 groupStart{};
  Size3 groupSize{};
  Extent unknown;
};

constinit thread_local Watch* watch = nullptr;

std::string itemText(const Size3& id) {
  return "work-item (" + std::to_string(id[0]) + ", " + std::to_string(id[1]) + ", " + std::to_string(id[2]) +
         ")";
}

std::string bytesText(uint64_t bytes) { return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes"); }

std::string actionText(const Site& site) {
  return std::string(site.action >= Site::AtomicRead ? "atomic " : "") +
         (Site::writes(site.action) ? "write" : "read");
}

std::string lineText(const Site& site) { return site.line.empty() ? "unknown line" : std::string(site.line); }

/// Where there are no lines, faults are told apart by kernel and object.
std::string keyOf(const Site& site, const char* object) {
  return site.line.empty() ? std::string(site.kernel) + '\n' + object : std::string(site.line);
}

struct Finding {
  std::string key;
  std::string problem;
};

/// Nothing can be thrown through a kernel.
void report(const char* encoding, const void* detail, const Size3& item, const auto& describe) noexcept {
  try {
    if (!watch->seen.emplace(encoding, detail).second) return;
    const Site site = Site::decode(encoding);
    const auto [key, problem] = describe(site);
    watch->inspection.report(key, lineText(site) + ": kernel '" + std::string(site.kernel) + "', " +
                                      itemText(item) + ": " + problem);
  } catch (const std::exception&) {
    return;
  }
}

/// `length` is that of an inner array which `index` is outside, or zero.
void reportAccess(const char* encoding, const char* object, uint64_t size, int64_t offset, uint64_t bytes,
                  int64_t index, uint64_t length, size_t x, size_t y, size_t z) {
  if (object == nullptr) object = "any object";
  const bool isInside = bytes <= size && static_cast<uint64_t>(offset) <= size - bytes;
  const bool isReadOnly = isInside && length == 0;
  report(encoding, isReadOnly ? object : nullptr, {x, y, z}, [&](const Site& site) -> Finding {
    const std::string access =
        actionText(site) + " of " + bytesText(bytes) + " at offset " + std::to_string(offset);
    const std::string whole = object + (" (" + bytesText(size) + ")");
    if (isReadOnly)
      return {"read-only " + keyOf(site, object), access + " of " + whole + ", which is read-only"};
    return {"outside " + keyOf(site, object), isInside ? access + " of " + whole + " has index " +
                                                             std::to_string(index) +
                                                             " in an inner array of " + std::to_string(length)
                                                       : access + " is outside " + whole};
  });
  // Generated code has nothing to unwind.
  if (++watch->faults == maxFaults) std::longjmp(watch->escape, 1);
}

void reportBarrier(const char* encoding, uint64_t arrived, uint64_t expected, size_t x, size_t y, size_t z) {
  report(encoding, nullptr, {x, y, z}, [&](const Site& site) -> Finding {
    return {"barrier " + keyOf(site, ""), "only " + std::to_string(arrived) + " of the " +
                                              std::to_string(expected) + " work-items of its " +
                                              (site.action == Site::SubGroupBarrier ? "sub-group" : "group") +
                                              " reach this barrier"};
  });
}

/// For a pointer that was loaded from memory. One that could belong to two objects is not checked.
const Extent* findExtent(uint64_t address) {
  static constexpr Extent null{.name = "the null pointer"};
  const Extent* found = address == 0 ? &null : nullptr;
  bool isAmbiguous = false;
  for (const Extent& extent : watch->inspection.extents()) {
    if (extent.name == nullptr || extent.size == 0 || address - extent.begin > extent.size) continue;
    isAmbiguous |= found != nullptr && (found->begin != extent.begin || found->size != extent.size);
    if (found == nullptr || extent.writableSize > found->writableSize) found = &extent;
  }
  return found != nullptr && !isAmbiguous ? found : &watch->unknown;
}

void beginGroup(size_t x, size_t y, size_t z, size_t width, size_t height) {
  watch->races.beginGroup();
  watch->groupStart = {x, y, z};
  watch->groupSize = {width, height, 0};
}

Size3 globalIdOf(size_t item) {
  const Size3& start = watch->groupStart;
  const Size3& size = watch->groupSize;
  return {start[0] + item % size[0], start[1] + item / size[0] % size[1],
          start[2] + item / size[0] / size[1]};
}

void reportRace(const RaceFinder::Access& access, const RaceFinder::Conflict& conflict) {
  report(access.by.site, conflict.earlier.site, globalIdOf(access.by.item), [&](const Site& site) -> Finding {
    const Site other = Site::decode(conflict.earlier.site);
    const auto [low, high] = std::minmax({keyOf(site, access.object), keyOf(other, access.object)});
    return {"race " + low + '\n' + high, actionText(site) + " at offset " + std::to_string(conflict.offset) +
                                             " of " + access.object + " races with the " + actionText(other) +
                                             " by " + itemText(globalIdOf(conflict.earlier.item)) + " at " +
                                             lineText(other)};
  });
}

void noteAccess(const char* encoding, const char* object, uint64_t size, uint64_t offset, uint64_t bytes,
                uint64_t value, uint64_t item, uint64_t barriers, uint64_t subGroup,
                uint64_t subGroupBarriers) noexcept {
  if (bytes > size || offset > size - bytes) return;
  const RaceFinder::Witness by{encoding, static_cast<uint32_t>(subGroupBarriers), static_cast<uint16_t>(item),
                               static_cast<uint16_t>(subGroup)};
  const RaceFinder::Access access{by, object, size, offset, bytes, value, static_cast<uint32_t>(barriers)};
  try {
    for (const RaceFinder::Conflict& conflict : watch->races.note(access)) reportRace(access, conflict);
  } catch (const std::bad_alloc&) {
    report(encoding, object, globalIdOf(item), [&](const Site&) -> Finding {
      return {"memory", std::string("there is no memory to look for races in ") + object};
    });
  }
}

/// False if the kernel was abandoned.
bool runWatched(Tasks& tasks, size_t first, size_t last, std::byte* arena) {
  if (setjmp(watch->escape) != 0) return false;
  tasks.run(first, last, arena);
  return true;
}

/// So that an application which sees the event fail has usually heard why. The wait is limited, for the
/// callback thread may be held up by whoever waits for this command.
void awaitCallbacks() {
  constexpr long patience = 1'000'000'000;
  const auto done = std::make_shared<std::atomic<int32_t>>(0);
  invokeCallback([done] {
    done->store(1);
    wakeSleepers(*done);
  });
  napOn(*done, 0, patience - 1);
}

}  // namespace

std::shared_ptr<const Module> withChosenChecks(std::shared_ptr<const Module> module) {
  const std::string chosen = settings().checks;
  if (chosen.empty() || module->hints.contains("check")) return module;
  if (const bool isKnown = parseChecks(chosen).has_value(); !isKnown || !compiler().isAvailable()) {
    static constinit std::atomic_flag warned;
    if (!warned.test_and_set()) {
      std::fprintf(stderr, "poclstatic: POCLSTATIC_CHECK is ignored: %s\n",
                   isKnown ? "this library has no compiler" : "it takes bounds, races or all");
    }
    return module;
  }
  auto checked = std::make_shared<Module>(*module);
  checked->hints["check"] = chosen;
  checked->digest += " checked for " + chosen;
  checked->nativeCode.clear();
  return checked;
}

Inspection::Inspection(const KernelLaunch& launch, KnownFaults& known)
    : known_(known), names_(launch.info().arguments.size()), extents_(names_.size()) {
  for (size_t index = 0; index < names_.size(); ++index) {
    const ArgumentInfo& argument = launch.info().arguments[index];
    if (argument.kind != ArgumentKind::GlobalPointer && argument.kind != ArgumentKind::ConstantPointer)
      continue;
    names_[index] = nameOfArgument(launch.info(), index);
    uint64_t address = 0;
    std::memcpy(&address, &launch.arguments[argument.offset], sizeof address);
    // Unless an object is found below, it points into the application's own memory.
    extents_[index] = address == 0 ? Extent{.name = names_[index].c_str()}
                                   : Extent{address - Extent::endless / 2, Extent::endless, Extent::endless};
  }
  for (const KernelLaunch::Resource& resource : launch.resources) {
    const std::string& name = names_[resource.argument];
    if (name.empty()) continue;
    const auto* shared = dynamic_cast<const SharedAllocation*>(resource.object.get());
    const MemoryUse use =
        shared != nullptr ? MemoryUse{{}, shared->range(), Access::Update} : launch.use(resource);
    extents_[resource.argument] = {use.bytes.begin, use.bytes.size(),
                                   use.access == Access::Read ? 0 : use.bytes.size(), name.c_str()};
  }
}

Tasks& Inspection::watching(Tasks& tasks) {
  Tasks::operator=(tasks);
  watched_ = &tasks;
  return *this;
}

void Inspection::run(size_t first, size_t last, std::byte* arena) noexcept {
  if (isAbandoned_.load()) return;
  const DefaultFloatMode floatMode;  // An abandoned kernel leaves its own.
  Watch own(*this);
  own.unknown = {0 - Extent::endless / 2, Extent::endless, Extent::endless};
  watch = &own;
  if (!runWatched(*watched_, first, last, arena)) isAbandoned_.store(true);
  watch = nullptr;
  if (!own.seen.empty()) isFaulty_.store(true);
}

void Inspection::report(std::string key, const std::string& message) {
  if (!known_.add(std::move(key))) return;
  const std::scoped_lock lock(mutex_);
  std::fprintf(stderr, "poclstatic: %s\n", messages_.emplace_back(printable(message)).c_str());
}

void Inspection::conclude(Command& command) {
  if (isAbandoned_.load())
    report("abandoned", "a launch was stopped after " + std::to_string(maxFaults) + " faults");
  if (isFaulty_.load()) command.markFaulty();
  if (messages_.empty()) return;
  const Retiring retiring;
  for (const std::string& message : std::exchange(messages_, {})) command.context().tell(message);
  awaitCallbacks();
}

std::span<const HostFunction> checkFunctions() {
  static const std::array functions = {
      HostFunction{reportAccessName, reinterpret_cast<void*>(reportAccess)},
      HostFunction{reportBarrierName, reinterpret_cast<void*>(reportBarrier)},
      HostFunction{findExtentName, reinterpret_cast<void*>(findExtent)},
      HostFunction{beginGroupName, reinterpret_cast<void*>(beginGroup)},
      HostFunction{noteAccessName, reinterpret_cast<void*>(noteAccess)},
  };
  return functions;
}

}  // namespace poclstatic::cpu
