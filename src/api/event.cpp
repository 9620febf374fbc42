#include <span>

#include "api/info.hpp"
#include "runtime/queue.hpp"

using namespace poclstatic;

namespace {

void describe(Event& event, cl_event_info name, InfoReply reply) {
  const Command* command = event.asCommand();
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return reply.handle(command != nullptr ? &command->queue() : nullptr);
    case CL_EVENT_CONTEXT: return reply.handle(&event.context());
    case CL_EVENT_COMMAND_TYPE: return reply.as<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return reply.as<cl_int>(event.status());
    case CL_EVENT_REFERENCE_COUNT: return reply.as<cl_uint>(event.referenceCount());
    default: failUnknownQuery();
  }
}

Command::Moment momentOf(cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return Command::Queued;
    case CL_PROFILING_COMMAND_SUBMIT: return Command::Submitted;
    case CL_PROFILING_COMMAND_START: return Command::Started;
    case CL_PROFILING_COMMAND_END: return Command::Ended;
    case CL_PROFILING_COMMAND_COMPLETE: return Command::Completed;
    default: failUnknownQuery();
  }
}

}  // namespace

cl_event clCreateUserEvent(cl_context context, cl_int* error) {
  return guarded(context, error, [&] { return publish(make<UserEvent>(unwrap<Context>(context))); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return guarded(handle, [&] {
    auto& event = unwrap<Event>(handle);
    require(event.asCommand() == nullptr, CL_INVALID_EVENT, "event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "execution_status is neither CL_COMPLETE nor negative");
    require(static_cast<UserEvent&>(event).settle(status), CL_INVALID_OPERATION,
            "the status has been set before");
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return guarded(count != 0 && handles != nullptr ? handles[0] : nullptr, [&] {
    require(count != 0 && handles != nullptr, CL_INVALID_VALUE, "event_list is empty");
    const Context& context = unwrap<Event>(handles[0]).context();
    SmallVector<Ref<Event>, 8> events;
    for (cl_event handle : std::span(handles, count)) events.push_back(unwrapIn<Event>(context, handle));
    bool failed = false;
    // The last is usually the latest, and waiting for it covers the others.
    for (size_t index = count; index-- > 0;) {
      events[index]->wait();
      failed = failed || events[index]->status() < 0;
    }
    require(!failed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event of event_list has failed");
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int trigger, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                          void* userData) {
  return guarded(handle, [&] {
    auto& event = unwrap<Event>(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    require(trigger == CL_SUBMITTED || trigger == CL_RUNNING || trigger == CL_COMPLETE, CL_INVALID_VALUE,
            "command_exec_callback_type is not valid");
    event.addCallback(trigger, [notify, userData, shown = handleOf(&event)](cl_int status) {
      notify(shown, status, userData);
    });
  });
}

cl_int clRetainEvent(cl_event event) { return retain<Event>(event); }
cl_int clReleaseEvent(cl_event event) { return release<Event>(event); }

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void* value, size_t* size) {
  return guarded(event, [&] { describe(unwrap<Event>(event), name, {capacity, value, size}); });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void* value,
                               size_t* size) {
  return guarded(handle, [&] {
    const Command* command = unwrap<Event>(handle).asCommand();
    require(command != nullptr && command->showsTimes() && command->status() == CL_COMPLETE,
            CL_PROFILING_INFO_NOT_AVAILABLE, "event is not that of a completed command of a profiling queue");
    InfoReply(capacity, value, size).as<cl_ulong>(command->time(momentOf(name)));
  });
}
