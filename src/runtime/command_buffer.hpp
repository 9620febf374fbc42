#pragma once

#include <CL/cl_ext.h>

#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "runtime/kernel.hpp"
#include "runtime/queue.hpp"

namespace poclstatic {

/// A recorded launch that can be changed. Its handle lasts as long as its command buffer.
struct MutableCommand final : Object {
  using Handle = cl_mutable_command_khr;
  static constexpr ObjectKind kind = ObjectKind::MutableCommand;
  static constexpr cl_int invalid = CL_INVALID_MUTABLE_COMMAND_KHR;

  struct State {
    Arguments arguments;
    NdRange range;  // as the application gave it
  };

  MutableCommand(cl_command_buffer_khr recording, Kernel& launched, State initial)
      : buffer(recording), kernel(launched), state(std::move(initial)) {}
  Context* owner() override { return &kernel->context(); }

  cl_command_buffer_khr buffer;  // A call that names only the command may outlast the buffer.
  Ref<Kernel> kernel;
  State state;
  std::vector<cl_command_properties_khr> properties;
  cl_mutable_dispatch_fields_khr updatable = 0;
  size_t step = 0;
};

/// Operations in the order of their recording, which respects every sync point. Callers hold `mutex`
/// for all but the constant accessors.
class CommandBuffer final : public ContextObject {
 public:
  using Handle = cl_command_buffer_khr;
  static constexpr ObjectKind kind = ObjectKind::CommandBuffer;
  static constexpr cl_int invalid = CL_INVALID_COMMAND_BUFFER_KHR;

  struct Options {
    cl_command_buffer_flags_khr flags = 0;
    cl_mutable_dispatch_asserts_khr asserts = 0;
    std::vector<cl_command_buffer_properties_khr> properties;
  };

  CommandBuffer(Queue& queue, Options options);
  ~CommandBuffer() override;

  Queue& queue() const { return *queue_; }
  const Options& options() const { return options_; }
  std::mutex& mutex() { return mutex_; }

  cl_command_buffer_state_khr state() const;
  size_t stepCount() const { return steps_->size(); }
  /// An incomplete launch is a step with no operation yet.
  void append(std::optional<Operation> operation);
  /// Makes the command that of the next step, and returns its handle.
  MutableCommand::Handle adopt(Ref<MutableCommand> command);
  void finalize() { finalized_ = true; }
  /// Replays that have been enqueued keep the steps that they had.
  void replace(size_t step, Operation operation);
  Batch replay() const { return {steps_, compiled_}; }

 private:
  Ref<Queue> queue_;
  Options options_;
  std::mutex mutex_;
  std::shared_ptr<std::vector<Operation>> steps_ = std::make_shared<std::vector<Operation>>();
  std::shared_ptr<Batch::Compiled> compiled_;
  std::set<size_t> incomplete_;
  std::vector<Ref<MutableCommand>> commands_;
  bool finalized_ = false;
};

}  // namespace poclstatic
