// Where the application's callbacks run: never under a lock of ours, and never on a worker.
#pragma once

#include <functional>
#include <list>
#include <vector>

#include "runtime/sync.hpp"

namespace poclstatic {

/// A list, so that deferring allocates nothing and cannot fail.
using Callbacks = std::list<std::function<void()>>;

/// Starts the callback thread. Throws Error.
void prepareForCallbacks();
/// Takes them, after `prepareForCallbacks`. They run one at a time, in the order of their deferral.
void deferCallbacks(Callbacks& callbacks) noexcept;
/// At once on a thread of the application's, unless it is retiring commands; deferred otherwise.
void invokeCallback(std::function<void()> callback) noexcept;
/// Called before a thread sleeps on an event. If it is the callback thread, another takes its place,
/// because a later callback may be what completes the event.
void relieveCallbackThread() noexcept;

/// Marks the thread as retiring commands while it lives.
class Retiring {
 public:
  Retiring();
  Retiring(const Retiring&) = delete;
  Retiring& operator=(const Retiring&) = delete;
  ~Retiring();
};

/// Calls what was added when it is destroyed, newest first.
class DestructorCallbacks {
 public:
  DestructorCallbacks() = default;
  DestructorCallbacks(const DestructorCallbacks&) = delete;
  DestructorCallbacks& operator=(const DestructorCallbacks&) = delete;
  ~DestructorCallbacks();
  void add(std::function<void()> callback);

 private:
  Lock lock_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace poclstatic
