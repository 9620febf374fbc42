// Living inside someone else's process: its forks, its signals and its dlclose.
#pragma once

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace poclstatic {

/// Keeps the library loaded from now on, because its threads and handles outlive any dlclose, and
/// starts counting forks.
void settleInProcess();

/// Differs between a process and its children.
uint32_t processGeneration();

/// While it lives, the threads that this one starts, or a library does, take none of the host's signals.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

 private:
  sigset_t previous_{};
};

/// Starts a detached thread that has neither the host's signals nor its floating-point mode.
/// Throws CL_OUT_OF_RESOURCES.
void startThread(const char* name, size_t stackSize, std::function<void()> body);

/// A lazily made `T` for a `constinit` global. It is never destroyed, so it serves before and after
/// main. A forked child, where the old one's threads are gone and its locks may be held, gets a new one.
template <class T>
class PerProcess {
 public:
  template <class... Arguments>
  T& get(const Arguments&... arguments) {
    Instance* current = instance_.load(std::memory_order_acquire);
    if (current != nullptr && current->generation == processGeneration()) return current->value;
    auto fresh = std::make_unique<Instance>(current, arguments...);
    if (instance_.compare_exchange_strong(current, fresh.get())) return fresh.release()->value;
    return current->value;
  }

  /// For an owner that does end, once nothing else can call `get`.
  void reset() {
    Instance* current = instance_.exchange(nullptr);
    if (current != nullptr && current->generation == processGeneration()) delete current;
  }

 private:
  struct Instance {
    template <class... Arguments>
    explicit Instance(Instance* parents, const Arguments&... arguments)
        : inherited(parents), value(arguments...) {}
    uint32_t generation = processGeneration();
    Instance* inherited;  // Stays reachable, so that leak checkers keep quiet.
    T value;
  };
  std::atomic<Instance*> instance_{nullptr};
};

}  // namespace poclstatic
