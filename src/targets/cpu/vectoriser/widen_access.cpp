// Loads and stores whose address varies by lane.
#include <llvm/Analysis/VectorUtils.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/interleave.hpp"
#include "targets/cpu/vectoriser/lane_addresses.hpp"
#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

using Pattern = Access::Pattern;

class AccessEmitter {
 public:
  /// The `rows` are those that the access covers, in the order of their addresses.
  AccessEmitter(const Piece& piece, const MemoryTraits& memory, ArrayRef<unsigned> rows = {})
      : piece_(piece),
        rows_(rows),
        addresses_(piece, memory),
        values_(piece.values),
        builder_(values_.builder),
        memory_(memory),
        width_(values_.tile.width),
        pointer_(getLoadStorePointerOperand(&piece.instruction)),
        shape_(values_.shapes.alongLanes(pointer_)),
        access_(piece.instruction, shape_, std::max<size_t>(1, rows.size())),
        alignment_(std::min(getLoadStoreAlignment(&piece.instruction), Align(access_.elementSize))),
        vectorType_(FixedVectorType::get(access_.element, width_)),
        isStore_(isa<StoreInst>(piece.instruction)),
        active_(piece.active()) {}

  Value* emit() {
    if (access_.pattern == Pattern::Uniform) return emitPerLane(piece_);
    if (Value* first = addresses_.firstAddress()) return emitRegular(first);
    if (const auto table =
            suitsTable() ? tableOf(piece_.instruction, values_.shapes, memory_.unit) : std::nullopt)
      return emitLookup(*table);
    if (access_.pattern == Pattern::Scattered && isOftenContiguous(piece_.instruction) && rows_.empty()) {
      if (const auto array = suitsWindow() ? addresses_.narrowArray(false) : std::nullopt;
          array && access_.elementSize % array->size == 0)
        return emitIfInWindow(*array);
      shape_.stride = int64_t{access_.elementSize} * access_.components;
      access_ = Access(piece_.instruction, {Shape::Kind::Exact, 64, shape_.stride});
      if (const auto array = addresses_.narrowArray(false); array && shape_.stride % array->size == 0)
        return emitIfConsecutive(*array);
    }
    if (access_.pattern == Pattern::Scattered || access_.pattern == Pattern::Strided) return emitScattered();

    Value* addresses = builder_.CreateFreeze(values_.part(pointer_, piece_.row, piece_.reg));
    Value* first = builder_.CreateExtractElement(addresses, uint64_t{0});
    Value* expected = builder_.CreatePtrAdd(first, values_.steps(builder_.getInt64Ty(), 0, shape_.stride));
    Value* strays = builder_.CreateAnd(active_, builder_.CreateICmpNE(addresses, expected));
    return values_.choose(
        builder_.CreateIsNull(values_.bitsOf(strays)), [&] { return emitRegular(first); },
        [&] { return emitScattered(); });
  }

 private:
  /// Nor is the first index so large that those after it could have wrapped.
  Value* noneStrays(Value* strays, Value* first) {
    return builder_.CreateAnd(builder_.CreateIsNull(values_.bitsOf(strays)),
                              builder_.CreateICmpSLE(first, builder_.getInt32(smallObjectLimit)));
  }

  Value* emitIfConsecutive(const IndexedArray& array) {
    const int64_t step = shape_.stride / array.size;
    Value* indices = builder_.CreateFreeze(array.indices);
    Value* first = builder_.CreateExtractElement(indices, uint64_t{0});
    Value* expected = builder_.CreateAdd(values_.splat(first), values_.steps(builder_.getInt32Ty(), 0, step));
    Value* strays = builder_.CreateAnd(active_, builder_.CreateICmpNE(indices, expected));
    return values_.choose(
        noneStrays(strays, first),
        [&] { return emitRegular(builder_.CreateGEP(array.element, array.base, first)); },
        [&] { return emitScattered(); });
  }

