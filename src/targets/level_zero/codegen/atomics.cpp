#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <spirv/unified1/spirv.hpp>

#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

const char* instructionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Xchg: return "Exchange";
    case AtomicRMWInst::Add: return "IAdd";
    case AtomicRMWInst::Sub: return "ISub";
    case AtomicRMWInst::And: return "And";
    case AtomicRMWInst::Or: return "Or";
    case AtomicRMWInst::Xor: return "Xor";
    case AtomicRMWInst::Min: return "SMin";
    case AtomicRMWInst::Max: return "SMax";
    case AtomicRMWInst::UMin: return "UMin";
    case AtomicRMWInst::UMax: return "UMax";
    default: return nullptr;
  }
}

Value* semanticsOf(IRBuilderBase& builder, AtomicOrdering order) {
  const unsigned memory =
      spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsCrossWorkgroupMemoryMask;
  switch (order) {
    case AtomicOrdering::Acquire: return builder.getInt32(memory | spv::MemorySemanticsAcquireMask);
    case AtomicOrdering::Release: return builder.getInt32(memory | spv::MemorySemanticsReleaseMask);
    case AtomicOrdering::AcquireRelease:
      return builder.getInt32(memory | spv::MemorySemanticsAcquireReleaseMask);
    case AtomicOrdering::SequentiallyConsistent:
      return builder.getInt32(memory | spv::MemorySemanticsSequentiallyConsistentMask);
    default: return builder.getInt32(spv::MemorySemanticsMaskNone);
  }
}

/// An atomic object. Every driver has instructions for integers of 32 and 64 bits; the rest are loops of
/// exchanges on the word that holds the object.
class Object {
 public:
  Object(IRBuilderBase& builder, Value* scope, Value* pointer, Type* type)
      : builder_(builder),
        scope_(scope),
        pointer_(pointer),
        type_(type),
        bits_(builder.getIntNTy(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type))),
        word_(bits_->getBitWidth() < 32 ? builder.getInt32Ty() : bits_) {
    if (!isUsualNumber(bits_)) refuse("atomics of " + Twine(bits_->getBitWidth()) + " bits");
    if (isWhole()) return;
    Value* offset = builder.CreateAnd(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), 3);
    pointer_ = builder.CreatePtrAdd(pointer, builder.CreateNeg(offset));
    shift_ = builder.CreateShl(builder.CreateTrunc(offset, word_), 3);
  }

  Value* load(AtomicOrdering order) { return valueIn(call("Load", word_, {semanticsOf(builder_, order)})); }

  Value* store(Value* value, AtomicOrdering order) {
    if (!isWhole()) return modify(AtomicRMWInst::Xchg, value, order);
    return call("Store", builder_.getVoidTy(), {semanticsOf(builder_, order), bitsOf(value)});
  }

  Value* modify(AtomicRMWInst::BinOp operation, Value* value, AtomicOrdering order) {
    if (const char* name = instructionFor(operation); name && isWhole())
      return valueIn(call(name, word_, {semanticsOf(builder_, order), bitsOf(value)}));
    return update(order, [&](Value* old) { return buildAtomicRMWValue(operation, builder_, old, value); });
  }

  /// Returns what it found.
  Value* compareExchange(Value* expected, Value* desired, AtomicOrdering order) {
    if (isWhole()) return valueIn(exchangeWord(bitsOf(expected), bitsOf(desired), order));
    return update(order, [&](Value* old) {
      return builder_.CreateSelect(builder_.CreateICmpEQ(old, expected), desired, old);
    });
  }

 private:
  bool isWhole() const { return bits_ == word_; }
  Value* bitsOf(Value* value) { return builder_.CreateBitOrPointerCast(value, bits_); }

  Value* valueIn(Value* word) {
    return builder_.CreateBitOrPointerCast(
        isWhole() ? word : builder_.CreateTrunc(builder_.CreateLShr(word, shift_), bits_), type_);
  }

  Value* call(const char* name, Type* result, ArrayRef<Value*> rest) {
    SmallVector<Value*> operands{pointer_, scope_};
    append_range(operands, rest);
    return callSpirv(builder_, Twine("Atomic") + name, result, operands);
  }

  Value* exchangeWord(Value* expected, Value* desired, AtomicOrdering order) {
    return call(
        "CompareExchange", word_,
        {semanticsOf(builder_, order),
         semanticsOf(builder_, AtomicCmpXchgInst::getStrongestFailureOrdering(order)), desired, expected});
  }

  Value* update(AtomicOrdering order, function_ref<Value*(Value*)> change) {
    Value* first = call("Load", word_, {semanticsOf(builder_, AtomicOrdering::Monotonic)});
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint());
    BasicBlock* loop = BasicBlock::Create(before->getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);

    builder_.SetInsertPoint(loop);
    PHINode* word = builder_.CreatePHI(word_, 2);
    Value* old = valueIn(word);
    Value* desired = bitsOf(change(old));
    if (!isWhole()) {
      Value* flips = builder_.CreateZExt(builder_.CreateXor(desired, bitsOf(old)), word_);
      desired = builder_.CreateXor(word, builder_.CreateShl(flips, shift_));
    }
    Value* found = exchangeWord(word, desired, order);
    word->addIncoming(first, before);
    word->addIncoming(found, loop);
    builder_.CreateCondBr(builder_.CreateICmpEQ(found, word), after, loop);
    builder_.SetInsertPoint(after->begin());
    return old;
  }

  IRBuilderBase& builder_;
  Value* scope_;
  Value* pointer_;
  Type* type_;
  IntegerType* bits_;
  IntegerType* word_;
  Value* shift_ = nullptr;
};

Value* lower(IRBuilderBase& builder, Instruction& atomic) {
  if (!atomic.isAtomic()) return nullptr;
  // Without fine-grained sharing, nothing outside the device can watch a running kernel.
  Value* scope = builder.getInt32(getAtomicSyncScopeID(&atomic) == SyncScope::System ? spv::ScopeDevice
                                                                                     : spv::ScopeWorkgroup);
  if (const auto* fence = dyn_cast<FenceInst>(&atomic))
    return callSpirv(builder, "MemoryBarrier", atomic.getType(),
                     {scope, semanticsOf(builder, fence->getOrdering())});
  Value* first = atomic.getOperand(0);
  if (const auto* load = dyn_cast<LoadInst>(&atomic))
    return Object(builder, scope, first, load->getType()).load(load->getOrdering());
  Value* second = atomic.getOperand(1);
  if (const auto* store = dyn_cast<StoreInst>(&atomic))
    return Object(builder, scope, second, first->getType()).store(first, store->getOrdering());
  Object object(builder, scope, first, second->getType());
  if (const auto* update = dyn_cast<AtomicRMWInst>(&atomic))
    return object.modify(update->getOperation(), second, update->getOrdering());
  Value* found = object.compareExchange(second, atomic.getOperand(2),
                                        cast<AtomicCmpXchgInst>(atomic).getMergedOrdering());
  Value* pair = builder.CreateInsertValue(PoisonValue::get(atomic.getType()), found, 0);
  return builder.CreateInsertValue(pair, builder.CreateICmpEQ(found, second), 1);
}

}  // namespace

void lowerAtomics(Function& function) { rewrite(function, lower); }

}  // namespace poclstatic::level_zero
