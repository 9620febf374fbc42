#include "targets/cpu/vectoriser/pressure.hpp"

#include <cmath>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/cost.hpp"
#include "targets/cpu/vectoriser/linear_address.hpp"
#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

bool isVectorWork(const Instruction& instruction, const TileShapes& shapes, const Tile& tile) {
  return tile.width > 1 ? !shapes.alongLanes(&instruction).isAffine()
                        : shapes.variesByRow(&instruction) && !instruction.getType()->isPointerTy();
}

bool isLongChain(ArrayRef<BasicBlock*> blocks, function_ref<unsigned(const Instruction&)> registersFor) {
  constexpr unsigned longChain = 32;
  constexpr unsigned fewChains = 4;
  DenseMap<const Value*, unsigned> depths;
  unsigned operations = 0;
  unsigned longest = 0;
  for (const BasicBlock* block : blocks) {
    for (const Instruction& instruction : *block) {
      unsigned depth = 0;
      for (const Value* operand : instruction.operands()) depth = std::max(depth, depths.lookup(operand));
      const unsigned registers = isFree(instruction) ? 0 : registersFor(instruction);
      operations += registers;
      depths[&instruction] = depth += registers != 0;
      longest = std::max(longest, depth);
    }
  }
  return longest >= longChain && operations < fewChains * longest;
}

/// Whether the rows of a tile spend much of the blocks' work apart.
bool rowsRunApart(const BlockOrder& order, ArrayRef<BasicBlock*> blocks, const TileShapes& shapes) {
  const Schedule schedule(order, [&](const Value* value) { return shapes.variesByRow(value); });
  DenseMap<unsigned, double> shares;  // how likely a block is to run
  double together = 0;
  double apart = 0;
  for (const BasicBlock* block : blocks) {
    const unsigned position = order.positionOf(block);
    const bool parts = !schedule[position].inherits;
    if (parts && order.loops().isLoopHeader(block)) return true;
    const double share = shares[position] =
        shares.lookup_or(order.nodes()[position].anchor, 1) / (parts ? 2 : 1);
    (share == 1 ? together : apart) += share * static_cast<double>(block->size());
  }
  return apart > together;
}

bool rowsOverlap(ArrayRef<BasicBlock*> blocks, const TileShapes& shapes, const MemoryTraits& memory) {
  constexpr size_t mostLoads = 64;
  std::vector<LinearAddress> earlier;
  for (const BasicBlock* block : blocks) {
    for (const Instruction& load : *block) {
      if (!isa<LoadInst>(load) || !shapes.variesByLane(&load) || earlier.size() == mostLoads) continue;
      const int64_t pitch = std::abs(shapes.alongRows(load.getOperand(0)).stride);
      const LinearAddress address(load, memory);
      const auto isNextRow = [&](const LinearAddress& other) {
        return std::abs(address.distanceFrom(other).value_or(0)) == pitch;
      };
      if (pitch != 0 && any_of(earlier, isNextRow)) return true;
      earlier.push_back(address);
    }
  }
  return false;
}

/// The most registers in use at once when these blocks run in turn, repeatedly if they are a loop.
unsigned peakRegisters(ArrayRef<BasicBlock*> blocks,
                       function_ref<unsigned(const Instruction&)> registersFor) {
  DenseSet<const Instruction*> live;
  unsigned current = 0;
  const auto use = [&](const Value* value) {
    const auto* source = dyn_cast<Instruction>(value);
    if (source && live.insert(source).second) current += registersFor(*source);
  };
  for (const PHINode& phi : blocks.front()->phis()) {
    for (const Value* incoming : phi.incoming_values()) {
      if (isa<Instruction>(incoming) && is_contained(blocks, cast<Instruction>(incoming)->getParent()))
        use(incoming);
    }
  }
  unsigned peak = current;
  for (BasicBlock* block : reverse(blocks)) {
    for (const Instruction& instruction : reverse(*block)) {
      if (live.erase(&instruction)) current -= registersFor(instruction);
      if (isa<PHINode>(instruction) && block == blocks.front()) continue;
      for (const Value* operand : instruction.operands()) use(operand);
      peak = std::max(peak, current);
    }
  }
  return peak;
}

}  // namespace

