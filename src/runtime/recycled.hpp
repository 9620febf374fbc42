#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "runtime/sync.hpp"

namespace poclstatic {

/// Makes `new T` reuse the memory of deleted ones, so that a steady stream of commands allocates
/// nothing. It never waits for its lock, which a forked child may find held for ever.
template <class T>
class Recycled {
 public:
  static void* operator new(size_t size) {
    Spare* spare = nullptr;
    if (shelf.lock.try_lock()) {
      spare = shelf.first;
      if (spare != nullptr) {
        shelf.first = spare->next;
        --shelf.count;
      }
      shelf.lock.unlock();
    }
    return spare != nullptr ? spare : ::operator new(size, std::align_val_t{alignof(T)});
  }

  static void operator delete(void* memory) {
    if (shelf.lock.try_lock()) {
      if (shelf.count < capacity) {
        shelf.first = ::new (std::exchange(memory, nullptr)) Spare{shelf.first};
        ++shelf.count;
      }
      shelf.lock.unlock();
    }
    if (memory != nullptr) ::operator delete(memory, std::align_val_t{alignof(T)});
  }

 private:
  friend T;
  Recycled() = default;

#ifdef __SANITIZE_ADDRESS__
  static constexpr size_t capacity = 0;
#else
  static constexpr size_t capacity = 2048;
#endif
  struct Spare {
    Spare* next;
  };
  struct alignas(cacheLine) Shelf {
    Lock lock;
    Spare* first;
    size_t count;
  };
  static constinit inline Shelf shelf{};
};

}  // namespace poclstatic
