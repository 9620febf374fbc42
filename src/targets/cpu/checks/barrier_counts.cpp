#include "targets/cpu/checks/barrier_counts.hpp"

#include <llvm/IR/InstIterator.h>

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral fenceMarker = "check.fence";
constexpr uint64_t localFence = 1;  // CLK_LOCAL_MEM_FENCE

}  // namespace

void BarrierCounts::markFences(llvm::Module& module) {
  for (const StringRef name : concat<const char* const>(groupBarrierNames, subGroupBarrierNames)) {
    for (CallInst* call : callsOf(module, name)) {
      CheckBuilder builder(call);
      builder.callOut(fenceMarker, {builder.getInt1(name.contains("sub_group")), call->getArgOperand(0)});
    }
  }
}

BarrierCounts::BarrierCounts(Function& kernel)
    : kernel_(kernel),
      hasSubGroups_(
          usesPrimitive(kernel, [](Primitive kind) { return kind == Primitive::SubGroupBarrier; })) {}

std::array<Value*, 3> BarrierCounts::read(CheckBuilder& builder, Value* item) {
  for (AllocaInst*& counter : counters_) {
    if (!counter) counter = IRBuilder<>(&kernel_.getEntryBlock().front()).CreateAlloca(builder.getInt64Ty());
  }
  return {builder.CreateLoad(builder.getInt64Ty(), counters_[0]),
          hasSubGroups_ ? builder.CreateUDiv(item, builder.subGroupSize()) : builder.getInt64(0),
          builder.CreateLoad(builder.getInt64Ty(), counters_[1])};
}

void BarrierCounts::finish() {
  CheckBuilder builder(kernel_.getContext());
  const auto add = [&](bool ofSubGroup, Value* amount) {
    AllocaInst* counter = counters_[ofSubGroup];
    if (counter)
      builder.CreateStore(builder.CreateAdd(builder.CreateLoad(amount->getType(), counter), amount), counter);
  };
  for (CallInst* marker : callsOf(*kernel_.getParent(), fenceMarker)) {
    builder.SetInsertPoint(marker);
    Value* isUnfenced = builder.CreateIsNull(builder.CreateAnd(marker->getArgOperand(1), localFence));
    if (marker->getFunction() == &kernel_)
      add(marker->getArgOperand(0) == builder.getTrue(),
          builder.CreateSExt(isUnfenced, builder.getInt64Ty()));
    marker->eraseFromParent();
  }
  if (!counters_[0]) return;
  for (Instruction& barrier : instructions(kernel_)) {
    const bool ofSubGroup = isPrimitive(&barrier, Primitive::SubGroupBarrier);
    if (!ofSubGroup && !isPrimitive(&barrier, Primitive::Barrier)) continue;
    builder.SetInsertPoint(&barrier);
    add(ofSubGroup, builder.getInt64(1));
  }

  builder.SetInsertPoint(kernel_.getEntryBlock().getTerminator());
  for (AllocaInst* counter : counters_) builder.CreateStore(builder.getInt64(0), counter);
  builder.enterIf(builder.CreateIsNull(builder.linearLocalId()));
  auto arguments = builder.globalId();
  for (const unsigned axis : {0, 1}) arguments.push_back(builder.query(Primitive::LocalSize, axis));
  builder.callOut(beginGroupName, arguments);
}

}  // namespace poclstatic::cpu
