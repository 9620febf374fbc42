#include "targets/cpu/vectoriser/private_memory.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/array_uses.hpp"
#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Visits what can follow these instructions within the array's lifetime, and returns the barriers.
SmallVector<Instruction*> barriersAfter(SmallVector<Instruction*> pending, const ArrayUses& uses,
                                        function_ref<void(Instruction&)> visit) {
  SmallVector<Instruction*> barriers;
  SmallPtrSet<Instruction*, 32> seen;
  while (!pending.empty()) {
    for (Instruction* at = pending.pop_back_val(); at && seen.insert(at).second; at = at->getNextNode()) {
      visit(*at);
      if (isBarrier(*at)) barriers.push_back(at);
      if (at->isLifetimeStartOrEnd() && is_contained(uses.markers, at)) break;
      if (!at->isTerminator()) continue;
      for (BasicBlock* next : successors(at)) pending.push_back(&next->front());
    }
  }
  return barriers;
}

bool crossesBarrier(AllocaInst& array, const ArrayUses& uses) {
  SmallVector<Instruction*> firstUses(uses.accesses.getArrayRef());
  if (uses.escapes) {
    firstUses = {&array};
    for (IntrinsicInst* marker : uses.markers) {
      if (marker->getIntrinsicID() == Intrinsic::lifetime_start) firstUses.push_back(marker->getNextNode());
    }
  }
  bool usedAgain = false;
  barriersAfter(barriersAfter(firstUses, uses, [](Instruction&) {}), uses,
                [&](Instruction& later) { usedAgain |= uses.escapes || uses.accesses.contains(&later); });
  return usedAgain;
}

/// A by-value argument that is only read needs no copy for each work-item.
bool useArgumentInPlace(AllocaInst& array, const ArrayUses& uses) {
  const auto writes = [&](Instruction* access) {
    const auto* copy = dyn_cast<MemCpyInst>(access);
    return copy ? uses.pointers.contains(dyn_cast<Instruction>(copy->getRawDest())) : !isa<LoadInst>(access);
  };
  const auto writers = to_vector(make_filter_range(uses.accesses, writes));
  auto* copy = writers.size() == 1 ? dyn_cast<MemCpyInst>(writers.front()) : nullptr;
  if (uses.escapes || !copy || copy->getRawDest() != &array ||
      !isPrimitive(copy->getRawSource(), Primitive::Argument)) {
    return false;
  }
  Instruction* argument = cast<Instruction>(copy->getRawSource())->clone();
  argument->insertBefore(array.getIterator());
  copy->eraseFromParent();
  array.replaceAllUsesWith(argument);
  return true;
}

/// Makes one array of those that a pointer may move between, since only within one is it a mere offset.
void joinMixedArrays(Function& kernel) {
  EquivalenceClasses<AllocaInst*> mixed;
  DenseMap<Instruction*, AllocaInst*> owners;
  for (AllocaInst* array : arraysOf(kernel)) {
    if (!array->isStaticAlloca()) continue;
    const ArrayUses uses(*array);
    for (Instruction* pointer : uses.pointers)
      mixed.unionSets(owners.try_emplace(pointer, array).first->second, array);
  }
  for (const auto* group : mixed) {
    const auto arrays = to_vector(mixed.members(*group));
    if (arrays.size() < 2) continue;
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    AllocaInst* joined = builder.CreateAlloca(builder.getInt8Ty());
    uint64_t size = 0;
    for (AllocaInst* array : arrays) {
      for (IntrinsicInst* marker : ArrayUses(*array).markers) marker->eraseFromParent();
      size = alignTo(size, array->getAlign());
      joined->setAlignment(std::max(joined->getAlign(), array->getAlign()));
      builder.SetInsertPoint(array);
      array->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), joined, size));
      size += bytesOf(*array);
      array->eraseFromParent();
    }
    joined->setAllocatedType(ArrayType::get(builder.getInt8Ty(), size));
  }
}

