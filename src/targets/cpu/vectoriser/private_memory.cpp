#include "targets/cpu/vectoriser/private_memory.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Everything that is done with an array's address.
struct Uses {
  explicit Uses(AllocaInst& array) {
    pointers.insert(&array);
    for (size_t next = 0; next < pointers.size(); ++next) {
      for (const Use& use : pointers[next]->uses()) add(use);
    }
    // A pointer that may be into something else cannot be reinterpreted.
    const auto isForeign = [&](Value* operand) {
      return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) &&
             !pointers.contains(dyn_cast<Instruction>(operand));
    };
    escapes |= any_of(pointers, [&](Instruction* pointer) { return any_of(pointer->operands(), isForeign); });
    escapes |= any_of(comparisons,
                      [&](Instruction* comparison) { return any_of(comparison->operands(), isForeign); });
  }

  void add(const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
      pointers.insert(user);
    } else if (user->isLifetimeStartOrEnd()) {
      markers.push_back(cast<IntrinsicInst>(user));
    } else if (isa<ICmpInst>(user)) {
      comparisons.push_back(user);
    } else if (isa<LoadInst, MemSetInst, MemCpyInst>(user) ||
               (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      accesses.insert(user);
    } else {
      escapes = true;
    }
  }

  SetVector<Instruction*> pointers;
  SetVector<Instruction*> accesses;
  SmallVector<IntrinsicInst*> markers;
  SmallVector<Instruction*> comparisons;
  bool escapes = false;
};

bool crossesBarrier(AllocaInst& array, const Uses& uses) {
  SmallVector<Instruction*> pending;
  for (IntrinsicInst* marker : uses.markers) {
    if (marker->getIntrinsicID() == Intrinsic::lifetime_start) pending.push_back(marker);
  }
  if (pending.empty()) pending.push_back(&array);
  SmallPtrSet<BasicBlock*, 16> seen;
  while (!pending.empty()) {
    for (Instruction* at = pending.pop_back_val(); at; at = at->getNextNode()) {
      if (isPrimitive(at, Primitive::Barrier)) return true;
      if (is_contained(uses.markers, at) &&
          cast<IntrinsicInst>(at)->getIntrinsicID() == Intrinsic::lifetime_end)
        break;
      if (!at->isTerminator()) continue;
      for (BasicBlock* next : successors(at)) {
        if (seen.insert(next).second) pending.push_back(&next->front());
      }
    }
  }
  return false;
}

/// A by-value argument that is only read needs no copy for each work-item.
bool useArgumentInPlace(AllocaInst& array, const Uses& uses) {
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

/// The size of the pieces that an array can be interleaved in, or zero. No access may straddle two.
uint64_t grainOf(const Uses& uses, const DataLayout& layout) {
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

void interleaveArray(AllocaInst& array, const Uses& uses, uint64_t grain, const Placement& placement) {
  for (Instruction* access : uses.accesses) {
    if (auto* bulk = dyn_cast<MemIntrinsic>(access)) expand(*bulk, grain);
  }
  const Uses simpleUses(array);
  for (Instruction* access : simpleUses.accesses) interleaveAccess(*access, grain, placement);
  // With the array at address zero, its pointers are offsets.
  for (Instruction* pointer : simpleUses.pointers) pointer->dropPoisonGeneratingFlags();
  array.replaceAllUsesWith(Constant::getNullValue(array.getType()));
}

constexpr uint64_t shortArray = 16;

SmallVector<AllocaInst*> arraysOf(Function& kernel) {
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
  }
  return arrays;
}

void chooseElement(Instruction& access, AllocaInst& array, uint64_t count) {
  IRBuilder<> builder(&access);
  Type* type = getLoadStoreType(&access);
  const DataLayout& layout = access.getDataLayout();
  Value* address = getLoadStorePointerOperand(&access);
  Value* offset = builder.getInt32(0);
  for (; isa<GEPOperator, AddrSpaceCastInst>(address); address = cast<User>(address)->getOperand(0)) {
    if (isa<GEPOperator>(address)) {
      offset = builder.CreateAdd(
          offset,
          builder.CreateTrunc(emitGEPOffset(&builder, layout, cast<User>(address), true), offset->getType()));
    }
  }
  if (address != &array) return;

  Value* loaded = nullptr;
  for (uint64_t index = 0; index < count; ++index) {
    Value* element = builder.CreateConstInBoundsGEP1_64(type, &array, index);
    Value* chosen = builder.CreateICmpEQ(offset, builder.getInt32(index * layout.getTypeAllocSize(type)));
    Value* held = builder.CreateLoad(type, element);
    if (isa<StoreInst>(access)) {
      builder.CreateStore(builder.CreateSelect(chosen, access.getOperand(0), held), element);
    } else {
      loaded = loaded ? builder.CreateSelect(chosen, held, loaded) : held;
    }
  }
  if (loaded) access.replaceAllUsesWith(loaded);
  Value* pointer = getLoadStorePointerOperand(&access);
  access.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(pointer);
}

}  // namespace

