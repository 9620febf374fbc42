#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <utility>

namespace poclstatic {

/// Has the runtime's own count of references, which starts at zero: hold it in a Ref.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  void retain() const { references_.fetch_add(1, std::memory_order_relaxed); }
  /// Fails once the last reference has gone, for those who know the object without holding it.
  bool tryRetain() const {
    uint32_t count = references_.load(std::memory_order_relaxed);
    while (count != 0 && !references_.compare_exchange_weak(count, count + 1)) {
    }
    return count != 0;
  }
  void release() const {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

 private:
  mutable std::atomic<uint32_t> references_{0};
};

template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(T& object) : Ref(&object) {}
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <class Derived>
    requires std::convertible_to<Derived*, T*>
  Ref(Ref<Derived> other) : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  /// Null if the object is being destroyed.
  static Ref ifAlive(T& object) {
    Ref held;
    if (object.tryRetain()) held.object_ = &object;
    return held;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref& other) const = default;
  /// Hands the reference over to the caller.
  T* leak() { return std::exchange(object_, nullptr); }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

enum class ObjectKind : uint8_t {
  Platform = 1,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  CommandBuffer,
  MutableCommand,
};

class Context;

/// Something that the application names by a handle. Each kind declares its `Handle` type, its
/// `kind` and the code for an `invalid` handle.
///
/// A handle is no address, but a slot of one table and that slot's generation. So any value can be
/// checked, and none is ever issued twice. The slot also counts the application's references, which
/// together hold one of the runtime's.
class Object : public Counted {
 public:
  ~Object() override;

  /// Fails now if publish would for lack of memory, unless another thread takes the room first.
  static void makeRoomForHandle();
  /// Issues the handle, with one reference of the application's. The caller passes its own reference in.
  static void* publish(Ref<Object> object, ObjectKind kind);
  /// Null for a handle that is stale, of another kind, or no handle at all.
  static Object* find(const void* handle, ObjectKind kind) noexcept;
  static Object* find(const void* handle) noexcept;
  /// Both return false where `find` returns null, and the second also for a release too many.
  static bool retainHandle(const void* handle, ObjectKind kind) noexcept;
  static bool releaseHandle(const void* handle, ObjectKind kind) noexcept;

  /// The handle, for a query or a callback to show. A handle ends with the application's last
  /// reference, but one that has been shown lasts as long as its object.
  void* expose() const;
  uint32_t referenceCount() const;
  /// The context whose callback hears of errors in calls about this object.
  virtual Context* owner() { return nullptr; }

 protected:
  /// The application has released its last reference.
  virtual void abandoned() noexcept {}

 private:
  uint64_t handle_ = 0;
};

}  // namespace poclstatic
