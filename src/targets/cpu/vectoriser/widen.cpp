// The control flow of a tile. Masks and phis live in variables, which edges assign and blocks read.
#include "targets/cpu/vectoriser/widen.hpp"

#include <llvm/IR/MDBuilder.h>

#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Up to this many instructions are quicker run with an empty mask than branched around.
constexpr unsigned cheapBlockSize = 6;

class TileEmitter {
 public:
  TileEmitter(Function& region, const Tile& tile, const TilePlacement& placement, const MemoryTraits& memory,
              Builder& builder)
      : order_(region),
        shapes_(order_, tile),
        schedule_(order_, [&](const Value* value) { return shapes_.varies(value); }),
        values_(builder, tile, shapes_),
        builder_(builder),
        tile_(tile),
        placement_(placement),
        memory_(memory),
        masks_(order_.nodes().size()),
        arrivals_(masks_.size()) {}

  void emit() {
    for (size_t count = order_.nodes().size(); count > 0; --count) blocks_.push_back(values_.newBlock());
    prepareMasks();
    builder_.CreateBr(blocks_.front());
    for (const auto& [position, node] : enumerate(order_.nodes())) {
      builder_.SetInsertPoint(blocks_[position]);
      if (position + 1 == masks_.size()) break;
      if (position > 0) enter(position);
      if (node.repeats) {
        arrive(*node.repeats, masks_[position], false);
        builder_.CreateBr(blocks_[*node.repeats]);
        continue;
      }
      for (Instruction& instruction : drop_end(*node.block)) emitInstruction(instruction, masks_[position]);
      leave(position);
    }
  }

 private:
  void prepareMasks() {
    const bool byRow =
        any_of(order_.blocks(), [&](BasicBlock* b) { return shapes_.variesByRow(b->getTerminator()); });
    Value* lanes = values_.splat(builder_.getTrue());
    if (placement_.laneCount) {
      Value* count = builder_.CreateTrunc(placement_.laneCount, builder_.getInt32Ty());
      lanes = builder_.CreateICmpSLT(values_.steps(count->getType(), 0, 1), values_.splat(count));
    }
    Mask& entry = masks_.front();
    entry.parts.assign(size_t{tile_.registers} * (byRow ? tile_.rows : 1), lanes);
    entry.full = !placement_.laneCount;
    entry.leads = true;

    for (unsigned position = 0; position + 1 < masks_.size(); ++position) {
      if (schedule_[position].inherits) continue;
      for (size_t count = entry.parts.size(); count > 0; --count) {
        arrivals_[position].push_back(newVariableFor(position, Constant::getNullValue(lanes->getType())));
      }
    }
  }

  bool isCheap(const BlockOrder::Node& node) const {
    return node.block && !node.isAnchor && node.successors.size() == 1 &&
           node.block->size() <= cheapBlockSize && none_of(*node.block, [](const Instruction& instruction) {
             return instruction.mayReadOrWriteMemory() || instruction.isIntDivRem() ||
                    isa<CallInst>(instruction);
           });
  }

  void enter(unsigned position) {
    const Schedule::Step& step = schedule_[position];
    const BlockOrder::Node& node = order_.nodes()[position];
    Mask& mask = masks_[position];
    if (step.inherits) {
      mask = masks_[node.anchor];
      return;
    }
    for (AllocaInst* variable : arrivals_[position]) mask.parts.push_back(values_.read(variable));
    if (!step.skipTo) return;
    mask.occupied = false;
    if (!node.isRare && isCheap(node) && step.edges.front().next == *step.skipTo) return;
    BasicBlock* body = values_.newBlock();
    builder_.CreateCondBr(
        values_.anyActive(mask), body, blocks_[*step.skipTo],
        node.isRare ? MDBuilder(builder_.getContext()).createUnlikelyBranchWeights() : nullptr);
    builder_.SetInsertPoint(body);
    mask.occupied = true;
  }

  void leave(unsigned position) {
    const Schedule::Step& step = schedule_[position];
    const Mask& mask = masks_[position];
    if (step.edges.size() == 1) {
      follow(position, 0, mask);
      builder_.CreateBr(blocks_[step.edges[0].next]);
      return;
    }
    auto* branch = cast<BranchInst>(order_.nodes()[position].block->getTerminator());
    if (step.divides) {
      Mask sides[2];
      for (const auto& [index, lanes] : enumerate(mask.parts)) {
        // Lanes that are off may hold poison.
        Value* taken = builder_.CreateFreeze(
            values_.part(branch->getCondition(), index / tile_.registers, index % tile_.registers));
        sides[0].parts.push_back(builder_.CreateAnd(lanes, taken));
        sides[1].parts.push_back(builder_.CreateAnd(lanes, builder_.CreateNot(taken)));
      }
      for (const unsigned side : {0, 1}) follow(position, side, sides[side]);
      builder_.CreateBr(blocks_[step.edges[0].next]);
      return;
    }
    BasicBlock* sides[] = {values_.newBlock(), values_.newBlock()};
    builder_.CreateCondBr(values_.lead(branch->getCondition(), 0), sides[0], sides[1]);
    for (const unsigned side : {0, 1}) {
      builder_.SetInsertPoint(sides[side]);
      follow(position, side, mask);
      builder_.CreateBr(blocks_[step.edges[side].next]);
    }
  }

