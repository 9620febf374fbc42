#include "runtime/object.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <thread>

#include "runtime/error.hpp"
#include "runtime/loans.hpp"

namespace poclstatic {
namespace {

// Handles have 47 bits and end in two zeros, as some language bindings expect of a pointer. Yet none
// is a multiple of 8, so none can be taken for the address of a handle or of a block of memory.
constexpr uint64_t mark = 4;
constexpr unsigned indexShift = 3;
constexpr unsigned indexBits = 25;
constexpr unsigned generationShift = indexShift + indexBits;
constexpr uint64_t lastGeneration = (uint64_t{1} << (47 - generationShift)) - 1;

struct State {
  uint64_t references : 32;
  uint64_t generation : 23;
  uint64_t exposed : 1;
  uint64_t kind : 8;  // zero when free
};

struct Slot {
  std::atomic<uint64_t> state;
  std::atomic<uintptr_t> content;  // the object, or the next free index
  /// The lower half counts the calls that are looking at the slot. The upper counts references to its object
  /// that the application gave up meanwhile, and that the last of those calls must release.
  std::atomic<uint64_t> pins;

  State load() const { return std::bit_cast<State>(state.load()); }
  void store(State value, std::memory_order order = std::memory_order_release) {
    state.store(std::bit_cast<uint64_t>(value), order);
  }
  Object* object() const { return std::bit_cast<Object*>(content.load(std::memory_order_relaxed)); }

  /// Applies `change` atomically, unless it returns false.
  template <class Change>
  bool update(Change change) {
    uint64_t before = state.load(std::memory_order_acquire);
    State after{};
    do {
      after = std::bit_cast<State>(before);
      if (!change(after)) return false;
    } while (!state.compare_exchange_weak(before, std::bit_cast<uint64_t>(after)));
    return true;
  }

  bool isPinned() const { return static_cast<uint32_t>(pins.load()) != 0; }
  void pin() { ++pins; }

  void unpin() {
    uint64_t left = --pins;
    if (left == 0 || static_cast<uint32_t>(left) != 0 || !pins.compare_exchange_strong(left, 0)) return;
    Object* orphan = object();
    for (uint64_t count = left >> 32; count > 0; --count) orphan->release();
  }

  void releaseOnceUnpinned() {
    for (uint64_t seen = pins.load(); static_cast<uint32_t>(seen) != 0;) {
      if (pins.compare_exchange_weak(seen, seen + (uint64_t{1} << 32))) return;
    }
    object()->release();
  }
};

/// Takes no lock, so it works at once in a forked child. Index 0 is never used.
class SlotTable {
 public:
  Slot* at(uint32_t index) const {
    Block* block = blocks_[index / blockSize].load(std::memory_order_acquire);
    // Objects that were made in turn, perhaps for different threads, do not share a cache line.
    constexpr uint32_t spread = 8;
    return block != nullptr ? &(*block)[index * spread % blockSize + index % blockSize / (blockSize / spread)]
                            : nullptr;
  }

  bool isFull() const { return static_cast<uint32_t>(free_.load(std::memory_order_relaxed)) == 0; }

  uint32_t take() {
    uint64_t head = free_.load(std::memory_order_acquire);
    while (const auto index = static_cast<uint32_t>(head)) {
      const auto next = static_cast<uint32_t>(at(index)->content.load(std::memory_order_relaxed));
      if (free_.compare_exchange_weak(head, successor(head, next))) return index;
    }
    return extend();
  }

  void give(uint32_t index) {
    uint64_t head = free_.load(std::memory_order_relaxed);
    do {
      at(index)->content.store(static_cast<uint32_t>(head), std::memory_order_relaxed);
    } while (!free_.compare_exchange_weak(head, successor(head, index)));
  }

 private:
  static constexpr uint32_t blockSize = 2048;
  using Block = std::array<Slot, blockSize>;

  /// The head's upper half counts changes, so that a thread which read an old head cannot win.
  static uint64_t successor(uint64_t head, uint32_t index) { return (((head >> 32) + 1) << 32) | index; }

  uint32_t extend() {
    const uint64_t index = ++used_;
    require(index >> indexBits == 0, CL_OUT_OF_HOST_MEMORY, "too many objects exist at once");
    std::atomic<Block*>& entry = blocks_[index / blockSize];
    if (Block* block = entry.load(); block == nullptr) {
      auto* fresh = new Block();
      if (!entry.compare_exchange_strong(block, fresh)) delete fresh;
    }
    return static_cast<uint32_t>(index);
  }