  bool suitsTable() const {
    return isLookup(piece_.instruction) && rows_.empty() && width_ == memory_.unit.naturalWidth();
  }

  /// Picks the word around each element from registers that hold the whole table.
  Value* emitLookup(const Table& table) {
    Value* base = values_.lead(table.base, piece_.row);
    const auto lookUp = [&] {
      const auto* element = cast<GetElementPtrInst>(pointer_);
      Type* words = values_.partType(builder_.getInt32Ty());
      const uint64_t pitch = element->getDataLayout().getTypeAllocSize(element->getSourceElementType());
      Value* offsets = builder_.CreateMul(
          builder_.CreateZExtOrTrunc(values_.part(element->getOperand(1), piece_.row, piece_.reg), words),
          ConstantInt::get(words, pitch));
      offsets = builder_.CreateFreeze(offsets);
      Value* places = builder_.CreateAnd(builder_.CreateLShr(offsets, 2), width_ - 1);
      Value* found = nullptr;
      for (uint64_t start = 0; start < table.bytes; start += memory_.unit.registerBytes) {
        Value* piece = tagged(builder_.CreateAlignedLoad(
            words, builder_.CreatePtrAdd(base, builder_.getInt64(start)), Align(1)));
        Value* picked = values_.permute(piece, places);
        found = found ? builder_.CreateSelect(builder_.CreateICmpSLT(offsets, ConstantInt::get(words, start)),
                                              found, picked)
                      : picked;
      }
      return elementsIn(found, builder_.CreateAnd(offsets, sizeof(uint32_t) - access_.elementSize));
    };
    Value* isRead = builder_.CreateIsNotNull(values_.bitsOf(active_));
    return values_.choose(builder_.CreateLogicalAnd(isRead, staysInPage(builder_, base, table.bytes)), lookUp,
                          [&] { return emitScattered(); });
  }

  Value* elementsIn(Value* words, Value* byteOffsets) {
    Value* lowered = builder_.CreateLShr(words, builder_.CreateShl(byteOffsets, 3));
    return builder_.CreateBitCast(
        builder_.CreateTrunc(lowered, words->getType()->getWithNewBitWidth(8 * access_.elementSize)),
        vectorType_);
  }

  bool suitsWindow() const {
    return !isStore_ && piece_.mask.full && access_.components <= 4 && access_.elementSize <= 4 &&
           alignment_ == access_.elementSize && width_ == memory_.unit.naturalWidth();
  }

  /// Lanes that read within a register's worth of memory from the first one on are a permutation of it.
  Value* emitIfInWindow(const IndexedArray& array) {
    const unsigned length = memory_.unit.registerBytes / access_.elementSize;
    Value* indices = builder_.CreateFreeze(array.indices);
    Value* first = builder_.CreateExtractElement(indices, uint64_t{0});
    Value* address = builder_.CreateGEP(array.element, array.base, first);
    Value* places = builder_.CreateLShr(builder_.CreateSub(indices, values_.splat(first)),
                                        Log2_64(access_.elementSize / array.size));
    Value* strays =
        builder_.CreateICmpUGE(places, values_.splat(builder_.getInt32(length + 1 - access_.components)));
    const auto permuted = [&] {
      Value* window = tagged(
          builder_.CreateAlignedLoad(FixedVectorType::get(access_.element, length), address, alignment_));
      Vectors components;
      for (unsigned index = 0; index < access_.components; ++index)
        components.push_back(
            values_.permute(window, builder_.CreateAdd(places, values_.splat(builder_.getInt32(index)))));
      return fromComponents(components);
    };
    return values_.choose(builder_.CreateAnd(noneStrays(strays, first),
                                             staysInPage(builder_, address, memory_.unit.registerBytes)),
                          permuted, [&] { return emitScattered(); });
  }

