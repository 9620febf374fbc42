#include "targets/cpu/checks/accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/inliner.hpp"
#include "compiler/source_marks.hpp"
#include "runtime/error.hpp"
#include "targets/cpu/checks/barrier_counts.hpp"
#include "targets/cpu/checks/provenance.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr uint64_t maxInlinedSize = 500'000;
constexpr StringLiteral checkedKind = "poclstatic.checked";

/// One of the one or two runs of bytes that an instruction touches.
struct Touch {
  Value* pointer;
  Value* bytes;
  Site::Action action;
};

SmallVector<Touch, 2> touchesOf(Instruction& access) {
  const auto sizeOf = [&](Type* type) {
    return ConstantInt::get(Type::getInt64Ty(access.getContext()),
                            access.getDataLayout().getTypeStoreSize(type));
  };
  if (auto* load = dyn_cast<LoadInst>(&access))
    return {{load->getPointerOperand(), sizeOf(load->getType()),
             load->isAtomic() ? Site::AtomicRead : Site::Read}};
  if (auto* store = dyn_cast<StoreInst>(&access)) {
    return {{store->getPointerOperand(), sizeOf(store->getValueOperand()->getType()),
             store->isAtomic() ? Site::AtomicWrite : Site::Write}};
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access))
    return {{access.getOperand(0), sizeOf(access.getOperand(1)->getType()), Site::AtomicWrite}};
  SmallVector<Touch, 2> touches;
  if (auto* copy = dyn_cast<MemTransferInst>(&access))
    touches.push_back({copy->getRawSource(), copy->getLength(), Site::Read});
  if (auto* bulk = dyn_cast<MemIntrinsic>(&access))
    touches.push_back({bulk->getRawDest(), bulk->getLength(), Site::Write});
  return touches;
}

bool isPrivate(const Touch& touch) {
  SmallVector<const Value*, 4> objects;
  getUnderlyingObjects(touch.pointer, objects, nullptr, 0);
  return all_of(objects, IsaPred<AllocaInst>);
}

/// Only those that are read and written whole, and so cannot be overrun.
void promoteVariables(Function& function) {
  removeUnreachableBlocks(function);
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

/// The library's functions can be trusted with memory of their own.
bool mayGoAstray(const Function& callee) {
  const auto isPointer = [](const Argument& parameter) { return parameter.getType()->isPointerTy(); };
  const auto touches = [](const Instruction& instruction) {
    return !touchesOf(const_cast<Instruction&>(instruction)).empty();
  };
  const bool mustInline =
      usesPrimitive(callee, [](Primitive) { return true; }) || callee.getReturnType()->isPointerTy() ||
      ((callee.hasFnAttribute(ownFunctionAttribute) || any_of(callee.args(), isPointer)) &&
       any_of(instructions(callee), touches));
  if (mustInline && uint64_t{callee.getInstructionCount()} * callee.getNumUses() > maxInlinedSize) {
    fail(CL_OUT_OF_RESOURCES, "the kernel is too large to check: the copies of a function would have over " +
                                  std::to_string(maxInlinedSize) + " instructions");
  }
  return mustInline;
}

/// Whether `first + scale * index` is below `limit`, tested in the 32 bits that the index was widened from.
/// Only that test is cheap for a vector of indices; the rest is the same for all of them.
Value* isBelowNarrowly(IRBuilderBase& builder, Value* first, Value* index, uint64_t scale, Value* limit) {
  const bool isSigned = isa<SExtInst>(index);
  Value* least = builder.CreateNeg(builder.CreateAShr(first, Log2_64(scale)));
  Value* most = builder.CreateAShr(builder.CreateSub(builder.CreateSub(limit, builder.getInt64(1)), first),
                                   Log2_64(scale));
  least = builder.CreateBinaryIntrinsic(Intrinsic::smax, least, builder.getInt64(isSigned ? INT32_MIN : 0));
  most = builder.CreateBinaryIntrinsic(Intrinsic::smin, most,
                                       builder.getInt64(isSigned ? INT32_MAX : UINT32_MAX));
  Value* isPossible = builder.CreateICmpSLE(least, most);
  const auto narrow = [&](Value* number) { return builder.CreateTrunc(number, builder.getInt32Ty()); };
  Value* distance = builder.CreateSub(cast<User>(index)->getOperand(0), narrow(least));
  return builder.CreateAnd(isPossible,
                           builder.CreateICmpULE(distance, narrow(builder.CreateSub(most, least))));
}

Value* isWithin(IRBuilderBase& builder, const Provenance::Place& place, Value* bytes, Value* size) {
  Value* limit =
      builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.CreateAdd(size, builder.getInt64(1)), bytes);
  if (place.terms.size() == 1 && !isa<PHINode>(place.origin.offset)) {
    const auto& [index, scale] = place.terms.front();
    if (scale.isPowerOf2() && isa<SExtInst, ZExtInst>(index) &&
        cast<CastInst>(index)->getSrcTy()->isIntegerTy(32))
      return isBelowNarrowly(builder, place.origin.offset, index, scale.getZExtValue(), limit);
  }
  return builder.CreateICmpULT(place.offset(builder), limit);
}

