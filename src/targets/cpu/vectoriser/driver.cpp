#include "targets/cpu/vectoriser/driver.hpp"

#include <llvm/IR/MDBuilder.h>

#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

class Driver {
 public:
  Driver(Function& entry, const Regions& regions, ArrayRef<Plan> plans, const PlanRequest& request)
      : entry_(entry),
        regions_(regions),
        plans_(plans),
        request_(request),
        geometry_(request.geometry),
        builder_(entry.getContext(), InstSimplifyFolder(entry.getDataLayout())) {}

  void emit() {
    builder_.SetInsertPoint(newBlock());
    for (Type* type : regions_.slots) slots_.push_back(builder_.CreateAlloca(type));
    for (unsigned axis = 0; axis < 3; ++axis) {
      begin_[axis] =
          axis < geometry_.dimensions ? boxField(offsetof(Box, begin), axis) : builder_.getInt64(0);
      end_[axis] = axis < geometry_.dimensions ? boxField(offsetof(Box, end), axis) : builder_.getInt64(1);
    }
    std::array<Value*, 3> group = begin_;
    if (geometry_.walk == Geometry::Walk::Range) {
      emitRegion(0);
    } else {
      count(begin_[0], end_[0], 1, [&](Value* id) {
        group[0] = id;
        emitGroup();
      });
    }
    builder_.CreateRetVoid();
    lowerPrimitives(entry_, [&](PrimitiveCall primitive, CallInst&, IRBuilderBase&) -> Value* {
      if (primitive.kind == Primitive::GroupId) return group[primitive.index];
      return primitive.kind == Primitive::Slot ? slots_[primitive.index] : nullptr;
    });
  }

 private:
  BasicBlock* newBlock() { return BasicBlock::Create(entry_.getContext(), "", &entry_); }

  Value* boxField(size_t offset, unsigned axis) {
    return builder_.CreateLoad(
        builder_.getInt64Ty(),
        builder_.CreateConstGEP1_64(builder_.getInt8Ty(), entry_.getArg(2), offset + axis * sizeof(size_t)));
  }

  Value* plus(Value* value, uint64_t distance) {
    return builder_.CreateAdd(value, builder_.getInt64(distance), "", true, true);
  }

