#include "targets/gpu/executor.hpp"

#include <algorithm>

#include "targets/gpu/program.hpp"

namespace poclstatic::gpu {
namespace {

Program& programOf(const KernelLaunch& launch) { return static_cast<Program&>(*launch.program); }
bool isOnDevice(const Place& place) { return place.use({}, false).residency() != nullptr; }
std::span<const std::byte> patternOf(const Fill& fill) { return {fill.pattern.data(), fill.patternSize}; }

/// Once its memory is on the device, the host has no part in it.
bool isSelfContained(const Operation& operation) {
  if (const auto* launch = std::get_if<KernelLaunch>(&operation.work)) return !launch->info().prints;
  if (const auto* copy = std::get_if<Copy>(&operation.work))
    return isOnDevice(copy->source) && isOnDevice(copy->target);
  if (const auto* fill = std::get_if<Fill>(&operation.work)) {
    if (!isOnDevice(fill->target)) return false;
    const auto* whole = static_cast<const Memory*>(fill->target.owner.get());
    return Transfers::fillsWords(fill->target.address - whole->data(), fill->extent, patternOf(*fill));
  }
  return std::holds_alternative<Marker>(operation.work);
}

bool isSmallUpload(const Operation& operation) {
  const auto* copy = std::get_if<Copy>(&operation.work);
  return copy != nullptr && !copy->source.owner && isOnDevice(copy->target) &&
         copy->extent[0] <= Transfers::maxInlineSize && copy->extent[1] * copy->extent[2] == 1;
}

}  // namespace

bool Executor::blocks(const Operation& operation) const {
  if (const auto* batch = std::get_if<Batch>(&operation.work))
    return std::ranges::any_of(*batch->steps, [this](const Operation& step) { return blocks(step); });
  if (!isSelfContained(operation) && !isSmallUpload(operation)) return true;
  bool moves = false;
  operation.forEachUse([&](const MemoryUse& use) {
    moves = moves || (use.residency() != nullptr && use.access != Access::Overwrite &&
                      !use.residency()->isCurrent(transfers_, use.bytes));
  });
  return moves;
}

Box Executor::claim(const Place& place, const Size3& extent, bool writes) {
  const MemoryUse use = place.use(extent, writes);
  const bool onHost = use.residency() == nullptr;
  return {use.claim(&transfers_), onHost, place.rowPitch, place.slicePitch, onHost && place.owner};
}

LaneState Executor::issue(const Operation& operation, LaneState lane) {
  const auto finishLane = [&] {
    if (std::exchange(lane, LaneState::Done) == LaneState::Busy) stream_.finish();
  };
  if (const auto* launch = std::get_if<KernelLaunch>(&operation.work)) {
    programOf(*launch).construct(stream_);
    programOf(*launch).run(*launch);
  } else if (const auto* copy = std::get_if<Copy>(&operation.work)) {
    const Box source = claim(copy->source, copy->extent, false);
    return transfers_.copy(claim(copy->target, copy->extent, true), source, copy->extent, lane);
  } else if (const auto* fill = std::get_if<Fill>(&operation.work)) {
    transfers_.fill(claim(fill->target, fill->extent, true), fill->extent, patternOf(*fill));
  } else if (const auto* migration = std::get_if<Migration>(&operation.work)) {
    // Bytes must not become stale, and so open to an upload, while an earlier command uses them.
    if (migration->toHost) finishLane();
    for (const MemoryUse& use : migration->uses) use.claim(migration->toHost ? nullptr : &transfers_);
    if (migration->toHost) return lane;
  } else if (const auto* call = std::get_if<HostCall>(&operation.work)) {
    finishLane();
    call->function();
    return lane;
  } else if (const auto* batch = std::get_if<Batch>(&operation.work)) {
    issueBatch(*batch);
  } else {
    return lane;
  }
  return LaneState::Busy;
}

void Executor::issueBatch(const Batch& batch) {
  const auto issueSteps = [&] {
    for (const Operation& step : *batch.steps) issue(step, LaneState::Busy);
  };
  const std::scoped_lock lock(batch.compiled->mutex);
  for (const Operation& step : *batch.steps) {
    const auto* launch = std::get_if<KernelLaunch>(&step.work);
    if (launch != nullptr && !batch.compiled->form) programOf(*launch).tune(*launch);
  }
  if (!std::ranges::all_of(*batch.steps, isSelfContained)) return issueSteps();
  // A memory object keeps its address on the device, so a recording stays valid.
  for (const Operation& step : *batch.steps) {
    if (const auto* launch = std::get_if<KernelLaunch>(&step.work)) programOf(*launch).construct(stream_);
    step.forEachUse([this](const MemoryUse& use) { use.claim(&transfers_); });
  }
  if (!batch.compiled->form) batch.compiled->form = stream_.record(issueSteps);
  if (!batch.compiled->form) return issueSteps();
  stream_.replay(batch.compiled->form.get());
}

}  // namespace poclstatic::gpu