struct Subscript {
  Value* index;
  uint64_t length;
};

/// Those of `rows[i].cells[j]` that name part of something larger. An array of one may be a struct's open
/// end.
SmallVector<Subscript> innerSubscripts(Value* pointer, const Value* objectSize, const DataLayout& layout) {
  SmallVector<Subscript> subscripts;
  for (auto* step = dyn_cast<GEPOperator>(pointer); step && step->hasIndices();
       step = dyn_cast<GEPOperator>(step->getPointerOperand())) {
    Type* outer = nullptr;
    for (auto at = gep_type_begin(step); at != gep_type_end(step); outer = at.getIndexedType(), ++at) {
      if (!isa_and_nonnull<ArrayType>(outer) || outer->getArrayNumElements() <= 1) continue;
      const auto* size = dyn_cast<ConstantInt>(objectSize);
      if (!size || !size->equalsInt(layout.getTypeAllocSize(outer)))
        subscripts.push_back({at.getOperand(), outer->getArrayNumElements()});
    }
    // Beyond a step of pointer arithmetic, a subscript may rightly be one past the end.
    const auto* leap = dyn_cast<Constant>(step->getOperand(1));
    if (!leap || !leap->isNullValue() || !step->getSourceElementType()->isAggregateType()) break;
  }
  return subscripts;
}

/// Equal for two stores of the same bits.
Value* digestOf(IRBuilderBase& builder, Instruction& access, Value* otherwise) {
  Value* stored = isa<StoreInst>(access)    ? access.getOperand(0)
                  : isa<MemSetInst>(access) ? access.getOperand(1)
                                            : nullptr;
  const uint64_t bits = stored ? stored->getType()->getPrimitiveSizeInBits().getFixedValue() : 0;
  if (stored && stored->getType()->isPointerTy()) return builder.CreatePtrToInt(stored, builder.getInt64Ty());
  if (bits == 0) return otherwise;
  const auto* vector = dyn_cast<FixedVectorType>(stored->getType());
  Value* digest = builder.getInt64(0);
  for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index) {
    Value* element = builder.CreateFreeze(vector ? builder.CreateExtractElement(stored, index) : stored);
    element = builder.CreateBitCast(element, builder.getIntNTy(element->getType()->getScalarSizeInBits()));
    digest = builder.CreateAdd(builder.CreateMul(digest, builder.getInt64(0x9e3779b97f4a7c15)),
                               builder.CreateZExtOrTrunc(element, builder.getInt64Ty()));
  }
  return digest;
}

class Checker {
 public:
  Checker(Function& kernel, const KernelInfo& info, Checks checks)
      : info_(info), checks_(checks), provenance_(kernel, info) {}

  void check(Instruction& access, const Touch& touch, BarrierCounts* counts) {
    CheckBuilder builder(&access);
    const Provenance::Place place = provenance_.locate(builder, touch.pointer);
    if (!place.origin.isKnown()) return;
    Value* bytes = builder.CreateZExt(touch.bytes, builder.getInt64Ty());
    if (counts && place.origin.isLocal != builder.getFalse())
      note(access, touch.action, place, bytes, *counts);
    if (checks_.bounds) guard(access, touch, place, bytes);
  }

 private:
  void note(Instruction& access, Site::Action action, const Provenance::Place& place, Value* bytes,
            BarrierCounts& counts) {
    CheckBuilder builder(&access);
    const Provenance::Origin& origin = place.origin;
    Value* item = builder.linearLocalId();
    SmallVector<Value*> arguments{builder.site(action, info_),
                                  origin.name,
                                  builder.CreateSelect(origin.isLocal, origin.size, builder.getInt64(0)),
                                  place.offset(builder),
                                  bytes,
                                  digestOf(builder, access, builder.CreateNot(item)),
                                  item};
    append_range(arguments, counts.read(builder, item));
    builder.callOut(noteAccessName, arguments);
  }