Pressure measurePressure(const BlockOrder& order, const Tile& tile, const MemoryTraits& memory) {
  const VectorUnit& unit = memory.unit;
  const TileShapes shapes(order, tile);
  const Loop* busiest = nullptr;
  const auto registersFor = [&](const Instruction& value) {
    // What a loop only reads is counted apart, for most of it can stay in memory.
    const bool fills = isVectorWork(value, shapes, tile) && (!busiest || busiest->contains(&value)) &&
                       !value.getType()->isVoidTy() && !value.getType()->isIntegerTy(1);
    return fills ? registersOf(value.getType(), tile.width, unit) : 0;
  };

  Pressure pressure;
  DenseMap<const Loop*, double> work;
  for (BasicBlock* block : order.blocks()) {
    const Loop* loop = order.loops().getLoopFor(block);
    if (order.nodes()[order.positionOf(block)].isRare) continue;
    for (const Instruction& instruction : *block) {
      if (!isVectorWork(instruction, shapes, tile) || isFree(instruction) ||
          isa<ExtractElementInst, InsertElementInst>(instruction))
        continue;
      const unsigned operations = registersOf(dataType(instruction), tile.width, unit);
      pressure.vectorOperations += operations;
      const double total = work[loop] +=
          operations * std::pow(roundsOfLoop, order.loops().getLoopDepth(block));
      if (total > work.lookup(busiest)) busiest = loop;
    }
  }

  const auto blocks = to_vector(make_filter_range(order.blocks(), [&](BasicBlock* b) {
    return !order.nodes()[order.positionOf(b)].isRare && (!busiest || busiest->contains(b));
  }));
  pressure.hasLoop = busiest != nullptr;
  pressure.waitsOnLatency = isLongChain(blocks, registersFor);
  SmallPtrSet<const Value*, 16> invariants;
  unsigned invariantRegisters = 0;
  for (const BasicBlock* block : blocks) {
    for (const Instruction& user : *block) {
      for (const Value* operand : user.operands()) {
        const auto* source = dyn_cast<Instruction>(operand);
        if (busiest && source && !isa<PHINode>(user) && !busiest->contains(source) &&
            isVectorWork(*source, shapes, tile) && invariants.insert(source).second) {
          invariantRegisters += registersOf(source->getType(), tile.width, unit);
        }
      }
    }
  }
  constexpr unsigned keptInvariants = 6;
  pressure.liveRegisters =
      std::max(1U, peakRegisters(blocks, registersFor) + std::min(invariantRegisters, keptInvariants));
  for (const PHINode& phi : blocks.front()->phis())
    pressure.widestValue = std::max(pressure.widestValue, registersFor(phi));
  for (BasicBlock* block : blocks) {
    const bool guardsRarity = any_of(
        successors(block), [&](BasicBlock* next) { return order.nodes()[order.positionOf(next)].isRare; });
    pressure.lanesDiverge |= !guardsRarity && shapes.variesByLane(block->getTerminator());
    pressure.rowsDiverge |= !guardsRarity && shapes.variesByRow(block->getTerminator());
    for (const Instruction& instruction : *block) {
      if (!isa<LoadInst, StoreInst>(instruction) || !shapes.variesByLane(&instruction)) continue;
      const Access access(instruction, shapes.alongLanes(getLoadStorePointerOperand(&instruction)));
      if (transposes(instruction, shapes, memory)) {
        pressure.transposedSize = std::max(pressure.transposedSize, access.elementSize);
      } else if (isa<LoadInst>(instruction) && tile.rows > 1 && !shapes.variesByRow(&instruction)) {
        pressure.rowsShareLoads = true;
        pressure.sharesGathers |= access.pattern >= Access::Pattern::Strided;
      } else {
        pressure.walksApart |=
            access.pattern == Access::Pattern::Strided && access.elementSize >= sizeof(float);
      }
    }
  }
  pressure.rowsOverlap = rowsOverlap(blocks, shapes, memory);
  // Scalar rows branch one by one, which costs no more than it would have.
  if (tile.width == 1 && pressure.waitsOnLatency) pressure.rowsDiverge &= rowsRunApart(order, blocks, shapes);
  return pressure;
}

}  // namespace poclstatic::cpu