void unrollShortArrays(Function& kernel, unsigned axes) {
  const DataLayout& layout = kernel.getDataLayout();
  const auto arrays = arraysOf(kernel);
  if (arrays.empty()) return;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const GroupShapes shapes(order, axes);
  SmallVector<std::tuple<Instruction*, AllocaInst*, uint64_t>> choices;
  for (AllocaInst* array : arrays) {
    const Uses uses(*array);
    const uint64_t bytes = array->getAllocationSize(layout).value_or(TypeSize::getZero());
    for (Instruction* access : uses.accesses) {
      if (uses.escapes || isa<MemIntrinsic>(access) || access->isVolatile() ||
          !shapes.varies(getLoadStorePointerOperand(access)))
        continue;
      Type* type = getLoadStoreType(access);
      const uint64_t size = layout.getTypeAllocSize(type);
      const bool isElement = !type->isVectorTy() && !type->isAggregateType() &&
                             getLoadStoreAlignment(access) >= size && array->getAlign() >= size;
      if (isElement && bytes >= size && bytes / size <= shortArray)
        choices.emplace_back(access, array, bytes / size);
    }
  }
  for (const auto& [access, array, count] : choices) chooseElement(*access, *array, count);
  if (!choices.empty()) tidyFunction(kernel);
}

uint64_t placePrivateMemory(Function& kernel, const Geometry& geometry, GroupState& state, bool interleave) {
  const DataLayout& layout = kernel.getDataLayout();
  uint64_t tileBytes = 0;
  for (AllocaInst* array : arraysOf(kernel)) {
    const Uses uses(*array);
    const bool crosses = crossesBarrier(*array, uses);
    for (IntrinsicInst* marker : uses.markers) marker->eraseFromParent();
    if (!useArgumentInPlace(*array, uses)) {
      const uint64_t alignment = std::max<uint64_t>(array->getAlign().value(), sizeof(uint64_t));
      // Arrays begin aligned as the arena is; a stricter alignment is reached by rounding up.
      const uint64_t slack = alignment > arenaAlignment ? alignment : 0;
      const uint64_t bytes = array->getAllocationSize(layout).value_or(TypeSize::getZero());
      const uint64_t size = alignTo(std::max<uint64_t>(1, bytes), alignment) + slack;
      const Placement placement{
          geometry, crosses ? &state : nullptr,
          crosses ? state.reserve(size) : alignTo(tileBytes, std::min(alignment, arenaAlignment))};
      if (!crosses) tileBytes = placement.place + size;

      if (const uint64_t grain = interleave ? grainOf(uses, layout) : 0) {
        interleaveArray(*array, uses, grain, placement);
      } else {
        IRBuilder<> builder(array);
        Value* own = placement.element(builder, size);
        if (slack != 0) {
          Value* padding = builder.CreateNeg(builder.CreatePtrToInt(own, builder.getInt64Ty()));
          own = builder.CreatePtrAdd(own, builder.CreateAnd(padding, alignment - 1));
        }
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