  void guard(Instruction& access, const Touch& touch, const Provenance::Place& place, Value* bytes) {
    CheckBuilder builder(&access);
    const Provenance::Origin& origin = place.origin;
    Value* isValid =
        isWithin(builder, place, bytes, Site::writes(touch.action) ? origin.writableSize : origin.size);
    Value* strayIndex = builder.getInt64(0);
    Value* strayLength = builder.getInt64(0);
    for (const auto& [subscript, count] :
         innerSubscripts(touch.pointer, origin.size, access.getDataLayout())) {
      Value* index = builder.CreateSExtOrTrunc(subscript, builder.getInt64Ty());
      Value* fits = builder.CreateICmpULT(index, builder.getInt64(count));
      isValid = builder.CreateAnd(isValid, fits);
      strayIndex = builder.CreateSelect(fits, strayIndex, index);
      strayLength = builder.CreateSelect(fits, strayLength, builder.getInt64(count));
    }
    if (!isa<Constant>(bytes) || cast<Constant>(bytes)->isNullValue())
      isValid = builder.CreateOr(isValid, builder.CreateIsNull(bytes));
    if (isValid == builder.getTrue()) return;

    Instruction* valid = nullptr;
    Instruction* invalid = nullptr;
    SplitBlockAndInsertIfThenElse(isValid, access.getIterator(), &valid, &invalid,
                                  MDBuilder(access.getContext()).createLikelyBranchWeights());
    if (!access.use_empty()) {
      PHINode* result = PHINode::Create(access.getType(), 2, "", access.getIterator());
      access.replaceAllUsesWith(result);
      provenance_.replace(&access, result);
      result->addIncoming(&access, valid->getParent());
      result->addIncoming(resultOfNothing(access), invalid->getParent());
    }
    access.moveBefore(valid->getIterator());

    builder.SetInsertPoint(invalid);
    SmallVector<Value*> arguments{builder.site(touch.action, info_),
                                  origin.name,
                                  origin.size,
                                  place.offset(builder),
                                  bytes,
                                  strayIndex,
                                  strayLength};
    append_range(arguments, builder.globalId());
    builder.callOut(reportAccessName, arguments);
  }

  /// Zero. An exchange claims to succeed, so that a loop which retries it ends.
  static Constant* resultOfNothing(Instruction& access) {
    if (!isa<AtomicCmpXchgInst>(access)) return Constant::getNullValue(access.getType());
    return ConstantStruct::get(
        cast<StructType>(access.getType()),
        {Constant::getNullValue(access.getOperand(1)->getType()), ConstantInt::getTrue(access.getContext())});
  }

  const KernelInfo& info_;
  Checks checks_;
  Provenance provenance_;
};

std::vector<std::pair<Instruction*, Touch>> touchesIn(Function& kernel) {
  std::vector<std::pair<Instruction*, Touch>> touches;
  for (Instruction& access : instructions(kernel)) {
    if (access.hasMetadata(LLVMContext::MD_invariant_load)) continue;
    for (const Touch& touch : touchesOf(access)) touches.emplace_back(&access, touch);
  }
  return touches;
}

/// Checking a load replaces its uses, which may be the operands of later accesses.
void checkEach(Checker& checker, Function& kernel, BarrierCounts* counts,
               function_ref<bool(Instruction&, const Touch&)> wants) {
  auto touches = touchesIn(kernel);
  erase_if(touches, [&](const auto& entry) { return !wants(*entry.first, entry.second); });
  // From the end, so that each split moves few instructions.
  for (const auto& [access, stale] : reverse(touches)) {
    for (const Touch& touch : touchesOf(*access)) {
      if (touch.action == stale.action) checker.check(*access, touch, counts);
    }
  }
}

}  // namespace

void checkAccesses(Function& kernel, const KernelInfo& info, Checks checks) {
  llvm::Module& module = *kernel.getParent();
  Provenance::markVariables(module);
  if (checks.races) BarrierCounts::markFences(module);
  inlineCalls(kernel, mayGoAstray, promoteVariables);
  removeUnreachableBlocks(kernel);

  // Private arrays come first. Splitting them then brings out the pointers that they hold.
  if (checks.bounds) {
    Checker checker(kernel, info, checks);
    checkEach(checker, kernel, nullptr, [](Instruction& access, const Touch& touch) {
      if (!isPrivate(touch)) return false;
      access.setMetadata(checkedKind, MDNode::get(access.getContext(), {}));
      return true;
    });
  }
  tidyFunction(kernel);

  Checker checker(kernel, info, checks);
  std::optional<BarrierCounts> counts;
  if (checks.races) counts.emplace(kernel);
  checkEach(checker, kernel, counts ? &*counts : nullptr, [](Instruction& access, const Touch& touch) {
    return !access.hasMetadata(checkedKind) || !isPrivate(touch);
  });
  if (counts) counts->finish();
  Provenance::unmarkVariables(module);
}

}  // namespace poclstatic::cpu
