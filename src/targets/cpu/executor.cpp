#include "targets/cpu/executor.hpp"

#include <algorithm>
#include <optional>

#include "runtime/arithmetic.hpp"
#include "runtime/error.hpp"
#include "runtime/printf.hpp"
#include "targets/cpu/cpu_program.hpp"
#include "targets/cpu/kernel_family.hpp"
#include "targets/cpu/kernel_tasks.hpp"
#include "targets/cpu/thread_state.hpp"
#include "targets/cpu/transfers.hpp"

namespace poclstatic::cpu {
namespace {

/// How long an enqueue may keep its caller: about what waking a worker and being woken would take.
constexpr uint64_t quickNanoseconds = 60'000;

CpuProgram& programOf(const KernelLaunch& launch) { return static_cast<CpuProgram&>(*launch.program); }

Dispatch dispatchOf(const KernelLaunch& launch, unsigned workerCount) {
  Dispatch dispatch;
  dispatch.dimensions = launch.range.dimensions;
  dispatch.offset = launch.range.offset;
  dispatch.globalSize = launch.range.globalSize;
  dispatch.localSize = launch.range.localSize;
  dispatch.arguments = launch.arguments.data();
  dispatch.unaliasedArguments = launch.unaliasedArguments;
  dispatch.footprint = launch.footprint;
  dispatch.programData = programOf(launch).data();
  dispatch.workerCount = workerCount;
  return dispatch;
}

}  // namespace

void Executor::prepare(const KernelLaunch& launch, unsigned workerCount) {
  const DefaultFloatMode floatMode;
  CpuKernel& kernel = programOf(launch).kernel(launch.kernelIndex);
  if (kernel.proven.load(std::memory_order_relaxed)) return;
  requirePrivateMemory(launch.info().privateMemorySize, 0);
  const Dispatch dispatch = dispatchOf(launch, workerCount);
  const KernelTasks trial(kernel.code, dispatch);
  kernel.proven.store(true, std::memory_order_relaxed);
}

bool Executor::run(Operation& operation) {
  auto* batch = std::get_if<Batch>(&operation.work);
  if (batch == nullptr) return runStep(operation);
  for (; batch->next < batch->steps->size(); ++batch->next) {
    if (!runStep((*batch->steps)[batch->next])) return false;
  }
  return true;
}

bool Executor::runStep(const Operation& operation) {
  if (command_ != nullptr && command_->context().movesMemory()) {
    operation.forEachUse([](const MemoryUse& use) { use.claim(nullptr); });
  }
  if (const auto* launch = std::get_if<KernelLaunch>(&operation.work)) {
    if (role_ != Worker && (pool_.exclusive() || !programOf(*launch).constructed())) return false;
    if (role_ == Enqueuer && (launch->info().prints || programOf(*launch).faults() != nullptr)) return false;
    // How much stack its children need is not known until it has run.
    if (role_ != Worker && launch->info().enqueues) return false;
    if (!programOf(*launch).constructed()) {
      programOf(*launch).construct([&](size_t index) {
        KernelLaunch constructor;
        constructor.program = launch->program;
        constructor.kernelIndex = index;
        constructor.range.localSize = {1, 1, 1};
        runKernel(constructor);
      });
    }
    return runKernel(*launch);
  }
  if (const auto* copy = std::get_if<Copy>(&operation.work)) {
    CopyTasks tasks(*copy);
    return runTasks(tasks);
  }
  if (const auto* fill = std::get_if<Fill>(&operation.work)) {
    FillTasks tasks(*fill);
    return runTasks(tasks);
  }
  if (const auto* call = std::get_if<HostCall>(&operation.work)) {
    if (role_ != Worker) return false;
    command_->start();
    call->function();
  }
  return true;
}

bool Executor::runKernel(const KernelLaunch& launch) {
  const DefaultFloatMode floatMode;
  Dispatch dispatch = dispatchOf(launch, pool_.size());
  std::optional<PrintfBuffer> printed;
  if (launch.info().prints) dispatch.printfBuffer = printed.emplace().address();
  std::unique_ptr<Inspection> inspection;
  if (KnownFaults* faults = programOf(launch).faults()) {
    inspection = std::make_unique<Inspection>(launch, *faults);
    dispatch.extents = inspection->extents().data();
  }

  std::unique_ptr<KernelFamily> family;
  if (launch.info().enqueues) {
    family = std::make_unique<KernelFamily>(programOf(launch), dispatch,
                                            addressOf(launch.defaultDeviceQueue.get()));
    dispatch.enqueueContext = &family->first();
  }
  const auto runAndPrint = [&](Tasks& tasks) {
    const bool ran = runTasks(inspection ? inspection->watching(tasks) : tasks);
    if (printed) printed->flush(*launch.program->module());
    if (inspection) inspection->conclude(*command_);
    return ran;
  };

  KernelTasks tasks(programOf(launch).kernel(launch.kernelIndex).code, dispatch);
  if (role_ != Worker && !stackHasRoom(tasks.stackSize)) return false;
  if (!runAndPrint(tasks)) return false;
  if (family) {
    command_->endBeforeChildren();
    family->runDescendants(runAndPrint);
  }
  return true;
}

bool Executor::runTasks(Tasks& tasks) {
  if (role_ == Enqueuer) {
    spentNanoseconds_ += tasks.nanoseconds / std::clamp<size_t>(tasks.count, 1, pool_.size());
    if (!tasks.bounded || spentNanoseconds_ > quickNanoseconds) return false;
  }
  if (command_ != nullptr) command_->start();
  pool_.run(tasks, command_ != nullptr ? command_->ticket() : Command::Ticket{});
  if (role_ != Worker) trimThreadArena();
  return true;
}

}  // namespace poclstatic::cpu
