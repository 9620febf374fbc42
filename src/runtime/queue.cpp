#include "runtime/queue.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/error.hpp"

namespace poclstatic {

Queue::Queue(Context& context, Device& device, QueueOptions options)
    : ContextObject(context),
      device_(device),
      options_(std::move(options)),
      flags_(options_.flags),
      deviceTakesMarkers_(device.ownMemory() != nullptr),
      track_(trace::newTrack(device)) {
  context.addQueue(*this);
}

Queue::~Queue() { context().removeQueue(*this); }

uint64_t Queue::argumentValue(const ArgumentInfo& /*argument*/) const {
  require(onDevice(), CL_INVALID_DEVICE_QUEUE, "arg_value is not a device queue");
  return addressOf(this);
}

bool Queue::clearFor(bool followsAll, std::span<Event* const> waits) const {
  if (!std::ranges::all_of(waits, [](const Event* event) { return event->status() == CL_COMPLETE; })) {
    return false;
  }
  if (followsAll) return last_ == nullptr || (last_->followsAll_ && last_->status() == CL_COMPLETE);
  return barrier_ == nullptr || barrier_->finished();
}

void Queue::link(Command& command, const Submission& submission) {
  // A failure spreads to the commands that are queued behind it by then, and no further.
  SmallVector<Event*, 4> before;
  before.append(submission.waits);
  if (command.followsAll_) {
    for (Command* earlier = last_; earlier != nullptr; earlier = earlier->earlier_) {
      if (!earlier->finished()) before.push_back(earlier);
      if (earlier->followsAll_) break;
    }
  } else if (barrier_ != nullptr && !barrier_->finished()) {
    before.push_back(barrier_);
  }
  command.edges_.reserve(before.size());

  command.retain();
  for (size_t index = 0; index < before.size(); ++index)
    command.dependOn(*before[index], index < submission.waits.size());
  command.position_ = ++enqueued_;
  command.earlier_ = std::exchange(last_, &command);
  if (command.earlier_ != nullptr) command.earlier_->later_ = &command;
  if (submission.type == CL_COMMAND_BARRIER) barrier_ = &command;
}

void Queue::retire(Command& command) noexcept {
  const std::scoped_lock lock(lock_);
  if (command.earlier_ != nullptr) command.earlier_->later_ = command.later_;
  (command.later_ != nullptr ? command.later_->earlier_ : last_) = command.earlier_;
  if (barrier_ == &command) barrier_ = nullptr;
}

Ref<Event> Queue::enqueue(Operation&& operation, const Submission& submission) {
  const bool marker = std::holds_alternative<Marker>(operation.work);
  const bool synchronises = submission.type == CL_COMMAND_MARKER || submission.type == CL_COMMAND_BARRIER;
  const bool followsAll = inOrder() || (synchronises && submission.waits.empty());
  Ref<Command> command =
      submission.wantsEvent || track_ ? make<Command>(*this, submission.type) : Ref<Command>();
  if (track_) command->traced_ = std::make_unique<std::string>(trace::describe(operation, submission.type));
  if (!marker) device_->prepare(operation);

  {
    // Quick work runs under the lock, which keeps it in order with other threads' commands.
    const std::scoped_lock lock(lock_);
    if (clearFor(followsAll, submission.waits)) {
      if (marker || (!context().movesMemory() && device_->runIfQuick(operation, command.get()))) {
        if (command) command->completeAtOnce();
        return command;
      }
    }
    if (!command) command = make<Command>(*this, submission.type);
    command->observed_ = submission.wantsEvent;
    if (!marker || deviceTakesMarkers_)
      command->operation_ = std::make_unique<Operation>(std::move(operation));
    command->followsAll_ = followsAll;
    link(*command, submission);
  }

  command->dispatch(submission.blocking);
  if (submission.blocking) {
    command->wait();
    require(command->status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "the command or one that it waited for has failed");
  }
  return command;
}

void Queue::finish() {
  Ref<Event> last;
  {
    const std::scoped_lock lock(lock_);
    if (clearFor(true, {})) return;
    if (last_->followsAll_) last = last_;
  }
  if (last) last->wait();
  // A command that has failed may not have waited for those that it was to follow on the device.
  while (!last || (deviceTakesMarkers_ && last->status() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)) {
    last = enqueue(Marker{}, {.type = CL_COMMAND_MARKER, .wantsEvent = true});
    last->wait();
  }
}

}  // namespace poclstatic
