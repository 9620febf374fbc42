#include "compiler/element_access.hpp"

#include <llvm/ADT/MapVector.h>

#include "compiler/array_uses.hpp"

namespace poclstatic {

using namespace llvm;

constexpr uint64_t longestArray = 16;

std::optional<ElementAccess> ElementAccess::of(Instruction& access, AllocaInst& array) {
  if (!isa<LoadInst, StoreInst>(access) || access.isVolatile()) return std::nullopt;
  const DataLayout& layout = access.getDataLayout();
  Type* type = getLoadStoreType(&access);
  const uint64_t size = layout.getTypeAllocSize(type);
  const uint64_t count = bytesOf(array) / std::max<uint64_t>(1, size);
  if (type->isVectorTy() || type->isAggregateType() || count == 0 || count > longestArray)
    return std::nullopt;

  SmallMapVector<Value*, APInt, 4> terms;
  APInt offset(64, 0);
  Value* address = getLoadStorePointerOperand(&access);
  for (; isa<GEPOperator, AddrSpaceCastInst>(address); address = cast<User>(address)->getOperand(0)) {
    if (auto* step = dyn_cast<GEPOperator>(address)) step->collectOffset(layout, 64, terms, offset);
  }
  const bool isElement =
      terms.size() == 1 && terms.front().second == size && offset.srem(static_cast<int64_t>(size)) == 0;
  if (address != &array || !isElement) return std::nullopt;
  return ElementAccess(access, array, count, offset.getSExtValue() / static_cast<int64_t>(size));
}

void ElementAccess::unroll() {
  IRBuilder<> builder(access_);
  Value* address = getLoadStorePointerOperand(access_);
  // Found anew, for an index may be what another of these accesses loaded.
  SmallMapVector<Value*, APInt, 4> terms;
  APInt ignored(64, 0);
  for (Value* at = address; at != array_; at = cast<User>(at)->getOperand(0)) {
    if (auto* step = dyn_cast<GEPOperator>(at))
      step->collectOffset(access_->getDataLayout(), 64, terms, ignored);
  }
  Value* index = terms.front().first;
  if (isa<LoadInst>(access_)) {
    access_->replaceAllUsesWith(load(builder, index, count_));
  } else {
    for (uint64_t number = 0; number < count_; ++number) {
      builder.CreateStore(
          builder.CreateSelect(isAt(builder, index, number), access_->getOperand(0), load(builder, number)),
          element(builder, number));
    }
  }
  access_->eraseFromParent();
}

Value* ElementAccess::element(IRBuilderBase& builder, uint64_t number) const {
  return builder.CreateConstInBoundsGEP1_64(type_, array_, number);
}
Value* ElementAccess::load(IRBuilderBase& builder, uint64_t number) const {
  return builder.CreateLoad(type_, element(builder, number));
}

Value* ElementAccess::isAt(IRBuilderBase& builder, Value* index, uint64_t number) const {
  if (isa<ZExtInst, SExtInst>(index) && cast<User>(index)->getOperand(0)->getType()->isIntegerTy(32))
    index = cast<User>(index)->getOperand(0);
  return builder.CreateICmpEQ(builder.CreateSExtOrTrunc(index, builder.getInt32Ty()),
                              builder.getInt32(number - first_));
}

/// Where the index was itself chosen, as in a search for the least element, the same choices pick the
/// value, and most of them have been made before.
Value* ElementAccess::load(IRBuilderBase& builder, Value* index, uint64_t depth) const {
  if (const auto* constant = dyn_cast<ConstantInt>(index)) {
    return load(builder, std::min<uint64_t>(constant->getSExtValue() + first_, count_ - 1));
  }
  if (auto* extension = dyn_cast<CastInst>(index); extension && isa<ZExtInst, SExtInst>(extension)) {
    Value* narrow = extension->getOperand(0);
    if (narrow->getType()->isIntegerTy(32)) return load(builder, narrow, depth);
    if (narrow->getType()->isIntegerTy(1) && isa<ZExtInst>(extension)) {
      return builder.CreateSelect(narrow, load(builder, builder.getInt32(1), 0),
                                  load(builder, builder.getInt32(0), 0));
    }
  }
  auto* choice = dyn_cast<SelectInst>(index);
  if (choice && depth > 0 &&
      (isa<ConstantInt>(choice->getTrueValue()) || isa<ConstantInt>(choice->getFalseValue()))) {
    Value* whenTrue = load(builder, choice->getTrueValue(), depth - 1);
    return builder.CreateSelect(choice->getCondition(), whenTrue,
                                load(builder, choice->getFalseValue(), depth - 1));
  }
  Value* chosen = load(builder, 0);
  for (uint64_t number = 1; number < count_; ++number) {
    chosen = builder.CreateSelect(isAt(builder, index, number), load(builder, number), chosen);
  }
  return chosen;
}

}  // namespace poclstatic
