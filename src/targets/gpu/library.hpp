#pragma once

#include <dlfcn.h>

#include "runtime/floating_point.hpp"
#include "runtime/process.hpp"

namespace poclstatic::gpu {

/// While it lives, a driver and the threads that it starts have neither the host's signals nor its
/// floating-point mode.
struct DriverStart {
  BlockedSignals blocked;
  DefaultFloatingPointMode mode;
};

/// A driver's library, opened at run time so that the same binary works without it. It is never closed.
class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {}

  template <class Function>
  void bind(Function& function, const char* name) {
    function = handle_ != nullptr ? reinterpret_cast<Function>(dlsym(handle_, name)) : nullptr;
    complete_ = complete_ && function != nullptr;
  }
  /// Whether it is there, with every function that was asked for.
  bool isComplete() const { return complete_; }

 private:
  void* handle_;
  bool complete_ = true;
};

}  // namespace poclstatic::gpu