/// The size of the pieces that an array can be interleaved in, or zero. No access may straddle two.
uint64_t grainOf(const ArrayUses& uses, const DataLayout& layout) {
  if (uses.escapes) return 0;
  uint64_t widest = 0;
  uint64_t limit = sizeof(uint64_t);
  for (Instruction* access : uses.accesses) {
    if (const auto* bulk = dyn_cast<MemIntrinsic>(access)) {
      const auto* length = dyn_cast<ConstantInt>(bulk->getLength());
      if (!length) return 0;
      limit = MinAlign(limit, MinAlign(length->getZExtValue(), bulk->getDestAlign().valueOrOne().value()));
      if (const auto* copy = dyn_cast<MemCpyInst>(bulk))
        limit = MinAlign(limit, copy->getSourceAlign().valueOrOne().value());
      continue;
    }
    Type* type = getLoadStoreType(access);
    const uint64_t size = layout.getTypeStoreSize(type);
    if (type->isAggregateType() || type->isPtrOrPtrVectorTy() || type->getPrimitiveSizeInBits() != 8 * size)
      return 0;
    const uint64_t alignment = MinAlign(size, getLoadStoreAlignment(access).value());
    if (alignment < size) limit = std::min(limit, alignment);
    widest = std::max<uint64_t>(widest, layout.getTypeStoreSize(type->getScalarType()));
  }
  const auto hasWords = [&](Instruction* access) {
    return !isa<MemIntrinsic>(access) && getLoadStoreType(access)->getScalarSizeInBits() == 32;
  };
  return std::min(
      limit, widest == 0 || any_of(uses.accesses, hasWords) ? sizeof(uint32_t) : llvm::bit_floor(widest));
}

/// Turns a bulk operation into a loop of grain-sized ones.
void expand(MemIntrinsic& bulk, uint64_t grain) {
  IRBuilder<> builder(&bulk);
  Type* word = builder.getIntNTy(8 * grain);
  const uint64_t count = cast<ConstantInt>(bulk.getLength())->getZExtValue() / grain;
  if (count > 0) {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), bulk.getIterator());
    builder.SetInsertPoint(body);
    Value* value = nullptr;
    if (auto* copy = dyn_cast<MemCpyInst>(&bulk)) {
      value = builder.CreateAlignedLoad(word, builder.CreateInBoundsGEP(word, copy->getRawSource(), index),
                                        Align(grain));
    } else {
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(bulk).getValue(), word),
                                builder.getInt(APInt::getSplat(8 * grain, APInt(8, 1))));
    }
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(word, bulk.getRawDest(), index),
                               Align(grain));
  }
  bulk.eraseFromParent();
}

/// Where one array lives: at `place` bytes per work-item into the group's state or the tile's memory.
struct Placement {
  const Geometry& geometry;
  const GroupState* state;
  uint64_t place;

  Value* count(IRBuilderBase& builder) const {
    return state ? geometry.capacity(builder)
                 : callPrimitive(builder, Primitive::TileSize, 0, builder.getInt64Ty());
  }

  /// The work-item's own element, when each has this size.
  Value* element(IRBuilderBase& builder, uint64_t size) const {
    if (state) return state->element(builder, place, size);
    Value* lane = callPrimitive(builder, Primitive::TileLane, 0, builder.getInt64Ty());
    Value* offset = builder.CreateAdd(builder.CreateMul(count(builder), builder.getInt64(place)),
                                      builder.CreateMul(lane, builder.getInt64(size)));
    return builder.CreateInBoundsPtrAdd(callPrimitive(builder, Primitive::Arena, 0, builder.getPtrTy()),
                                        offset);
  }

  void name(Instruction& access) const { setObject(access, (state ? "state" : "tile") + Twine(place)); }
};

