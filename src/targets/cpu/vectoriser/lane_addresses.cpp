#include "targets/cpu/vectoriser/lane_addresses.hpp"

#include <llvm/IR/PatternMatch.h>

namespace poclstatic::cpu {

using namespace llvm;

std::optional<IndexedArray> LaneAddresses::indexedArray() const {
  auto* element = dyn_cast<GetElementPtrInst>(pointer_);
  Value* index = nullptr;
  if (!element || element->getNumIndices() != 1 ||
      values_.shapes.variesByLane(element->getPointerOperand()) ||
      !match(element->getOperand(1), PatternMatch::m_SExtLike(PatternMatch::m_Value(index))) ||
      !index->getType()->isIntegerTy(32)) {
    return std::nullopt;
  }
  Type* type = element->getSourceElementType();
  return IndexedArray{values_.lead(element->getPointerOperand(), piece_.row),
                      values_.part(index, piece_.row, piece_.reg), type,
                      static_cast<int64_t>(element->getDataLayout().getTypeAllocSize(type))};
}

std::optional<IndexedArray> LaneAddresses::narrowArray(bool inBytes) const {
  if (const auto array = inBytes ? std::nullopt : indexedArray()) return array;
  SmallVector<GEPOperator*> path;
  Value* base = nearbyBase(path);
  if (!base) return std::nullopt;
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  for (GEPOperator* step : path) step->collectOffset(piece_.instruction.getDataLayout(), 64, terms, constant);
  unsigned shift = inBytes ? 0 : std::min(3U, constant.countr_zero());
  for (const auto& [value, scale] : terms) shift = std::min(shift, scale.countr_zero());

  Type* indexType = FixedVectorType::get(builder_.getInt32Ty(), values_.tile.width);
  const auto scaled = [&](const APInt& bytes) {
    return ConstantInt::get(indexType, bytes.ashr(shift).trunc(32));
  };
  Value* indices = scaled(constant);
  for (const auto& [value, scale] : terms) {
    Value* term = builder_.CreateSExtOrTrunc(values_.part(value, piece_.row, piece_.reg), indexType);
    indices = builder_.CreateAdd(indices, builder_.CreateMul(term, scaled(scale)));
  }
  return IndexedArray{values_.lead(base, piece_.row), indices, builder_.getIntNTy(8 << shift), 1 << shift};
}

Value* LaneAddresses::nearbyBase(SmallVectorImpl<GEPOperator*>& path) const {
  if (!memory_.isSmall(pointer_)) return nullptr;
  bool inBounds = true;
  for (Value* base = pointer_;;) {
    auto* element = dyn_cast<GetElementPtrInst>(base);
    if (!values_.shapes.variesByLane(base) && (inBounds || !element)) return base;
    if (!element) return nullptr;
    path.push_back(cast<GEPOperator>(element));
    inBounds &= element->isInBounds();
    base = element->getPointerOperand();
  }
}

Value* LaneAddresses::firstAddress() const {
  const Shape shape = values_.shapes.alongLanes(pointer_);
  if (!shape.isAffine() || (!shape.isExact() && !memory_.isSmall(pointer_))) return nullptr;
  const auto offset = [&](Value* lead) {
    return builder_.CreatePtrAdd(lead, builder_.getInt64(shape.stride * values_.tile.width * piece_.reg));
  };
  Value* lead = values_.lead(pointer_, piece_.row);
  if (shape.isExact()) return offset(lead);
  if (std::abs(shape.stride) * values_.tile.lanes() > maxWrappedSpan) return nullptr;
  if (piece_.mask.leads) return offset(lead);

  // The first lane is off, and its index may have wrapped.
  SmallVector<GEPOperator*> path;
  Value* base = nearbyBase(path);
  if (!base) return nullptr;
  base = values_.lead(base, piece_.row);
  Value* distance =
      builder_.CreateTrunc(builder_.CreatePtrDiff(builder_.getInt8Ty(), lead, base), builder_.getInt32Ty());
  return offset(builder_.CreatePtrAdd(base, builder_.CreateSExt(distance, builder_.getInt64Ty())));
}

std::pair<Value*, Value*> LaneAddresses::narrowAddresses(bool words) const {
  const auto roundedDown = [&](Value* address) {
    Value* excess = builder_.CreateAnd(
        builder_.CreatePtrToInt(address, address->getType()->getWithNewType(builder_.getInt64Ty())), 3);
    return std::pair(builder_.CreatePtrAdd(address, builder_.CreateNeg(excess)),
                     builder_.CreateTrunc(excess, excess->getType()->getWithNewBitWidth(32)));
  };
  const auto array = narrowArray(words);
  if (!array) {
    Value* addresses = values_.part(pointer_, piece_.row, piece_.reg);
    return words ? roundedDown(addresses) : std::pair(addresses, nullptr);
  }
  if (!words) return {builder_.CreateGEP(array->element, array->base, array->indices), nullptr};
  const auto [alignedBase, excess] = roundedDown(array->base);
  Value* indices = builder_.CreateAdd(array->indices, values_.splat(excess));
  return {builder_.CreateGEP(builder_.getInt32Ty(), alignedBase, builder_.CreateAShr(indices, 2)),
          builder_.CreateAnd(indices, 3)};
}

Value* staysInPage(Builder& builder, Value* address, uint64_t bytes) {
  constexpr uint64_t smallestPage = 4096;
  Value* offset = builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), smallestPage - 1);
  return builder.CreateICmpULE(offset, builder.getInt64(smallestPage - bytes));
}

}  // namespace poclstatic::cpu