  /// A loop of at least one round, whose body returns the position of the next.
  void loop(Value* begin, Value* end, function_ref<Value*(Value*)> body) {
    BasicBlock& first = entry_.getEntryBlock();
    AllocaInst* position = IRBuilder<>(&first, first.begin()).CreateAlloca(builder_.getInt64Ty());
    builder_.CreateStore(begin, position);
    BasicBlock* header = newBlock();
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    Value* next = body(builder_.CreateLoad(builder_.getInt64Ty(), position));
    builder_.CreateStore(next, position);
    BasicBlock* after = newBlock();
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), header, after);
    builder_.SetInsertPoint(after);
  }

  void count(Value* begin, Value* end, uint64_t step, function_ref<void(Value*)> body) {
    const auto* length = dyn_cast<ConstantInt>(builder_.CreateSub(end, begin));
    if (length && length->getZExtValue() <= step) return body(begin);
    loop(begin, end, [&](Value* position) {
      body(position);
      return plus(position, step);
    });
  }

  void emitGroup() {
    for (unsigned axis = 0; axis < 3; ++axis) {
      begin_[axis] = builder_.getInt64(0);
      end_[axis] = geometry_.extent(builder_, axis);
    }
    // Nothing that one group left in a slot matters to the next.
    for (AllocaInst* slot : slots_) builder_.CreateStore(UndefValue::get(slot->getAllocatedType()), slot);
    std::vector<BasicBlock*> starts;
    for (size_t left = plans_.size(); left > 0; --left) starts.push_back(newBlock());
    BasicBlock* done = newBlock();
    builder_.CreateBr(starts.front());

    for (const auto& [index, region] : enumerate(regions_.list)) {
      builder_.SetInsertPoint(starts[index]);
      if (!region.resumes) builder_.CreateStore(builder_.getInt32(0), slots_[nextRegionSlot]);
      builder_.CreateStore(builder_.getInt32(0), slots_[pausedRegionSlot]);
      emitRegion(index);
      if (region.successors.size() == 1 && !region.mayReturn) {
        builder_.CreateBr(starts[region.successors.front()]);
        continue;
      }
      Value* paused = builder_.CreateLoad(builder_.getInt32Ty(), slots_[pausedRegionSlot]);
      Value* next = builder_.CreateLoad(builder_.getInt32Ty(), slots_[nextRegionSlot]);
      SwitchInst* choice =
          builder_.CreateSwitch(builder_.CreateSelect(builder_.CreateIsNull(paused), next, paused), done);
      // After a pause, the next region may be one that an earlier region asked for.
      for (unsigned other = 1; other < starts.size(); ++other) {
        if (region.resumes || is_contained(region.successors, other))
          choice->addCase(builder_.getInt32(other), starts[other]);
      }
    }
    builder_.SetInsertPoint(done);
  }

  void emitRegion(size_t index) {
    const Plan& plan = plans_[index];
    BasicBlock* start = builder_.GetInsertBlock();
    const Tile tile = plan.tile();
    const unsigned along = tile.laneAxis;
    const unsigned across = 1 - along;
    BasicBlock* lastBefore = &entry_.back();

    std::array<Value*, 3> origin{};
    count(begin_[2], end_[2], 1, [&](Value* z) {
      origin[2] = z;
      count(begin_[across], end_[across], tile.extent(across), [&](Value* row) {
        origin[across] = row;
        const auto step = [&](Value* position) {
          origin[along] = position;
          return emitStep(plan, origin);
        };
        if (plan.careful && plan.fast) return loop(begin_[along], end_[along], step);
        count(begin_[along], end_[along], tile.extent(along), [&](Value* position) { step(position); });
      });
    });

    // Every tile sees the slots as they were before the first one wrote any.
    const auto restore = [&](BasicBlock& block) {
      for (Instruction& instruction : make_early_inc_range(block)) {
        const auto primitive = primitiveOf(&instruction);
        if (!primitive || primitive->kind != Primitive::Restore) continue;
        instruction.replaceAllUsesWith(
            IRBuilder<>(start, start->begin()).CreateLoad(instruction.getType(), slots_[primitive->index]));
        instruction.eraseFromParent();
      }
    };
    for (BasicBlock& block : make_range(std::next(lastBefore->getIterator()), entry_.end())) restore(block);
  }

  /// Runs a fast tile if it fits and does not give up, and else one careful column of it. Returns the
  /// position of what is left.
  Value* emitStep(const Plan& plan, const std::array<Value*, 3>& origin) {
    if (!plan.careful) {
      emitTile(*plan.fast.body, plan.fast.tile, {origin}, request_.memory, builder_);
      return nullptr;
    }
    const unsigned along = plan.careful.tile.laneAxis;
    if (!plan.fast) {
      emitCareful(plan.careful, origin);
      return nullptr;
    }
    const Tile& tile = plan.fast.tile;
    BasicBlock* fast = newBlock();
    BasicBlock* careful = newBlock();
    BasicBlock* join = newBlock();
    Value* fits = builder_.getTrue();
    for (const unsigned axis : {0, 1}) {
      if (tile.extent(axis) == 1) continue;
      fits =
          builder_.CreateAnd(fits, builder_.CreateICmpULE(plus(origin[axis], tile.extent(axis)), end_[axis]));
    }
    builder_.CreateCondBr(fits, fast, careful, MDBuilder(entry_.getContext()).createBranchWeights(63, 1));
    PHINode* next = PHINode::Create(builder_.getInt64Ty(), 2, "", join);
    const auto finish = [&](const Tile& ran) {
      next->addIncoming(plus(origin[along], ran.extent(along)), builder_.GetInsertBlock());
      builder_.CreateBr(join);
    };

    builder_.SetInsertPoint(fast);
    emitTile(*plan.fast.body, tile, {origin, nullptr, careful}, request_.memory, builder_);
    finish(tile);

    builder_.SetInsertPoint(careful);
    const unsigned across = 1 - along;
    Value* rowsEnd = plus(origin[across], tile.extent(across));
    if (tile.extent(across) > 1)
      rowsEnd = builder_.CreateBinaryIntrinsic(Intrinsic::umin, rowsEnd, end_[across]);
    count(origin[across], rowsEnd, 1, [&](Value* row) {
      std::array<Value*, 3> rowOrigin = origin;
      rowOrigin[across] = row;
      emitCareful(plan.careful, rowOrigin);
    });
    finish(plan.careful.tile);
    builder_.SetInsertPoint(join);
    return next;
  }

  void emitCareful(const Version& careful, const std::array<Value*, 3>& origin) {
    const Tile& tile = careful.tile;
    const size_t known = geometry_.knownExtent(tile.laneAxis);
    Value* laneCount = nullptr;
    if (tile.width > 1 && (known == 0 || known % tile.width != 0)) {
      laneCount = builder_.CreateBinaryIntrinsic(
          Intrinsic::umin, builder_.CreateSub(end_[tile.laneAxis], origin[tile.laneAxis]),
          builder_.getInt64(tile.width));
    }
    emitTile(*careful.body, tile, {origin, laneCount}, request_.memory, builder_);
  }

  Function& entry_;
  const Regions& regions_;
  ArrayRef<Plan> plans_;
  const PlanRequest& request_;
  const Geometry& geometry_;
  Builder builder_;
  std::vector<AllocaInst*> slots_;
  // The items that a region runs over.
  std::array<Value*, 3> begin_{};
  std::array<Value*, 3> end_{};
};

}  // namespace

void emitDriver(Function& entry, const Regions& regions, ArrayRef<Plan> plans, const PlanRequest& request) {
  Driver(entry, regions, plans, request).emit();
}

}  // namespace poclstatic::cpu
