#include "runtime/object.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "runtime/error.hpp"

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

  State load() const { return std::bit_cast<State>(state.load(std::memory_order_acquire)); }
  void store(State value) { state.store(std::bit_cast<uint64_t>(value), std::memory_order_release); }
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
};

/// Takes no lock, so it works at once in a forked child. Index 0 is never used.
class SlotTable {
 public:
  Slot* at(uint32_t index) const {
    Block* block = blocks_[index / blockSize].load(std::memory_order_acquire);
    return block != nullptr ? &(*block)[index % blockSize] : nullptr;
  }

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
  table.at(indexOf(handle_))->store({0, generation, 0, 0});
  if (generation != lastGeneration) table.give(indexOf(handle_));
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
  bool first = false;
  const auto increment = [&](State& state) {
    if (!names(handle, state, kind) || state.references == UINT32_MAX) return false;
    first = state.references++ == 0;
    return true;
  };
  if (slot == nullptr || !slot->update(increment)) return false;
  if (first) slot->object()->retain();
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
    Object* object = slot->object();
    object->abandoned();
    object->release();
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

}  // namespace poclstatic