  Value* emitRegular(Value* first) {
    if (access_.pattern == Pattern::Contiguous)
      return fromComponents({transfer(first, active_, stored().front())});
    if (access_.pattern == Pattern::Interleaved) return emitInterleaved(first);
    if (access_.pattern == Pattern::Reversed) {
      const auto reversed = [&](Value* lanes) -> Value* {
        return lanes ? builder_.CreateVectorReverse(lanes) : nullptr;
      };
      Value* last = builder_.CreatePtrAdd(first, builder_.getInt64(shape_.stride * (width_ - 1)));
      Value* moved = transfer(last, reversed(active_), reversed(stored().front()));
      return isStore_ ? nullptr : fromComponents({reversed(moved)});
    }
    if (!piece_.mask.full) return emitScattered();
    return emitEachLane(
        [&](unsigned lane) { return builder_.CreatePtrAdd(first, builder_.getInt64(shape_.stride * lane)); });
  }

  Value* emitInterleaved(Value* first) {
    const unsigned period = access_.period;
    Vectors vectors = isStore_ ? interleave(builder_, stored(period), width_) : Vectors(period);
    for (unsigned index = 0; index < period; ++index) {
      // Gaps are left alone by a store. A load may read those that lie between its elements.
      SmallVector<int, 16> owners;
      for (unsigned at = index * width_; at < (index + 1) * width_; ++at) {
        const bool isGap = at % period >= access_.components;
        const bool readable = !isStore_ && piece_.mask.full && at / period + 1 < width_;
        owners.push_back(static_cast<int>(isGap && !readable ? width_ : at / period));
      }
      Value* lanes =
          builder_.CreateShuffleVector(active_, Constant::getNullValue(active_->getType()), owners);
      vectors[index] = transfer(builder_.CreateConstGEP1_32(access_.element, first, index * width_), lanes,
                                vectors[index]);
    }
    return isStore_ ? nullptr : fromComponents(deinterleave(builder_, vectors, width_));
  }

  Value* emitScattered() {
    const bool isNarrowLoad = !isStore_ && access_.components == 1 && access_.elementSize < 4;
    if (isNarrowLoad && alignment_ == access_.elementSize) return gatherFromWords();
    Value* addresses = addresses_.narrowAddresses(false).first;
    // LLVM makes up for a missing scatter with a branch for each lane.
    const bool hasInstruction = !isStore_ || (memory_.unit.cheapMasks && access_.elementSize >= 4);
    if (access_.components == 1 && hasInstruction) {
      Instruction* result =
          isStore_ ? builder_.CreateMaskedScatter(stored().front(), addresses, alignment_, active_)
                   : builder_.CreateMaskedGather(vectorType_, addresses, alignment_, active_,
                                                 Constant::getNullValue(vectorType_));
      return fromComponents({tagged(result)});
    }
    if (!piece_.mask.full) {
      Value* spare = values_.newVariable(getLoadStoreType(&piece_.instruction));
      spare = values_.splat(builder_.CreateAddrSpaceCast(spare, pointer_->getType()));
      addresses = builder_.CreateSelect(active_, addresses, spare);
    }
    return emitEachLane([&](unsigned lane) { return builder_.CreateExtractElement(addresses, lane); });
  }

  /// No gather fetches less than a word. The aligned word around an element is always readable.
  Value* gatherFromWords() {
    const auto [addresses, withinWord] = addresses_.narrowAddresses(true);
    Type* words = withinWord->getType();
    Value* loaded = tagged(
        builder_.CreateMaskedGather(words, addresses, Align(4), active_, Constant::getNullValue(words)));
    return elementsIn(loaded, withinWord);
  }

