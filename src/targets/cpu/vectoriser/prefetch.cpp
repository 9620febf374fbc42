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
constexpr int64_t rowLeadBytes = 256;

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
  if (geometry.walk == Geometry::Walk::Range || request.keepsVectors) return;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const Shapes shapes(order, 0, Along::Group);
  SmallVector<std::pair<Instruction*, int64_t>> streams;
  SmallPtrSet<const Value*, 8> addresses;
  for (BasicBlock* block : order.blocks()) {
    for (Instruction& access : *block) {
      const Value* address = getLoadStorePointerOperand(&access);
      if (!address || address->getType()->getPointerAddressSpace() != globalSpace || isStreaming(access))
        continue;
      const Access::Pattern pattern = Access(access, shapes[address]).pattern;
      const bool isDense = pattern == Access::Pattern::Contiguous || pattern == Access::Pattern::Interleaved;
      if (isDense && addresses.insert(address).second) streams.emplace_back(&access, shapes[address].stride);
    }
  }

  for (const auto& [access, stride] : streams) {
    Value* address = getLoadStorePointerOperand(access);
    const Loop* loop = order.loops().getLoopFor(access->getParent());
    const int64_t rowBytes = stride * static_cast<int64_t>(geometry.knownExtent(0));
    if (loop && any_of(*loop->getHeader(), isPause) &&
        LinearAddress(*access, request.memory).leapsIn(*loop)) {
      IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
      if (Value* next = inNextRound(address, *loop, builder)) createPrefetch(builder, next, Intent::Read);
    } else if (!loop && geometry.axes() > 1 && rowBytes != 0 && rowBytes <= narrowRowBytes) {
      IRBuilder<> builder(access);
      createPrefetch(builder, builder.CreatePtrAdd(address, builder.getInt64(rowLeadBytes)), Intent::Read);
    }
  }
}

bool isPrefetch(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::prefetch;
}

}  // namespace poclstatic::cpu
