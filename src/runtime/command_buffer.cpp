#include "runtime/command_buffer.hpp"

#include <bit>

namespace poclstatic {

CommandBuffer::CommandBuffer(Queue& queue, Options options)
    : ContextObject(queue.context()), queue_(queue), options_(std::move(options)) {
  if (context().movesMemory()) compiled_ = std::make_shared<Batch::Compiled>();
}

CommandBuffer::~CommandBuffer() {
  for (const Ref<MutableCommand>& command : commands_) releaseHandle(command->expose(), MutableCommand::kind);
}

cl_command_buffer_state_khr CommandBuffer::state() const {
  if (!finalized_) return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
  return incomplete_.empty() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

void CommandBuffer::append(std::optional<Operation> operation) {
  if (operation) {
    queue_->device().prepare(*operation);
    steps_->push_back(std::move(*operation));
  } else {
    steps_->emplace_back(Marker{});
    incomplete_.insert(steps_->size() - 1);
  }
}

MutableCommand::Handle CommandBuffer::adopt(Ref<MutableCommand> command) {
  command->step = steps_->size();
  commands_.reserve(std::bit_ceil(commands_.size() + 1));  // A handle that was not kept would never end.
  void* handle = publish(command, MutableCommand::kind);
  commands_.push_back(std::move(command));
  return static_cast<MutableCommand::Handle>(handle);
}

void CommandBuffer::replace(size_t step, Operation operation) {
  if (compiled_) compiled_ = std::make_shared<Batch::Compiled>();
  if (steps_.use_count() > 1) steps_ = std::make_shared<std::vector<Operation>>(*steps_);
  (*steps_)[step] = std::move(operation);
  incomplete_.erase(step);
}

}  // namespace poclstatic