  std::array<std::atomic<Block*>, (1U << indexBits) / blockSize> blocks_{};
  alignas(64) std::atomic<uint64_t> free_{0};
  std::atomic<uint64_t> used_{0};
};

constinit SlotTable table;

uint32_t indexOf(uint64_t handle) { return (handle >> indexShift) & ((1U << indexBits) - 1); }

Slot* slotOf(const void* handle) {
  const auto bits = std::bit_cast<uint64_t>(handle);
  return bits % (1U << indexShift) == mark ? table.at(indexOf(bits)) : nullptr;
}

bool names(const void* handle, State state, ObjectKind kind) {
  return std::bit_cast<uint64_t>(handle) >> generationShift == state.generation &&
         state.kind == static_cast<uint8_t>(kind) && (state.references != 0 || state.exposed != 0);
}

}  // namespace

Object::~Object() {
  if (handle_ == 0) return;
  const uint64_t generation = handle_ >> generationShift;
  Slot& slot = *table.at(indexOf(handle_));
  if (slot.load().exposed == 0) {
    slot.store({0, generation, 0, 0});
  } else {
    // The handle was good until now, so a call may be just finding that it is too late to retain the object.
    slot.store({0, generation, 0, 0}, std::memory_order_seq_cst);
    while (slot.isPinned()) std::this_thread::yield();
  }
  if (generation != lastGeneration) table.give(indexOf(handle_));
}

void Object::makeRoomForHandle() {
  if (table.isFull()) table.give(table.take());
}

void* Object::publish(Ref<Object> object, ObjectKind kind) {
  const uint32_t index = table.take();
  Slot& slot = *table.at(index);
  const uint64_t generation = uint64_t{slot.load().generation} + 1;
  const uint64_t handle = generation << generationShift | uint64_t{index} << indexShift | mark;
  object->handle_ = handle;
  slot.content.store(std::bit_cast<uintptr_t>(object.leak()), std::memory_order_relaxed);
  slot.store({1, generation, 0, static_cast<uint8_t>(kind)});
  return std::bit_cast<void*>(handle);
}

Object* Object::find(const void* handle, ObjectKind kind) noexcept {
  const Slot* slot = slotOf(handle);
  return slot != nullptr && names(handle, slot->load(), kind) ? slot->object() : nullptr;
}

Object* Object::find(const void* handle) noexcept {
  const Slot* slot = slotOf(handle);
  return slot != nullptr ? find(handle, static_cast<ObjectKind>(slot->load().kind)) : nullptr;
}

bool Object::retainHandle(const void* handle, ObjectKind kind) noexcept {
  Slot* slot = slotOf(handle);
  Ref<Object> held;  // becomes the application's, if it had none
  bool first = false;
  const auto increment = [&](State& state) {
    if (!names(handle, state, kind) || state.references == UINT32_MAX) return false;
    first = state.references++ == 0;
    return !first || held;
  };
  if (slot == nullptr) return false;
  if (slot->update(increment)) return true;
  held = Loans::hold(handle);
  if (!held || !slot->update(increment)) return false;
  if (first) held.leak();
  return true;
}

bool Object::releaseHandle(const void* handle, ObjectKind kind) noexcept {
  Slot* slot = slotOf(handle);
  bool last = false;
  const auto decrement = [&](State& state) {
    if (!names(handle, state, kind) || state.references == 0) return false;
    last = --state.references == 0;
    return true;
  };
  if (slot == nullptr || !slot->update(decrement)) return false;
  if (last) {
    slot->object()->abandoned();
    slot->releaseOnceUnpinned();
  }
  return true;
}

void* Object::expose() const {
  table.at(indexOf(handle_))->update([](State& state) {
    if (state.exposed != 0) return false;
    state.exposed = 1;
    return true;
  });
  return std::bit_cast<void*>(handle_);
}

uint32_t Object::referenceCount() const {
  // What keeps an abandoned object alive counts as one.
  return std::max<uint32_t>(table.at(indexOf(handle_))->load().references, 1);
}

constinit thread_local Loans::Account* Loans::innermost = nullptr;

void Loans::begin() noexcept {
  const void* several = &onlyCaller;
  if (const void* seen = onlyCaller.load(std::memory_order_relaxed); seen != several) {
    if (seen == nullptr && onlyCaller.compare_exchange_strong(seen, __builtin_thread_pointer())) return;
    onlyCaller.store(several);
  }
  innermost = &account_.emplace(innermost);
}

void Loans::end() noexcept {
  const Account& account = *innermost;
  innermost = account.outer;
  for (const uint32_t index : account.pinnedSlots) table.at(index)->unpin();
}

Object* Loans::borrow(const void* handle, ObjectKind kind) {
  Account* account = onlyCaller.load(std::memory_order_relaxed) == &onlyCaller ? innermost : nullptr;
  if (account == nullptr) return Object::find(handle, kind);
  Slot* slot = slotOf(handle);
  if (slot == nullptr) return nullptr;
  account->pinnedSlots.reserve(std::bit_ceil(account->pinnedSlots.size() + 1));
  slot->pin();
  const State state = slot->load();
  if (names(handle, state, kind) && state.references != 0) {
    account->pinnedSlots.push_back(indexOf(std::bit_cast<uint64_t>(handle)));
    return slot->object();
  }
  // A pin that keeps no object alive must be brief, since a destructor may be waiting for it.
  slot->unpin();
  if (!names(handle, state, kind)) return nullptr;
  account->held.push_back(hold(handle));
  return account->held[account->held.size() - 1].get();
}

Object* Loans::borrow(const void* handle) {
  const Slot* slot = slotOf(handle);
  return slot != nullptr ? borrow(handle, static_cast<ObjectKind>(slot->load().kind)) : nullptr;
}

Ref<Object> Loans::hold(const void* handle) noexcept {
  Slot* slot = slotOf(handle);
  if (slot == nullptr) return {};
  slot->pin();
  Object* object = Object::find(handle);
  Ref<Object> held = object != nullptr ? Ref<Object>::ifAlive(*object) : Ref<Object>();
  slot->unpin();
  return held;
}

}  // namespace poclstatic
