#include "targets/cpu/vectoriser/cost.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

// Reciprocal throughputs of a recent core, in cycles.
constexpr double scalarOperation = 0.3;
constexpr double vectorOperation = 0.45;
constexpr double memoryOperation = 0.7;
constexpr double division = 5;
constexpr double gatheredLane = 1.2;
constexpr double scatteredLane = 2;
constexpr double calledLane = 4;
constexpr double call = 20;
constexpr double maskedBranch = 2;
constexpr double mispredictedBranch = 3;
constexpr double roundsOfLoop = 16;

unsigned componentsOf(const Type* type) {
  return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

/// The registers that a value fills: as a source vector at width 1, or a component at a time.
unsigned registersOf(const Type* type, unsigned width, const VectorUnit& unit) {
  const unsigned bytes =
      type->getScalarType()->isPointerTy() ? 8 : divideCeil(type->getScalarSizeInBits(), 8);
  const auto filled = [&](unsigned count) {
    return std::max<unsigned>(1, divideCeil(bytes * count, unit.registerBytes));
  };
  return width == 1 ? filled(componentsOf(type)) : componentsOf(type) * filled(width);
}

Type* dataType(const Instruction& instruction) {
  return isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
}

bool divides(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt) ||
         (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
}

bool isRealCall(const Instruction& instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !primitiveOf(&instruction);
}

bool isFree(const Instruction& instruction) {
  return isa<PHINode, FreezeInst, BitCastInst, AddrSpaceCastInst, GetElementPtrInst>(instruction) ||
         primitiveOf(&instruction);
}

double scalarCost(const Instruction& instruction, const VectorUnit& unit) {
  if (isFree(instruction)) return 0;
  if (isRealCall(instruction)) return call;
  Type* type = dataType(instruction);
  const double registers = registersOf(type, 1, unit);
  if (instruction.mayReadOrWriteMemory()) return registers * memoryOperation;
  if (divides(instruction)) return registers * division;
  return registers * (type->isIntOrPtrTy() || type->isVoidTy() ? scalarOperation : vectorOperation);
}

/// For all the lanes of a vector.
double accessCost(const Instruction& instruction, const TileShapes& shapes, unsigned width,
                  const VectorUnit& unit) {
  const Access access(instruction, shapes.alongLanes(getLoadStorePointerOperand(&instruction)));
  const double registers = registersOf(access.element, width, unit);
  const auto shuffles = [&](double vectors) {
    return registers * vectors * std::ceil(std::log2(vectors)) * vectorOperation;
  };
  switch (access.pattern) {
    case Access::Pattern::Contiguous: return registers * memoryOperation;
    case Access::Pattern::Reversed: return registers * (memoryOperation + vectorOperation);
    case Access::Pattern::Interleaved:
      return registers * access.period * memoryOperation + shuffles(access.period);
    default:
      return width * (isa<LoadInst>(instruction) ? gatheredLane : scatteredLane) +
             shuffles(access.components);
  }
}

double wideCost(const Instruction& instruction, const TileShapes& shapes, unsigned width,
                const VectorUnit& unit) {
  const double scalar = scalarCost(instruction, unit);
  if (shapes.alongLanes(&instruction).isAffine()) return scalar;
  if (instruction.isTerminator()) return maskedBranch;
  if (isFree(instruction) || isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
    return 0;
  if (isa<LoadInst, StoreInst>(instruction) && hasVectorForm(instruction))
    return accessCost(instruction, shapes, width, unit);
  if (const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
    return shapes.variesByLane(atomic->getPointerOperand()) ? width * (scalar + gatheredLane) : scalar;
  }
  if (isRealCall(instruction) || instruction.mayReadOrWriteMemory()) {
    // Lanes seldom take the rare paths that the library keeps out of line.
    const auto* callee = dyn_cast<CallInst>(&instruction);
    return callee && callee->isNoInline() ? scalar : width * (scalar + calledLane);
  }
  Type* type = dataType(instruction);
  const double registers = registersOf(type, width, unit);
  if (instruction.isIntDivRem() && type->getScalarSizeInBits() > 32) return width * (scalar + gatheredLane);
  if (divides(instruction)) return registers * division * (instruction.isIntDivRem() ? 3 : 1);
  return registers * vectorOperation;
}

bool isVectorWork(const Instruction& instruction, const TileShapes& shapes, const Tile& tile) {
  return tile.width > 1 ? !shapes.alongLanes(&instruction).isAffine()
                        : shapes.variesByRow(&instruction) && !instruction.getType()->isPointerTy();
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

Cost estimateCost(const BlockOrder& order, const Tile& tile, const VectorUnit& unit) {
  const TileShapes shapes(order, tile.narrowest());
  Cost cost;
  for (BasicBlock* block : order.blocks()) {
    if (order.nodes()[order.positionOf(block)].isRare) continue;
    const double weight = std::pow(roundsOfLoop, std::min(4U, order.loops().getLoopDepth(block)));
    for (const Instruction& instruction : *block) {
      const bool isHoisted = !shapes.varies(&instruction) && !order.loops().getLoopFor(block);
      if (isHoisted) continue;
      cost.wide += weight * wideCost(instruction, shapes, tile.width, unit) / tile.width;
      cost.scalar += weight * scalarCost(instruction, unit);
    }
    if (shapes.varies(block->getTerminator())) cost.scalar += weight * mispredictedBranch / 2;
  }
  return cost;
}

Pressure measurePressure(const BlockOrder& order, const Tile& tile, const VectorUnit& unit) {
  const TileShapes shapes(order, tile);
  const auto registersFor = [&](const Instruction& value) {
    const bool fills =
        isVectorWork(value, shapes, tile) && !value.getType()->isVoidTy() && !value.getType()->isIntegerTy(1);
    return fills ? registersOf(value.getType(), tile.width, unit) : 0;
  };

  Pressure pressure;
  DenseMap<const Loop*, double> work;
  const Loop* busiest = nullptr;
  for (BasicBlock* block : order.blocks()) {
    const Loop* loop = order.loops().getLoopFor(block);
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

  const auto blocks = to_vector(
      make_filter_range(order.blocks(), [&](BasicBlock* b) { return !busiest || busiest->contains(b); }));
  pressure.hasLoop = busiest != nullptr;
  pressure.liveRegisters = std::max(1U, peakRegisters(blocks, registersFor));
  for (BasicBlock* block : blocks) {
    pressure.lanesDiverge |= shapes.variesByLane(block->getTerminator());
    pressure.rowsDiverge |= shapes.variesByRow(block->getTerminator());
    for (const Instruction& instruction : *block) {
      if (!isa<LoadInst, StoreInst>(instruction) || !shapes.variesByLane(&instruction)) continue;
      pressure.rowsShareLoads |=
          tile.rows > 1 && isa<LoadInst>(instruction) && !shapes.variesByRow(&instruction);
      const Access access(instruction, shapes.alongLanes(getLoadStorePointerOperand(&instruction)));
      pressure.gathers |= access.pattern >= Access::Pattern::Strided;
    }
  }
  return pressure;
}

}  // namespace poclstatic::cpu
