#pragma once

#include <optional>

#include "runtime/object.hpp"
#include "runtime/small_vector.hpp"

namespace poclstatic {

/// The objects that one call of the application's has named. They last until it returns, even if another
/// thread releases them meanwhile. That is a third of a launch's cost, so it begins only once a second
/// thread has made a call.
class Loans {
 public:
  Loans() noexcept {
    if (onlyCaller.load(std::memory_order_relaxed) != __builtin_thread_pointer()) begin();
  }
  Loans(const Loans&) = delete;
  Loans& operator=(const Loans&) = delete;
  ~Loans() {
    if (account_) end();
  }

  /// Like Object::find, for the calling thread's innermost call.
  static Object* borrow(const void* handle, ObjectKind kind);
  static Object* borrow(const void* handle);
  /// Null where Object::find gives null.
  static Ref<Object> hold(const void* handle) noexcept;

 private:
  struct Account {
    explicit Account(Account* enclosing) : outer(enclosing) {}
    Account* outer;
    SmallVector<uint32_t, 16> pinnedSlots;
    SmallVector<Ref<Object>, 1> held;  // those to which the application has no reference
  };

  void begin() noexcept;
  void end() noexcept;

  /// Null before the first call, and no thread's once there are several.
  static constinit inline std::atomic<const void*> onlyCaller{nullptr};
  static constinit thread_local Account* innermost;
  std::optional<Account> account_;
};

}  // namespace poclstatic
