#include "targets/cpu/vectoriser/tile_values.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

unsigned elementCount(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type* elementType(Type* type, unsigned index) {
  return type->getContainedType(type->isStructTy() ? index : 0);
}

}  // namespace

TileShapes::TileShapes(const BlockOrder& order, const Tile& tile) {
  if (tile.width > 1) lanes_.emplace(order, tile.laneAxis, Along::Lanes);
  if (tile.rows > 1) rows_.emplace(order, tile.rowAxis, Along::Rows);
}

Value* TileValues::lead(Value* value, unsigned row) {
  return isa<Instruction>(value) ? leads_.at({value, row % rowsOf(value)}) : value;
}

Value* TileValues::part(Value* value, unsigned row, unsigned reg) {
  if (tile.width == 1) return lead(value, row);
  const int64_t stride = shapes.alongLanes(value).stride;
  row %= rowsOf(value);
  if (!shapes.variesByLane(value)) reg = 0;
  if (Value* known = parts_.lookup({value, row * tile.registers + reg})) return known;

  // Spread the lead where it is defined, so that the result serves every use.
  Value* first = lead(value, row);
  const IRBuilderBase::InsertPointGuard guard(builder);
  if (auto* definition = dyn_cast<Instruction>(first)) {
    BasicBlock* block = definition->getParent();
    builder.SetInsertPoint(
        block, isa<PHINode>(definition) ? block->getFirstNonPHIIt() : std::next(definition->getIterator()));
  }
  const int64_t start = static_cast<int64_t>(static_cast<uint64_t>(stride) * tile.width * reg);
  Value* spread = nullptr;
  if (stride == 0) {
    spread = splat(first);
  } else if (first->getType()->isPointerTy()) {
    spread = builder.CreatePtrAdd(first, steps(builder.getInt64Ty(), start, stride));
  } else {
    spread = builder.CreateAdd(splat(first), steps(first->getType(), start, stride));
  }
  if (isa<Instruction>(first) || isa<Constant>(spread)) setPart(value, row, reg, spread);
  return spread;
}

Value* TileValues::active(const Mask& mask, const Value* user, unsigned row, unsigned reg) {
  const unsigned rows = mask.parts.size() / tile.registers;
  if (user && shapes.variesByRow(user)) return mask.parts[row % rows * tile.registers + reg];
  Value* lanes = mask.parts[reg];
  for (unsigned other = 1; other < rows; ++other) {
    lanes = builder.CreateOr(lanes, mask.parts[other * tile.registers + reg]);
  }
  return lanes;
}

Value* TileValues::anyActive(const Mask& mask, const Value* user, unsigned row) {
  const bool coversAll = mask.parts.size() == tile.registers || !user || !shapes.variesByRow(user);
  if (mask.leads || (mask.occupied && coversAll)) return builder.getTrue();
  Value* lanes = active(mask, user, row, 0);
  for (unsigned reg = 1; reg < tile.registers; ++reg)
    lanes = builder.CreateOr(lanes, active(mask, user, row, reg));
  return builder.CreateIsNotNull(bitsOf(lanes));
}

Type* TileValues::partType(Type* type) const {
  if (tile.width == 1) return type;
  if (!isComposite(type)) return FixedVectorType::get(type, tile.width);
  if (!type->isStructTy()) return ArrayType::get(partType(elementType(type, 0)), elementCount(type));
  return StructType::get(type->getContext(),
                         map_to_vector(type->subtypes(), [&](Type* t) { return partType(t); }));
}

Value* TileValues::element(Value* whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value* TileValues::assemble(Type* type, function_ref<Value*(unsigned)> elementAt) {
  Value* whole = PoisonValue::get(type);
  for (unsigned index = 0; index < elementCount(type); ++index) {
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, elementAt(index), index)
                               : builder.CreateInsertValue(whole, elementAt(index), index);
  }
  return whole;
}

Value* TileValues::splat(Value* scalar) {
  if (tile.width == 1) return scalar;
  if (!isComposite(scalar->getType())) return builder.CreateVectorSplat(tile.width, scalar);
  return assemble(partType(scalar->getType()), [&](unsigned index) { return splat(element(scalar, index)); });
}

Constant* TileValues::steps(Type* type, int64_t first, int64_t step) const {
  SmallVector<Constant*, 16> lanes;
  for (uint64_t lane = 0; lane < tile.width; ++lane) {
    lanes.push_back(
        ConstantInt::get(type, APInt(64, first + lane * step).sextOrTrunc(type->getIntegerBitWidth())));
  }
  return ConstantVector::get(lanes);
}

Value* TileValues::extractLane(Value* part, Type* type, Value* lane) {
  if (!isComposite(type)) return builder.CreateExtractElement(part, lane);
  return assemble(type, [&](unsigned index) {
    return extractLane(element(part, index), elementType(type, index), lane);
  });
}

Value* TileValues::insertLane(Value* part, Value* scalar, Value* lane) {
  if (!isComposite(scalar->getType())) return builder.CreateInsertElement(part, scalar, lane);
  return assemble(part->getType(), [&](unsigned index) {
    return insertLane(element(part, index), element(scalar, index), lane);
  });
}

Value* TileValues::blend(Value* lanes, Value* on, Value* off) {
  if (!on->getType()->isAggregateType()) return builder.CreateSelect(lanes, on, off);
  return assemble(on->getType(),
                  [&](unsigned index) { return blend(lanes, element(on, index), element(off, index)); });
}

Value* TileValues::permute(Value* source, Value* indices) {
  // The back end turns this pattern into one instruction.
  Value* result = PoisonValue::get(partType(source->getType()->getScalarType()));
  for (uint64_t lane = 0; lane < tile.width; ++lane) {
    Value* element = builder.CreateExtractElement(source, builder.CreateExtractElement(indices, lane));
    result = builder.CreateInsertElement(result, element, lane);
  }
  return result;
}

Value* TileValues::choose(Value* condition, function_ref<Value*()> usual, function_ref<Value*()> otherwise) {
  if (auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? usual() : otherwise();
  BasicBlock* arms[] = {newBlock(), newBlock()};
  BasicBlock* join = newBlock();
  builder.CreateCondBr(condition, arms[0], arms[1],
                       MDBuilder(builder.getContext()).createBranchWeights(7, 1));
  Value* results[2];
  for (const unsigned arm : {0, 1}) {
    builder.SetInsertPoint(arms[arm]);
    results[arm] = arm == 0 ? usual() : otherwise();
    arms[arm] = builder.GetInsertBlock();
    builder.CreateBr(join);
  }
  builder.SetInsertPoint(join);
  if (!results[0] || results[0]->getType()->isVoidTy()) return nullptr;
  PHINode* result = builder.CreatePHI(results[0]->getType(), 2);
  result->addIncoming(results[0], arms[0]);
  result->addIncoming(results[1] ? results[1] : Constant::getNullValue(result->getType()), arms[1]);
  return result;
}

BasicBlock* TileValues::newBlock() {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

AllocaInst* TileValues::newVariable(Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

}  // namespace poclstatic::cpu