  /// Sends some of a block's work-items along an edge. The phis may be written for the others too, who
  /// will write them again if they ever arrive.
  void follow(unsigned position, unsigned side, const Mask& leaving) {
    const Mask& mask = masks_[position];
    const BlockOrder::Node& node = order_.nodes()[position];
    if (succ_empty(node.block)) return;
    const bool merges = schedule_[position].edges[side].merges;
    arrive(node.successors[side], leaving, merges);
    for (PHINode& phi : node.block->getTerminator()->getSuccessor(side)->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(node.block);
      if (isa<UndefValue>(incoming)) continue;
      forEachPiece(phi, [&](AllocaInst* variable, unsigned row, std::optional<unsigned> reg) {
        Value* piece = reg ? values_.part(incoming, row, *reg) : values_.lead(incoming, row);
        if (merges) {
          Value* arriving = reg ? values_.active(mask, &phi, row, *reg) : values_.anyActive(mask, &phi, row);
          piece = values_.blend(arriving, piece, values_.read(variable));
        }
        builder_.CreateStore(piece, variable);
      });
    }
  }

  void arrive(unsigned position, const Mask& mask, bool merges) {
    for (const auto& [variable, lanes] : zip(arrivals_[position], mask.parts)) {
      builder_.CreateStore(merges ? builder_.CreateOr(values_.read(variable), lanes) : lanes, variable);
    }
  }

  /// Visits the variable of each lead (no register) and each part of a phi.
  void forEachPiece(PHINode& phi, function_ref<void(AllocaInst*, unsigned, std::optional<unsigned>)> visit) {
    const auto [entry, isNew] = variables_.try_emplace(&phi);
    auto& variables = entry->second;
    unsigned index = 0;
    const auto next = [&](Type* type) {
      if (index == variables.size())
        variables.push_back(newVariableFor(order_.positionOf(phi.getParent()), UndefValue::get(type)));
      return variables[index++];
    };
    for (unsigned row = 0; row < values_.rowsOf(&phi); ++row) {
      if (values_.hasLead(&phi)) visit(next(phi.getType()), row, std::nullopt);
      if (!values_.hasParts(&phi)) continue;
      for (unsigned reg = 0; reg < tile_.registers; ++reg)
        visit(next(values_.partType(phi.getType())), row, reg);
    }
  }

  /// A variable that edges to a node write. It is reset at the node's anchor, before any work-item can be
  /// on its way, and so is not live around the enclosing loops.
  AllocaInst* newVariableFor(unsigned position, Constant* initial) {
    AllocaInst* variable = values_.newVariable(initial->getType());
    BasicBlock* anchor = blocks_[order_.nodes()[position].anchor];
    IRBuilder<>(anchor, anchor->begin()).CreateStore(initial, variable);
    return variable;
  }

  void emitInstruction(Instruction& instruction, const Mask& mask) {
    const auto primitive = primitiveOf(&instruction);
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      forEachPiece(*phi, [&](AllocaInst* variable, unsigned row, std::optional<unsigned> reg) {
        reg ? values_.setPart(phi, row, *reg, values_.read(variable))
            : values_.setLead(phi, row, values_.read(variable));
      });
    } else if (primitive && primitive->kind == Primitive::Expect) {
      emitExpectation(instruction.getOperand(0), mask);
    } else if (!primitive || !emitPosition(*primitive, instruction)) {
      widenInstruction(instruction, mask, values_, memory_);
    }
  }

  /// The primitives that depend on where the tile is.
  bool emitPosition(PrimitiveCall primitive, Instruction& call) {
    for (unsigned row = 0; row < values_.rowsOf(&call); ++row) {
      Value* lead = nullptr;
      switch (primitive.kind) {
        case Primitive::Item:
          lead =
              builder_.CreateAdd(placement_.origin[primitive.index], builder_.getInt64(row), "", true, true);
          break;
        case Primitive::TileLane: lead = builder_.getInt64(uint64_t{row} * tile_.lanes()); break;
        case Primitive::TileSize: lead = builder_.getInt64(tile_.size()); break;
        case Primitive::First: lead = values_.lead(call.getOperand(0), row); break;
        default: return false;
      }
      values_.setLead(&call, row, lead);
    }
    return true;
  }

  void emitExpectation(Value* condition, const Mask& mask) {
    Value* failed = builder_.getFalse();
    for (unsigned row = 0; row < values_.rowsOf(condition); ++row) {
      if (!values_.hasParts(condition)) {
        failed = builder_.CreateOr(failed,
                                   builder_.CreateNot(builder_.CreateFreeze(values_.lead(condition, row))));
        continue;
      }
      for (unsigned reg = 0; reg < tile_.registers; ++reg) {
        Value* unmet = builder_.CreateNot(builder_.CreateFreeze(values_.part(condition, row, reg)));
        unmet = builder_.CreateAnd(unmet, values_.active(mask, condition, row, reg));
        failed = builder_.CreateOr(failed, builder_.CreateIsNotNull(values_.bitsOf(unmet)));
      }
    }
    BasicBlock* met = values_.newBlock();
    builder_.CreateCondBr(failed, placement_.abandoned, met,
                          MDBuilder(builder_.getContext()).createBranchWeights(1, 63));
    builder_.SetInsertPoint(met);
  }

  BlockOrder order_;
  TileShapes shapes_;
  Schedule schedule_;
  TileValues values_;
  Builder& builder_;
  const Tile& tile_;
  const TilePlacement& placement_;
  const MemoryTraits& memory_;
  // By position in the order.
  std::vector<BasicBlock*> blocks_;
  std::vector<Mask> masks_;
  std::vector<SmallVector<AllocaInst*, 4>> arrivals_;
  DenseMap<const PHINode*, SmallVector<AllocaInst*, 4>> variables_;
};

}  // namespace

void emitTile(Function& region, const Tile& tile, const TilePlacement& placement, const MemoryTraits& memory,
              Builder& builder) {
  TileEmitter(region, tile, placement, memory, builder).emit();
}

}  // namespace poclstatic::cpu