void interleaveAccess(Instruction& access, uint64_t grain, const Placement& placement) {
  IRBuilder<> builder(&access);
  Type* type = getLoadStoreType(&access);
  const uint64_t size = access.getDataLayout().getTypeStoreSize(type);
  const uint64_t pieces = std::max<uint64_t>(1, size / grain);
  Value* offset = builder.CreatePtrToInt(getLoadStorePointerOperand(&access), builder.getInt64Ty());
  Value* within = size < grain ? builder.CreateAnd(offset, grain - 1) : nullptr;
  if (within) offset = builder.CreateAnd(offset, ~(grain - 1));
  Value* own = placement.element(builder, grain);

  Type* pieceType = pieces == 1                                ? type
                    : type->getScalarSizeInBits() == 8 * grain ? type->getScalarType()
                                                               : builder.getIntNTy(8 * grain);
  Type* wholeType = pieces == 1 ? type : FixedVectorType::get(pieceType, pieces);
  Value* whole = isa<LoadInst>(access) ? PoisonValue::get(wholeType)
                                       : builder.CreateBitCast(access.getOperand(0), wholeType);
  for (uint64_t piece = 0; piece < pieces; ++piece) {
    Value* distance = builder.CreateMul(builder.CreateAdd(offset, builder.getInt64(piece * grain)),
                                        placement.count(builder));
    Value* address =
        builder.CreateInBoundsPtrAdd(own, within ? builder.CreateAdd(distance, within) : distance);
    const Align alignment(std::min(size, grain));
    if (isa<LoadInst>(access)) {
      LoadInst* load = builder.CreateAlignedLoad(pieceType, address, alignment);
      placement.name(*load);
      whole = pieces == 1 ? load : builder.CreateInsertElement(whole, load, piece);
    } else {
      placement.name(*builder.CreateAlignedStore(
          pieces == 1 ? whole : builder.CreateExtractElement(whole, piece), address, alignment));
    }
  }
  if (isa<LoadInst>(access)) access.replaceAllUsesWith(builder.CreateBitCast(whole, type));
  access.eraseFromParent();
}

void interleaveArray(AllocaInst& array, const ArrayUses& uses, uint64_t grain, const Placement& placement) {
  for (Instruction* access : uses.accesses) {
    if (auto* bulk = dyn_cast<MemIntrinsic>(access)) expand(*bulk, grain);
  }
  const ArrayUses simpleUses(array);
  for (Instruction* access : simpleUses.accesses) interleaveAccess(*access, grain, placement);
  // With the array at address zero, its pointers are offsets.
  for (Instruction* pointer : simpleUses.pointers) pointer->dropPoisonGeneratingFlags();
  array.replaceAllUsesWith(Constant::getNullValue(array.getType()));
}

}  // namespace

uint64_t placePrivateMemory(Function& kernel, const Geometry& geometry, GroupState& state, bool interleave) {
  const DataLayout& layout = kernel.getDataLayout();
  uint64_t tileBytes = 0;
  const bool hasBarriers = !barriersOf(kernel).empty();
  if (interleave) joinMixedArrays(kernel);
  for (AllocaInst* array : arraysOf(kernel)) {
    const ArrayUses uses(*array);
    const bool crosses = hasBarriers && crossesBarrier(*array, uses);
    for (IntrinsicInst* marker : uses.markers) marker->eraseFromParent();
    if (!useArgumentInPlace(*array, uses)) {
      const uint64_t alignment = std::max<uint64_t>(array->getAlign().value(), sizeof(uint64_t));
      // Arrays begin aligned as the arena is; a stricter alignment is reached by rounding up.
      const uint64_t slack = alignment > arenaAlignment ? alignment : 0;
      const uint64_t size = alignTo(std::max<uint64_t>(1, bytesOf(*array)), alignment) + slack;
      const Placement placement{
          geometry, crosses ? &state : nullptr,
          crosses ? state.reserve(size) : alignTo(tileBytes, std::min(alignment, arenaAlignment))};
      if (!crosses) tileBytes = placement.place + size;

      if (const uint64_t grain = interleave ? grainOf(uses, layout) : 0) {
        interleaveArray(*array, uses, grain, placement);
      } else {
        IRBuilder<> builder(array);
        Value* own = placement.element(builder, size);
        if (slack != 0) own = alignedUp(builder, own, alignment);
        for (Instruction* access : uses.accesses) {
          if (!uses.escapes && !isa<MemIntrinsic>(access)) placement.name(*access);
        }
        array->replaceAllUsesWith(own);
      }
    }
    array->eraseFromParent();
  }
  return tileBytes;
}

}  // namespace poclstatic::cpu
