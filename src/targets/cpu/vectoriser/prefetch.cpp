#include "targets/cpu/vectoriser/prefetch.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/linear_address.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr int64_t narrowRowBytes = 128;
constexpr int64_t leadBytes = 256;
constexpr size_t manyStreams = 12;

/// Computes at the builder what a value will be in the loop's next round, if nothing stands in the way.
Value* inNextRound(Value* value, const Loop& loop, IRBuilderBase& builder) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction)) return value;
  if (auto* phi = dyn_cast<PHINode>(instruction)) {
    return phi->getParent() == loop.getHeader() ? phi->getIncomingValueForBlock(loop.getLoopLatch())
                                                : nullptr;
  }
  if (instruction->mayReadFromMemory() || !isSafeToSpeculativelyExecute(instruction)) return nullptr;
  SmallVector<Value*> operands;
  for (Value* operand : instruction->operands()) operands.push_back(inNextRound(operand, loop, builder));
  if (is_contained(operands, nullptr)) return nullptr;
  Instruction* copy = instruction->clone();
  for (const auto& [use, operand] : zip(copy->operands(), operands)) use.set(operand);
  copy->dropPoisonGeneratingAnnotations();
  return builder.Insert(copy);
}

/// An access whose work-items lie close together, `stride` bytes apart.
struct Stream {
  Instruction* access;
  int64_t stride;
  const Loop* loop;
};

/// Of those outside loops, one for each run of memory.
std::vector<Stream> distinctRuns(ArrayRef<Stream> streams, const MemoryTraits& memory) {
  constexpr size_t mostExamined = 1000;
  std::vector<Stream> runs;
  std::vector<LinearAddress> addresses;
  for (const Stream& stream : streams.take_front(mostExamined)) {
    const LinearAddress address(*stream.access, memory);
    const auto isNear = [&](const LinearAddress& other) {
      return std::abs(address.distanceFrom(other).value_or(INT32_MAX)) < leadBytes;
    };
    if (stream.loop || any_of(addresses, isNear)) continue;
    addresses.push_back(address);
    runs.push_back(stream);
  }
  return runs;
}

void prefetchLaterTile(const Stream& stream) {
  IRBuilder<> builder(stream.access);
  Value* tileBytes = builder.CreateMul(callPrimitive(builder, Primitive::TileSize, 0, builder.getInt64Ty()),
                                       builder.getInt64(stream.stride));
  Value* lead = builder.CreateBinaryIntrinsic(Intrinsic::umax, tileBytes, builder.getInt64(leadBytes));
  createPrefetch(builder, builder.CreatePtrAdd(getLoadStorePointerOperand(stream.access), lead),
                 Intent::Read);
}

}  // namespace

void createPrefetch(IRBuilderBase& builder, Value* address, Intent intent) {
  constexpr int intoEveryCache = 3;
  constexpr int data = 1;
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::prefetch,
                          {address, builder.getInt32(intent == Intent::Write),
                           builder.getInt32(intoEveryCache), builder.getInt32(data)});
}

void addPrefetches(Function& kernel, const PlanRequest& request) {
  const Geometry& geometry = request.geometry;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const Shapes shapes(order, 0, Along::Group);
  std::vector<Stream> streams;
  SmallPtrSet<const Value*, 8> addresses;
  for (BasicBlock* block : order.blocks()) {
    for (Instruction& access : *block) {
      const Value* address = getLoadStorePointerOperand(&access);
      if (!address || address->getType()->getPointerAddressSpace() != globalSpace || isStreaming(access))
        continue;
      const Access::Pattern pattern = Access(access, shapes[address]).pattern;
      const bool isDense = pattern == Access::Pattern::Contiguous || pattern == Access::Pattern::Interleaved;
      if (isDense && addresses.insert(address).second)
        streams.push_back({&access, shapes[address].stride, order.loops().getLoopFor(block)});
    }
  }

  if (const auto runs = distinctRuns(streams, request.memory); runs.size() >= manyStreams) {
    for_each(runs, prefetchLaterTile);
    return;
  }
  if (geometry.walk == Geometry::Walk::Range || request.keepsVectors) return;
  for (const auto& [access, stride, loop] : streams) {
    Value* address = getLoadStorePointerOperand(access);
    const int64_t rowBytes = stride * static_cast<int64_t>(geometry.knownExtent(0));
    if (loop && any_of(*loop->getHeader(), isPause) &&
        LinearAddress(*access, request.memory).leapsIn(*loop)) {
      IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
      if (Value* next = inNextRound(address, *loop, builder)) createPrefetch(builder, next, Intent::Read);
    } else if (!loop && geometry.axes() > 1 && rowBytes != 0 && rowBytes <= narrowRowBytes) {
      IRBuilder<> builder(access);
      createPrefetch(builder, builder.CreatePtrAdd(address, builder.getInt64(leadBytes)), Intent::Read);
    }
  }
}

bool isPrefetch(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::prefetch;
}

}  // namespace poclstatic::cpu
