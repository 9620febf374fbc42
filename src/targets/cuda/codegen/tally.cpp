#include <llvm/IR/InstIterator.h>

#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr Align wordAlignment = Align::Constant<4>();

/// Nothing sees such an addition until the kernel has ended, if nothing else touches its buffer.
bool isBlindAddition(const Use& use) {
  const auto* update = dyn_cast<AtomicRMWInst>(use.getUser());
  return update && use.getOperandNo() == AtomicRMWInst::getPointerOperandIndex() && update->use_empty() &&
         update->getType()->isIntegerTy(32) && update->getOrdering() == AtomicOrdering::Monotonic &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
}

bool collectAdditions(Value& pointer, SmallVectorImpl<AtomicRMWInst*>& additions) {
  return all_of(pointer.uses(), [&](Use& use) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(use.getUser()))
      return collectAdditions(*use.getUser(), additions);
    if (isBlindAddition(use)) additions.push_back(cast<AtomicRMWInst>(use.getUser()));
    return isBlindAddition(use);
  });
}

/// Deals the words out to the block's threads. The body is given a word's offset.
void forEachWord(IRBuilderBase& builder, uint64_t bytes, function_ref<void(Value*)> body) {
  Value* first = builder.getInt32(0);
  Value* step = builder.getInt32(sizeof(uint32_t));
  for (size_t axis = 0; axis < 3; ++axis) {
    first = builder.CreateAdd(first, builder.CreateMul(builder.CreateIntrinsic(threadIndex[axis], {}), step));
    step = builder.CreateMul(step, builder.CreateIntrinsic(blockSize[axis], {}));
  }
  gpu::emitLoop(builder, first, builder.getInt32(bytes), step, body);
}

}  // namespace

std::optional<Tally> Tally::find(Function& entry, const Facts& facts) {
  size_t atomics = 0;
  for (const Function& function : *entry.getParent())
    atomics += count_if(instructions(function),
                        [](const Instruction& instruction) { return instruction.isAtomic(); });
  for (const Facts::Value& bound : facts.smallBuffers) {
    Tally tally(*entry.getArg(bound.argument), bound);
    if (collectAdditions(*tally.buffer_, tally.additions_) && atomics != 0 &&
        tally.additions_.size() == atomics)
      return tally;
  }
  return std::nullopt;
}

void Tally::redirect() {
  counts_ = newSharedBytes(*buffer_->getParent()->getParent(), bound_.bits, wordAlignment);
  for (AtomicRMWInst* addition : additions_) {
    IRBuilder<> builder(addition);
    Value* address = builder.CreateAddrSpaceCast(addition->getPointerOperand(), buffer_->getType());
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, buffer_);
    addition->setOperand(AtomicRMWInst::getPointerOperandIndex(),
                         builder.CreatePtrAdd(counts_, builder.CreateAnd(offset, bound_.bits - 1)));
  }
}

void Tally::clear(IRBuilderBase& builder) const {
  forEachWord(builder, bound_.bits, [&](Value* offset) {
    builder.CreateStore(builder.getInt32(0), builder.CreatePtrAdd(counts_, offset));
  });
  emitBarrier(builder);
}

/// The buffer may be shorter than its bound, but then nothing has been added beyond its end.
void Tally::flush(IRBuilderBase& builder) const {
  emitBarrier(builder);
  forEachWord(builder, bound_.bits, [&](Value* offset) {
    Value* sum = builder.CreateLoad(builder.getInt32Ty(), builder.CreatePtrAdd(counts_, offset));
    BasicBlock* adding = BasicBlock::Create(builder.getContext(), "", buffer_->getParent());
    BasicBlock* after = BasicBlock::Create(builder.getContext(), "", buffer_->getParent());
    builder.CreateCondBr(builder.CreateIsNotNull(sum), adding, after);
    builder.SetInsertPoint(adding);
    builder.CreateAtomicRMW(AtomicRMWInst::Add, builder.CreatePtrAdd(buffer_, offset), sum, wordAlignment,
                            AtomicOrdering::Monotonic);
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
  });
}

}  // namespace poclstatic::cuda
