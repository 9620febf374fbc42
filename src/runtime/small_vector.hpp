#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <utility>

namespace poclstatic {

/// A vector whose first `Inline` elements need no allocation.
template <class T, size_t Inline, size_t Alignment = alignof(T)>
class SmallVector {
 public:
  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default): that would let `{}` zero the storage
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(SmallVector other) noexcept {
    clear();
    take(other);
    return *this;
  }
  ~SmallVector() { clear(); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return heap_ != nullptr ? heap_ : reinterpret_cast<T*>(storage_); }
  const T* data() const { return heap_ != nullptr ? heap_ : reinterpret_cast<const T*>(storage_); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }

  void push_back(T value) {
    if (size_ == capacity_) reserve(2 * size_t{capacity_});
    std::construct_at(end(), std::move(value));
    ++size_;
  }

  void append(std::span<const T> values) {
    reserve(size_ + values.size());
    std::uninitialized_copy(values.begin(), values.end(), end());
    size_ += static_cast<uint32_t>(values.size());
  }

  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    if (capacity > UINT32_MAX) throw std::bad_alloc();
    T* larger = static_cast<T*>(::operator new(capacity * sizeof(T[1]), std::align_val_t{Alignment}));
    std::uninitialized_move(begin(), end(), larger);
    const uint32_t size = size_;
    clear();
    heap_ = larger;
    size_ = size;
    capacity_ = static_cast<uint32_t>(capacity);
  }

  void clear() noexcept {
    std::destroy(begin(), end());
    if (heap_ != nullptr) ::operator delete(std::exchange(heap_, nullptr), std::align_val_t{Alignment});
    size_ = 0;
    capacity_ = Inline;
  }

 private:
  void take(SmallVector& other) noexcept {
    if (other.heap_ != nullptr) {
      heap_ = std::exchange(other.heap_, nullptr);
      capacity_ = std::exchange(other.capacity_, Inline);
      size_ = std::exchange(other.size_, 0);
      return;
    }
    std::uninitialized_move(other.begin(), other.end(), data());
    size_ = other.size_;
    other.clear();
  }

  alignas(Alignment) std::byte storage_[sizeof(T[Inline])];
  T* heap_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = Inline;
};

}  // namespace poclstatic
