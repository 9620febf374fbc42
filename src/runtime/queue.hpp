#pragma once

#include <CL/cl.h>

#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/event.hpp"
#include "runtime/operation.hpp"
#include "runtime/trace.hpp"

namespace poclstatic {

struct QueueOptions {
  cl_command_queue_properties flags = 0;
  cl_uint size = 0;  // of a device queue
  int priority = 0;  // ready commands of a higher one start first: -1, 0 or 1
  std::vector<cl_queue_properties> properties{};
};

/// How one operation is enqueued.
struct Submission {
  cl_command_type type;
  std::span<Event* const> waits{};
  bool blocking = false;
  bool wantsEvent = false;
};

/// Adds the edges that a queue's order implies. Nothing waits for a flush.
class Queue final : public ContextObject {
 public:
  using Handle = cl_command_queue;
  static constexpr ObjectKind kind = ObjectKind::Queue;
  static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;

  Queue(Context& context, Device& device, QueueOptions options);
  ~Queue() override;

  Device& device() const { return *device_; }
  const QueueOptions& options() const { return options_; }
  cl_command_queue_properties flags() const { return flags_.load(std::memory_order_relaxed); }
  void setFlags(cl_command_queue_properties flags) { flags_.store(flags); }
  bool inOrder() const { return (flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
  bool profiles() const { return (flags() & CL_QUEUE_PROFILING_ENABLE) != 0; }
  bool onDevice() const { return (flags() & CL_QUEUE_ON_DEVICE) != 0; }
  trace::Track track() const { return track_; }
  uint64_t argumentValue(const ArgumentInfo& argument) const override;

  /// The result may be null unless the submission wants an event. A blocking one throws if it fails.
  Ref<Event> enqueue(Operation&& operation, const Submission& submission);
  /// Waits for all that has been enqueued so far.
  void finish();

 private:
  friend class Command;
  bool clearFor(bool followsAll, std::span<Event* const> waits) const;
  void link(Command& command, const Submission& submission);
  void retire(Command& command) noexcept;

  Ref<Device> device_;
  QueueOptions options_;
  std::atomic<cl_command_queue_properties> flags_;
  bool deviceTakesMarkers_;
  trace::Track track_;
  Lock lock_;
  Command* last_ = nullptr;     // The unfinished commands form a list.
  Command* barrier_ = nullptr;  // the latest of them that holds back all later ones
  uint64_t enqueued_ = 0;
};

}  // namespace poclstatic
