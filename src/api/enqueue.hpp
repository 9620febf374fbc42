// The common part of every clEnqueue* and clCommand*KHR. Each of those only describes its operation,
// by a function of the queue, which the two can share.
#pragma once

#include <functional>

#include "api/entry.hpp"
#include "runtime/queue.hpp"

namespace poclstatic {

/// The last three parameters of an enqueue.
struct EventArguments {
  cl_uint waitCount;
  const cl_event* waits;
  cl_event* event;
};

using WaitList = SmallVector<Event*, 4>;

Queue& hostQueue(cl_command_queue handle);
WaitList waitList(const Queue& queue, const EventArguments& events);
void submit(Queue& queue, cl_command_type type, Operation&& operation, const WaitList& waits, cl_event* event,
            bool blocking);

/// A whole entry point. `describe(Queue&)` validates the other arguments and returns the operation.
template <class Describe>
cl_int enqueue(cl_command_queue handle, cl_command_type type, const EventArguments& events, cl_bool blocking,
               const Describe& describe, const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    Queue& queue = hostQueue(handle);
    const WaitList waits = waitList(queue, events);
    submit(queue, type, describe(queue), waits, events.event, blocking != CL_FALSE);
  };
  return guarded(handle, body, function);
}

/// The parameters that every clCommand*KHR has.
struct RecordArguments {
  cl_command_buffer_khr commandBuffer;
  cl_command_queue queue;
  const cl_command_properties_khr* properties;
  cl_uint waitCount;
  const cl_sync_point_khr* waits;
  cl_sync_point_khr* syncPoint;
  cl_mutable_command_khr* mutableHandle;
};

/// A whole entry point that records into a command buffer what `enqueue` would run.
cl_int record(const RecordArguments& arguments, const std::function<Operation(Queue&)>& describe,
              const char* function = __builtin_FUNCTION());

}  // namespace poclstatic
