#include "api/enqueue.hpp"

namespace poclstatic {

Queue& hostQueue(cl_command_queue handle) {
  auto& queue = unwrap<Queue>(handle);
  require(!queue.onDevice(), CL_INVALID_COMMAND_QUEUE, "command_queue is a device queue");
  return queue;
}

WaitList waitList(const Queue& queue, const EventArguments& events) {
  require((events.waitCount == 0) == (events.waits == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "event_wait_list does not agree with num_events_in_wait_list");
  WaitList waits;
  for (cl_event handle : std::span(events.waits, events.waitCount)) {
    auto& event = unwrap<Event>(handle, "an entry of event_wait_list", CL_INVALID_EVENT_WAIT_LIST);
    require(&event.context() == &queue.context(), CL_INVALID_CONTEXT,
            "an entry of event_wait_list belongs to another context");
    waits.push_back(&event);
  }
  return waits;
}

void submit(Queue& queue, cl_command_type type, Operation&& operation, const WaitList& waits, cl_event* event,
            bool blocking) {
  // Once the command is enqueued, it is too late to fail.
  if (event != nullptr) Object::makeRoomForHandle();
  Ref<Event> enqueued = queue.enqueue(std::move(operation), {type, waits, blocking, event != nullptr});
  if (event != nullptr) *event = publish(std::move(enqueued));
}

}  // namespace poclstatic
