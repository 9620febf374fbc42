#include "targets/cpu/vectoriser/regions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Recomputing beats a store and a load up to this many vector operations, or this many of any kind.
constexpr unsigned maxRecomputedVectors = 3;
constexpr unsigned maxRecomputed = 32;
/// Only so many values are carried past more than so many barriers, since the work grows with the product.
constexpr unsigned manyCrossings = 32;

/// Where a value waits during a barrier. Its known strides are taken off first, which may leave a value
/// that is the same along some axes, or along all.
struct Home {
  std::array<int64_t, 3> strides{};
  std::array<Shape, 3> shapes{Shape::varying(), Shape::varying(), Shape::varying()};  // of what is left
  std::optional<unsigned> slot;
  uint64_t place = 0;
};

class Cutter {
 public:
  Cutter(Function& kernel, const Geometry& geometry, GroupState& state)
      : kernel_(kernel), geometry_(geometry), state_(state) {}

  Regions cut() {
    regions_.slots.assign(2, Type::getInt32Ty(kernel_.getContext()));
    if (barriersOf(kernel_).empty()) {
      regions_.list.push_back({&kernel_, {}, true});
      return regions_;
    }
    localiseTileValues();
    normaliseControlFlow(kernel_);
    splitAtBarriers();
    if (starts_.size() > manyCrossings) houseLongLivedValues();
    analyse();
    carryValues();
    for (BasicBlock* start : starts_) regions_.list.push_back(extract(start));
    return regions_;
  }