  /// One access for each lane, of all its components at once.
  Value* emitEachLane(function_ref<Value*(unsigned)> addressOf) {
    const unsigned count = access_.components;
    const unsigned padded = PowerOf2Ceil(count);
    if (isStore_) {
      Value* whole = concatenate(builder_, interleave(builder_, stored(padded), width_));
      for (unsigned lane = 0; lane < width_; ++lane) {
        Value* data =
            count == 1 ? builder_.CreateExtractElement(whole, lane)
                       : builder_.CreateShuffleVector(whole, createSequentialMask(lane * padded, count, 0));
        tagged(builder_.CreateAlignedStore(data, addressOf(lane), alignment_));
      }
      return nullptr;
    }
    const auto load = [&](Type* type, unsigned lane) {
      return tagged(builder_.CreateAlignedLoad(type, addressOf(lane), alignment_));
    };
    if (count == 1) {
      Value* lanes = PoisonValue::get(vectorType_);
      for (unsigned lane = 0; lane < width_; ++lane)
        lanes = builder_.CreateInsertElement(lanes, load(access_.element, lane), lane);
      return fromComponents({lanes});
    }
    Vectors loaded;
    for (unsigned lane = 0; lane < width_; ++lane) {
      loaded.push_back(builder_.CreateShuffleVector(load(FixedVectorType::get(access_.element, count), lane),
                                                    createSequentialMask(0, count, padded - count)));
    }
    return fromComponents(
        deinterleave(builder_, slice(builder_, concatenate(builder_, loaded), width_), width_));
  }

  /// Loads one vector, or stores `data`.
  Value* transfer(Value* address, Value* lanes, Value* data) {
    const auto whole = [&]() -> Value* {
      if (isStore_) return storeWhole(address, data);
      return tagged(builder_.CreateAlignedLoad(vectorType_, address, alignment_));
    };
    const bool lacksInstruction = !memory_.unit.cheapMasks && access_.elementSize < 4;
    const auto masked = [&]() -> Value* {
      if (isStore_ && lacksInstruction && !isa<Constant>(lanes))
        return storeWithoutBranches(address, lanes, data);
      if (isStore_) return tagged(builder_.CreateMaskedStore(data, address, alignment_, lanes));
      return tagged(builder_.CreateMaskedLoad(vectorType_, address, alignment_, lanes,
                                              Constant::getNullValue(vectorType_)));
    };
    // Masked moves can be slow in themselves, and they do not set the processor prefetching.
    const bool streams = memory_.beyondCache && !piece_.mask.leads &&
                         pointer_->getType()->getPointerAddressSpace() == globalSpace;
    const bool masksCost = streams || (!memory_.unit.cheapMasks && (isStore_ || access_.elementSize < 4));
    if (!masksCost && !isa<Constant>(lanes)) return masked();
    Value* bits = values_.bitsOf(lanes);
    Value* isWhole = builder_.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
    if (!isStore_ && lacksInstruction)
      isWhole = builder_.CreateOr(
          isWhole,
          builder_.CreateLogicalAnd(builder_.CreateIsNotNull(bits),
                                    staysInPage(builder_, address, uint64_t{access_.elementSize} * width_)));
    return values_.choose(isWhole, whole, masked);
  }

  Value* storeWithoutBranches(Value* address, Value* lanes, Value* data) {
    Value* spare = builder_.CreateAddrSpaceCast(values_.newVariable(vectorType_), address->getType());
    for (uint64_t lane = 0; lane < width_; ++lane) {
      Value* target = builder_.CreateSelect(builder_.CreateExtractElement(lanes, lane), address, spare);
      if (auto* choice = dyn_cast<SelectInst>(target))
        choice->setMetadata(LLVMContext::MD_unpredictable, MDNode::get(choice->getContext(), {}));
      builder_.CreateAlignedStore(builder_.CreateExtractElement(data, lane),
                                  builder_.CreateConstGEP1_64(access_.element, target, lane), alignment_);
    }
    return nullptr;
  }

