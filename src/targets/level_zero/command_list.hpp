#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "targets/gpu/stream.hpp"
#include "targets/level_zero/hardware.hpp"

namespace poclstatic::level_zero {

/// An immediate command list that runs in order, and what is known of its progress. Thread-safe.
class CommandList {
 public:
  explicit CommandList(const Hardware& hardware);
  CommandList(const CommandList&) = delete;
  CommandList& operator=(const CommandList&) = delete;
  ~CommandList();

  /// Calls one of the zeCommandListAppend functions, given what comes between the list and the events.
  void append(const char* doing, auto function, auto... arguments) {
    const std::scoped_lock lock(appending_);
    separate();
    observe(function(list_, arguments..., nullptr, 0, nullptr), doing);
    ++appended_;
  }
  std::unique_ptr<gpu::Fence> mark(bool timed);
  void finish();
  /// Calls `destroy` once the device has finished what has been appended so far, or is lost.
  void retire(std::function<void()> destroy);

 private:
  class Fence;
  /// An event, and a place for the time at which it is signalled.
  struct Signal {
    ze_event_handle_t event = nullptr;
    uint64_t* timestamp = nullptr;
    uint64_t position = 0;  // of the command that last signalled it
  };
  struct Pool {
    std::shared_ptr<std::byte> timestamps;
    ze_event_pool_handle_t handle = nullptr;
    uint32_t used = 0;
  };
  struct Retired {
    uint64_t position;
    std::function<void()> destroy;
  };

  Signal takeSignal();
  std::unique_ptr<Fence> fence(bool timed);
  void separate();
  void observe(ze_result_t result, const char* doing);
  void reach(uint64_t position);

  const Hardware& hardware_;
  const Loader& api_;
  bool keepsOrder_;
  std::atomic<bool> lost_{false};

  std::mutex appending_;
  ze_command_list_handle_t list_ = nullptr;
  std::vector<Pool> pools_;
  uint64_t lastBarrier_ = 0;
  std::atomic<uint64_t> appended_{0};

  std::mutex progress_;
  uint64_t reached_ = 0;
  std::deque<Signal> spares_;
  std::deque<Retired> retired_;
};

}  // namespace poclstatic::level_zero
