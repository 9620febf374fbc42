// Vectors, arrays and structs as values.
#include <numeric>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

/// Zero for a type that is no composite.
uint64_t partCount(llvm::Type* type) {
  if (type->isArrayTy()) return type->getArrayNumElements();
  if (type->isStructTy()) return type->getStructNumElements();
  return type->isVectorTy() ? componentCount(type) : 0;
}

llvm::Type* partType(Translation& t, llvm::Type* type, uint32_t index) {
  t.expect(index < partCount(type), "an index is out of range");
  return llvm::GetElementPtrInst::getTypeAtIndex(type, uint64_t{index});
}

llvm::Value* extract(Translation& t, llvm::Value* whole, std::span<const uint32_t> path) {
  for (const uint32_t index : path) {
    partType(t, whole->getType(), index);
    whole = whole->getType()->isVectorTy() ? t.builder.CreateExtractElement(whole, index)
                                           : t.builder.CreateExtractValue(whole, index);
  }
  return whole;
}

llvm::Value* insert(Translation& t, llvm::Value* whole, llvm::Value* part, std::span<const uint32_t> path) {
  t.expect(!path.empty(), "an index is missing");
  if (path.size() > 1) part = insert(t, extract(t, whole, path.first(1)), part, path.subspan(1));
  t.expect(part->getType() == partType(t, whole->getType(), path[0]), "a constituent has the wrong type");
  return whole->getType()->isVectorTy() ? t.builder.CreateInsertElement(whole, part, path[0])
                                        : t.builder.CreateInsertValue(whole, part, path[0]);
}

llvm::Value* construct(Translation& t) {
  llvm::Type* type = t.sizedType(t.instruction().typeId).ir;
  if (type->isVectorTy()) {
    t.expect(t.wordCount() <= componentCount(type), "there are too many constituents");
    llvm::SmallVector<llvm::Value*, 16> parts;
    for (size_t i = 0; i < t.wordCount(); ++i) parts.append(t.components(t.operand(i)));
    return t.fromComponents(type, parts);
  }
  t.expect(t.wordCount() == partCount(type), "the number of constituents is wrong");
  llvm::Value* whole = llvm::PoisonValue::get(type);
  for (uint32_t i = 0; i < t.wordCount(); ++i) whole = insert(t, whole, t.operand(i), {&i, 1});
  return whole;
}

llvm::Value* vectorOperand(Translation& t, size_t index) {
  llvm::Value* vector = t.operand(index);
  t.expect(vector->getType()->isVectorTy(), "the operand must be a vector");
  return vector;
}

llvm::Value* shuffle(Translation& t) {
  llvm::Value* first = vectorOperand(t, 0);
  llvm::Value* second = vectorOperand(t, 1);
  t.expect(first->getType()->getScalarType() == second->getType()->getScalarType(),
           "the components differ in type");
  t.expect(t.wordCount() - 2 == partCount(t.resultType()) && t.resultType()->isVectorTy(),
           "the number of components is wrong");
  const unsigned firstCount = componentCount(first->getType());
  const unsigned secondCount = componentCount(second->getType());
  const unsigned count = std::max(firstCount, secondCount);
  // LLVM takes two vectors of one length.
  const auto lengthen = [&](llvm::Value* vector, unsigned length) {
    if (length == count) return vector;
    llvm::SmallVector<int, 16> mask(count, llvm::PoisonMaskElem);
    std::iota(mask.begin(), mask.begin() + length, 0);
    return t.builder.CreateShuffleVector(vector, mask);
  };
  llvm::SmallVector<int, 16> mask;
  for (const uint32_t index : t.instruction().operands.subspan(2)) {
    t.expect(index < firstCount + secondCount || index == UINT32_MAX, "a component is out of range");
    // An undefined component may hold any value, but not LLVM's poison.
    mask.push_back(
        index == UINT32_MAX ? 0 : static_cast<int>(index < firstCount ? index : index - firstCount + count));
  }
  first = lengthen(first, firstCount);
  return t.builder.CreateShuffleVector(first, lengthen(second, secondCount), mask);
}

/// Types that match logically differ here only where one struct is packed and the other is not.
llvm::Value* copyAs(Translation& t, llvm::Value* source, llvm::Type* type) {
  if (source->getType() == type) return source;
  t.expect(type->isAggregateType() && partCount(type) == partCount(source->getType()),
           "the types do not match");
  llvm::Value* copy = llvm::PoisonValue::get(type);
  for (uint32_t i = 0; i < partCount(type); ++i) {
    t.countExpansion();
    copy = insert(t, copy, copyAs(t, extract(t, source, {&i, 1}), partType(t, type, i)), {&i, 1});
  }
  return copy;
}

}  // namespace

Outcome translateComposite(Translation& t) {
  const auto operands = t.instruction().operands;
  switch (t.opcode()) {
    case spv::OpUndef: return llvm::UndefValue::get(t.sizedType(t.instruction().typeId).ir);
    case spv::OpCopyObject: return t.operand(0);
    case spv::OpCopyLogical: return copyAs(t, t.operand(0), t.sizedType(t.instruction().typeId).ir);
    case spv::OpCompositeConstruct: return construct(t);
    case spv::OpCompositeExtract: {
      llvm::Value* whole = t.operand(0);
      return extract(t, whole, operands.subspan(1));
    }
    case spv::OpCompositeInsert: {
      llvm::Value* whole = t.operand(1);
      return insert(t, whole, t.operand(0), operands.subspan(2));
    }
    case spv::OpVectorExtractDynamic:
      return t.builder.CreateExtractElement(vectorOperand(t, 0), t.integer(1, 32));
    case spv::OpVectorInsertDynamic: {
      llvm::Value* vector = vectorOperand(t, 0);
      return t.builder.CreateInsertElement(vector, t.operand(1, vector->getType()->getScalarType()),
                                           t.integer(2, 32));
    }
    case spv::OpVectorShuffle: return shuffle(t);
    default: return std::nullopt;
  }
}

}  // namespace poclstatic::spirv