  Value* storeWhole(Value* address, Value* data) {
    constexpr unsigned line = 64;
    const auto cached = [&] { return tagged(builder_.CreateAlignedStore(data, address, alignment_)); };
    const unsigned bytes = access_.elementSize * width_;
    const unsigned rowBytes = bytes * access_.components * values_.tile.registers;
    if (!isStreaming(piece_.instruction) || !piece_.mask.full || rowBytes < 2 * line ||
        bytes < memory_.unit.registerBytes)
      return cached();
    const auto bypassing = [&] {
      StoreInst* store = builder_.CreateAlignedStore(data, address, Align(memory_.unit.registerBytes));
      store->setMetadata(LLVMContext::MD_nontemporal,
                         MDNode::get(store->getContext(), ConstantAsMetadata::get(builder_.getInt32(1))));
      return tagged(store);
    };
    Value* excess = builder_.CreateAnd(builder_.CreatePtrToInt(address, builder_.getInt64Ty()),
                                       memory_.unit.registerBytes - 1);
    return values_.choose(builder_.CreateIsNull(excess), bypassing, cached);
  }

  /// The components that a store writes, padded to `count`; nulls for a load.
  Vectors stored(unsigned count = 1) {
    if (!isStore_) return Vectors(count);
    Vectors components(count, PoisonValue::get(vectorType_));
    for (unsigned index = 0; index < access_.components; ++index) {
      Value* data = values_.part(piece_.instruction.getOperand(0), rows_.empty() ? piece_.row : rows_[index],
                                 piece_.reg);
      components[index] = data->getType()->isArrayTy() ? builder_.CreateExtractValue(data, index) : data;
    }
    return components;
  }

  Value* fromComponents(const Vectors& components) {
    if (isStore_) return nullptr;
    if (!piece_.instruction.getType()->isVectorTy() && rows_.empty()) return components.front();
    Value* part = PoisonValue::get(ArrayType::get(vectorType_, access_.components));
    for (unsigned index = 0; index < access_.components; ++index) {
      part = builder_.CreateInsertValue(part, components[index], index);
    }
    return part;
  }

  Value* tagged(Instruction* access) const {
    access->copyMetadata(piece_.instruction, {LLVMContext::MD_tbaa});
    return access;
  }

  const Piece& piece_;
  const ArrayRef<unsigned> rows_;
  const LaneAddresses addresses_;
  TileValues& values_;
  Builder& builder_;
  const MemoryTraits& memory_;
  const unsigned width_;
  Value* const pointer_;
  Shape shape_;
  Access access_;
  const Align alignment_;
  FixedVectorType* const vectorType_;
  const bool isStore_;
  Value* const active_;
};

}  // namespace

Value* emitAccess(const Piece& piece, const MemoryTraits& memory) {
  return AccessEmitter(piece, memory).emit();
}

bool transposes(const Instruction& instruction, const TileShapes& shapes, const MemoryTraits& memory) {
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  if (!pointer || instruction.isVolatile() || !hasVectorForm(instruction) || !shapes.variesByLane(pointer) ||
      shapes.alongLanes(&instruction).isAffine())
    return false;
  const Access access(instruction, shapes.alongLanes(pointer));
  const Shape down = shapes.alongRows(pointer);
  return access.pattern >= Access::Pattern::Interleaved && !getLoadStoreType(&instruction)->isVectorTy() &&
         (down.isExact() || (down.isAffine() && memory.isSmall(pointer))) &&
         std::abs(down.stride) == access.elementSize && !shapes.alongRows(&instruction).isAffine();
}

void emitTransposed(Instruction& access, TileValues& values, const Mask& mask, unsigned reg,
                    const MemoryTraits& memory) {
  auto rows = to_vector(seq(values.tile.rows));
  if (values.shapes.alongRows(getLoadStorePointerOperand(&access)).stride < 0) std::ranges::reverse(rows);
  const Piece piece{access, values, mask, rows.front(), reg};
  Value* loaded = AccessEmitter(piece, memory, rows).emit();
  if (!loaded) return;
  for (const auto& [index, row] : enumerate(rows))
    values.setPart(&access, row, reg, values.builder.CreateExtractValue(loaded, index));
}

}  // namespace poclstatic::cpu