 private:
  /// Each region has a tile of its own, so what depends on the tile is computed anew wherever it is used.
  void localiseTileValues() {
    removeUnreachableBlocks(kernel_);
    SetVector<Value*> ofTile;
    SmallVector<Instruction*> others;
    const auto isOfTile = [&](Value* value) { return ofTile.contains(value); };
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel_)) {
      for (Instruction& value : *block) {
        if (isPrimitive(&value, Primitive::TileLane) || isPrimitive(&value, Primitive::TileSize) ||
            (isPure(value) && !value.getType()->isVoidTy() && any_of(value.operand_values(), isOfTile))) {
          ofTile.insert(&value);
        } else {
          others.push_back(&value);
        }
      }
    }
    DenseMap<std::pair<Value*, Instruction*>, Value*> copies;
    const auto copy = [&](const auto& self, Value* value, Instruction* before) -> Value* {
      if (!isOfTile(value)) return value;
      if (Value* known = copies.lookup({value, before})) return known;
      Instruction* clone = cast<Instruction>(value)->clone();
      for (Use& operand : clone->operands()) operand.set(self(self, operand, before));
      clone->insertBefore(before->getIterator());
      return copies[{value, before}] = clone;
    };
    for (Instruction* user : others) {
      for (Use& use : user->operands()) {
        if (isOfTile(use))
          use.set(copy(copy, use, isa<PHINode>(user) ? blockOf(use)->getTerminator() : user));
      }
    }
    for (Value* original : reverse(ofTile)) cast<Instruction>(original)->eraseFromParent();
  }

  /// A barrier becomes the one edge into the block that starts a region.
  void splitAtBarriers() {
    starts_.push_back(&kernel_.getEntryBlock());
    const auto barriers = barriersOf(kernel_);
    for (Instruction* barrier : reverse(barriers)) {
      if (isPause(*barrier)) paused_ = starts_.size();
      startRegionAt(barrier);
      barrier->eraseFromParent();
    }
  }

  void startRegionAt(Instruction* first) {
    BasicBlock* start = first->getParent()->splitBasicBlock(first);
    regionAt_[start] = starts_.size();
    starts_.push_back(start);
  }

  void analyse() {
    const BlockOrder order(kernel_);
    const GroupShapes shapes(order, geometry_.axes());
    shapes_ = shapes;
    for (const auto& [region, start] : enumerate(starts_))
      mayPart_ |= region != paused_ && !shapes.allPass(order.positionOf(start));
    // Some work-items may have left while others go on, so each notes which region it waits for.
    if (notesRegions()) awaited_ = state_.reserve(sizeof(uint32_t));
  }

  bool notesRegions() const { return mayPart_ || paused_; }

  static bool isPure(const Instruction& instruction) {
    return !isa<PHINode, FreezeInst>(instruction) && !instruction.mayReadOrWriteMemory() &&
           (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction) || primitiveOf(&instruction));
  }

  bool isRecomputed(Instruction* value) const {
    if (!isPure(*value)) return false;
    SmallSetVector<Instruction*, 8> steps;
    steps.insert(value);
    unsigned vectors = 0;
    for (size_t next = 0; next < steps.size(); ++next) {
      if (!shapes_.front()[steps[next]].isAffine())
        vectors += steps[next]->isIntDivRem() ? maxRecomputedVectors : 1;
      if (vectors > maxRecomputedVectors || steps.size() > maxRecomputed) return false;
      for (Value* operand : steps[next]->operands()) {
        auto* source = dyn_cast<Instruction>(operand);
        if (!source) continue;
        if (isPure(*source)) {
          steps.insert(source);
        } else if (!shapes_.front()[source].isExact()) {
          return false;
        }
      }
    }
    return true;
  }

  /// The regions at whose start a value is live, or as many as the limit.
  SmallVector<unsigned> regionsCrossed(Instruction& value, size_t limit = SIZE_MAX) const {
    SmallVector<unsigned> regions;
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    SmallVector<BasicBlock*> pending;
    for (const Use& use : value.uses()) pending.push_back(blockOf(use));
    while (!pending.empty() && regions.size() < limit) {
      BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (const unsigned region = regionAt_.lookup(block)) regions.push_back(region);
      append_range(pending, predecessors(block));
    }
    return regions;
  }

  /// The values that are live at the start of each region.
  std::vector<SmallVector<Instruction*>> liveValues() const {
    std::vector<SmallVector<Instruction*>> live(starts_.size());
    for (Instruction& value : instructions(kernel_)) {
      for (const unsigned region : regionsCrossed(value)) live[region].push_back(&value);
    }
    return live;
  }

  /// Stores them where they are defined and loads them where they are used, so that they cross nothing.
  void houseLongLivedValues() {
    // Addresses and what is pure are better recomputed.
    const auto isLoaded = [](const Value* value) {
      return isa<Instruction>(value) && !isPure(*cast<Instruction>(value));
    };
    SmallVector<Instruction*> longLived;
    for (Instruction& value : instructions(kernel_)) {
      if (!value.getType()->isPointerTy() && (isLoaded(&value) || any_of(value.operand_values(), isLoaded)) &&
          regionsCrossed(value, manyCrossings).size() == manyCrossings)
        longLived.push_back(&value);
    }
    if (longLived.size() <= manyCrossings) return;
    for (Instruction* value : drop_begin(longLived, manyCrossings)) {
      homes_[value].place = state_.reserve(sizeOf(value));
      DenseMap<Instruction*, Value*> loads;  // by where they stand
      for (Use& use : make_early_inc_range(value->uses())) {
        if (blockOf(use) == value->getParent()) continue;
        Instruction* user =
            isa<PHINode>(use.getUser()) ? blockOf(use)->getTerminator() : cast<Instruction>(use.getUser());
        IRBuilder<> builder(user);
        Value*& load = loads[user];
        if (!load) load = restore(builder, value);
        use.set(load);
      }
      IRBuilder<> builder(value->getParent()->getTerminator());
      save(builder, value);
    }
  }

  static BasicBlock* blockOf(const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
  }

  /// Defines every live value anew at the start of each region, so that none crosses a barrier.
  void carryValues() {
    const auto live = liveValues();
    MapVector<Instruction*, SmallVector<std::pair<BasicBlock*, Value*>, 2>> definitions;
    DenseMap<Instruction*, bool> recomputed;
    for (unsigned region = 1; region < starts_.size(); ++region) {
      BasicBlock* start = starts_[region];
      IRBuilder<> before(start->getSinglePredecessor()->getTerminator());
      IRBuilder<> after(start, start->begin());
      DenseMap<Value*, Value*> copies;
      const auto carry = [&](const auto& self, Value* value) -> Value* {
        auto* original = dyn_cast<Instruction>(value);
        if (!original) return value;
        if (Value* copy = copies.lookup(original)) return copy;
        const auto [choice, isNew] = recomputed.try_emplace(original);
        if (isNew) choice->second = isRecomputed(original);
        Value* copy = nullptr;
        if (choice->second) {
          Instruction* clone = original->clone();
          for (Use& operand : clone->operands()) operand.set(self(self, operand));
          copy = after.Insert(clone);
        } else {
          copy = restore(after, original);
          save(before, original);
        }
        definitions[original].emplace_back(start, copy);
        return copies[original] = copy;
      };
      for (Instruction* value : live[region]) carry(carry, value);
      before.CreateStore(before.getInt32(region),
                         slotAddress(before, region == paused_ ? pausedRegionSlot : nextRegionSlot));
      if (notesRegions()) await(before, region);
    }

    for (auto& [original, copies] : definitions) {
      SSAUpdater updater;
      updater.Initialize(original->getType(), "");
      for (const auto& [start, copy] : copies) updater.AddAvailableValue(start, copy);
      updater.AddAvailableValue(original->getParent(), original);
      for (Use& use : make_early_inc_range(original->uses())) {
        if (blockOf(use) != original->getParent()) updater.RewriteUseAfterInsertions(use);
      }
    }
  }

  const Home& homeOf(Instruction* value) {
    const auto [entry, isNew] = homes_.try_emplace(value);
    Home& home = entry->second;
    if (!isNew) return home;
    for (const auto& [axis, shapes] : enumerate(shapes_)) {
      const Shape shape = shapes[value];
      if (shape.isExact()) home.strides[axis] = shape.stride;
      home.shapes[axis] = shape.isExact() ? Shape::uniform() : shape;
    }
    if (all_of(shapes_, [&](const Shapes& shapes) { return shapes[value].isExact(); })) {
      home.slot = regions_.slots.size();
      regions_.slots.push_back(value->getType());
      return home;
    }
    // The first work-item of a row cannot speak for the others if it may have returned.
    if (notesRegions()) home = {};
    home.place = state_.reserve(sizeOf(value));
    return home;
  }

  uint64_t sizeOf(const Value* value) const {
    return kernel_.getDataLayout().getTypeAllocSize(storedType(value->getType()));
  }

  Value* addStrides(IRBuilderBase& builder, Value* value, const Home& home, int64_t sign) const {
    for (const auto& [axis, stride] : enumerate(home.strides)) {
      if (stride == 0) continue;
      Value* offset = builder.CreateMul(geometry_.item(builder, axis),
                                        builder.getInt64(static_cast<uint64_t>(stride) * sign));
      value = value->getType()->isPointerTy()
                  ? builder.CreatePtrAdd(value, offset)
                  : builder.CreateAdd(value, builder.CreateTrunc(offset, value->getType()));
    }
    return value;
  }

  static Value* slotAddress(IRBuilderBase& builder, unsigned slot) {
    return callPrimitive(builder, Primitive::Slot, slot, builder.getPtrTy());
  }

  static Type* storedType(Type* type) {
    return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
  }

  void save(IRBuilderBase& builder, Instruction* value) {
    const Home& home = homeOf(value);
    Value* saved = addStrides(builder, value, home, -1);
    StoreInst* store = nullptr;
    if (home.slot) {
      store = builder.CreateStore(saved, slotAddress(builder, *home.slot));
    } else {
      saved = builder.CreateZExtOrBitCast(saved, storedType(saved->getType()));
      store = builder.CreateAlignedStore(saved, state_.element(builder, home.place, sizeOf(saved)), Align(1));
    }
    nameHome(*store, home);
    definedIn_[store] = value->getParent();
  }

  Value* restore(IRBuilderBase& builder, Instruction* value) {
    const Home& home = homeOf(value);
    if (home.slot) {
      return addStrides(builder, callPrimitive(builder, Primitive::Restore, *home.slot, value->getType()),
                        home, 1);
    }
    Type* type = storedType(value->getType());
    LoadInst* load =
        builder.CreateAlignedLoad(type, state_.element(builder, home.place, sizeOf(value)), Align(1));
    nameHome(*load, home);
    promiseShapes(*load, home.shapes);
    return addStrides(builder, builder.CreateTruncOrBitCast(load, value->getType()), home, 1);
  }

  static void nameHome(Instruction& access, const Home& home) {
    setObject(access, home.slot ? "slot" + Twine(*home.slot) : "state" + Twine(home.place));
  }

  void await(IRBuilderBase& builder, unsigned region) {
    setObject(
        *builder.CreateStore(builder.getInt32(region), state_.element(builder, awaited_, sizeof(uint32_t))),
        "awaited");
  }

  Region extract(BasicBlock* start) {
    Region region;
    region.body =
        Function::Create(kernel_.getFunctionType(), Function::InternalLinkage, "region", kernel_.getParent());
    region.body->copyAttributesFrom(&kernel_);
    IRBuilder<> entry(BasicBlock::Create(kernel_.getContext(), "", region.body));

    SmallSetVector<BasicBlock*, 16> blocks;
    blocks.insert(start);
    ValueToValueMapTy copies;
    for (size_t next = 0; next < blocks.size(); ++next) {
      BasicBlock* block = blocks[next];
      BasicBlock* copy = CloneBasicBlock(block, copies, "", region.body);
      copies[block] = copy;
      const unsigned following = regionAt_.lookup(block->getSingleSuccessor());
      if (following != 0) {
        region.successors.push_back(following);
        copy->getTerminator()->eraseFromParent();
        ReturnInst::Create(kernel_.getContext(), copy);
      } else {
        region.mayReturn |= succ_empty(block);
        blocks.insert_range(successors(block));
      }
    }

    SmallVector<BasicBlock*> cloned;
    for (BasicBlock* block : blocks) {
      cloned.push_back(cast<BasicBlock>(copies[block]));
      for (PHINode& phi : cloned.back()->phis()) {
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !blocks.contains(phi.getIncomingBlock(index)); });
      }
      // A value that this region only passes on is at home already.
      for (Instruction& instruction : *block) {
        BasicBlock* source = definedIn_.lookup(&instruction);
        if (source && !blocks.contains(source)) cast<Instruction>(copies[&instruction])->eraseFromParent();
      }
      if (notesRegions() && succ_empty(block) && !region.successors.empty()) {
        IRBuilder<> builder(cloned.back()->getTerminator());
        await(builder, 0);
      }
    }
    remapInstructionsInBlocks(cloned, copies);

    const unsigned number = regionAt_.lookup(start);
    region.resumes = number == paused_;
    if (region.resumes || (mayPart_ && number != 0)) {
      LoadInst* awaited =
          entry.CreateLoad(entry.getInt32Ty(), state_.element(entry, awaited_, sizeof(uint32_t)));
      setObject(*awaited, "awaited");
      BasicBlock* absent = BasicBlock::Create(kernel_.getContext(), "", region.body);
      ReturnInst::Create(kernel_.getContext(), absent);
      entry.CreateCondBr(entry.CreateICmpEQ(awaited, entry.getInt32(number)), cloned.front(), absent);
      region.mayReturn = true;
    } else {
      entry.CreateBr(cloned.front());
    }
    return region;
  }

  Function& kernel_;
  const Geometry& geometry_;
  GroupState& state_;
  Regions regions_;
  std::vector<BasicBlock*> starts_;
  DenseMap<const BasicBlock*, unsigned> regionAt_;
  std::vector<Shapes> shapes_;
  bool mayPart_ = false;
  std::optional<unsigned> paused_;
  uint64_t awaited_ = 0;  // the place of those notes
  DenseMap<const Instruction*, Home> homes_;
  DenseMap<const Instruction*, BasicBlock*> definedIn_;  // for each save, where its value comes from
};

}  // namespace

Regions cutAtBarriers(Function& kernel, const Geometry& geometry, GroupState& state) {
  return Cutter(kernel, geometry, state).cut();
}

}  // namespace poclstatic::cpu
