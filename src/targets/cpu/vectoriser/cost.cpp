#include "targets/cpu/vectoriser/cost.hpp"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/linear_address.hpp"
#include "targets/cpu/vectoriser/prefetch.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"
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
constexpr double mispredictedBranch = 8;
constexpr double loadLatency = 6;
/// The longest of a vector's loops, over their mean.
constexpr double unevenLoop = 2;
constexpr double mapSpeedUp = 4;

bool divides(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt) ||
         (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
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
      if (const auto table = tableOf(instruction, shapes, unit); table && width == unit.naturalWidth())
        return 3 * vectorOperation * static_cast<double>(table->bytes) / unit.registerBytes;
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

constexpr const char* longLoopName = "poclstatic.long";
/// In elements. A row of so many repays a vectorised loop.
constexpr int64_t longRow = 128;

bool isLong(const Loop& loop) { return findOptionMDForLoop(&loop, longLoopName) != nullptr; }

/// Its terms may be taken in any order.
bool isFreeReduction(const PHINode& phi, const Loop& loop) {
  RecurrenceDescriptor reduction;
  return RecurrenceDescriptor::isReductionPHI(const_cast<PHINode*>(&phi), const_cast<Loop*>(&loop),
                                              reduction) &&
         !reduction.hasExactFPMath();
}

/// The work-item rewrites or sums up memory of its own, so the loop itself is the vector.
bool mapsOwnRow(const Loop& loop, const TileShapes& shapes) {
  if (!loop.isInnermost() || loop.getExitingBlock() != loop.getLoopLatch()) return false;
  SmallVector<std::reference_wrapper<const Instruction>> body;
  for (const BasicBlock* block : loop.blocks()) append_range(body, *block);
  const auto phis = loop.getHeader()->phis();
  const auto counts = [&](const PHINode& phi) {
    return shapes.alongLanes(&phi).isAffine() || isCounter(&phi, loop);
  };
  const bool sums = !all_of(phis, counts);
  const MemoryTraits memory{{}, true};
  const auto walksOwnRow = [&](const Instruction& walker) {
    if (sums ? !isa<LoadInst>(walker) : !isa<StoreInst>(walker)) return false;
    const Shape shape = shapes.alongLanes(getLoadStorePointerOperand(&walker));
    const Access access(walker, shape);
    const LinearAddress address(walker, memory);
    const int64_t step = address.stepIn(loop).value_or(0);
    const auto readsEarlierRound = [&](const Instruction& load) {
      return isa<LoadInst>(load) && LinearAddress(load, memory).distanceFrom(address).value_or(0) * step < 0;
    };
    const bool hasLongRows = isLong(loop) || (access.pattern == Access::Pattern::Strided &&
                                              (!sums || shape.stride >= longRow * access.elementSize));
    return access.pattern >= Access::Pattern::Strided && std::abs(step) == access.elementSize &&
           hasLongRows && (sums || none_of(body, readsEarlierRound));
  };
  const auto hinders = [&](const Instruction& step) {
    return isRealCall(step) || step.isAtomic() || (sums && isa<StoreInst>(step));
  };
  return any_of(body, walksOwnRow) && none_of(body, hinders) &&
         all_of(phis, [&](const PHINode& phi) { return counts(phi) || isFreeReduction(phi, loop); });
}

/// Each round's address comes from what the round before loaded.
bool chasesLoads(const Loop& loop, const DenseSet<const Value*>& loaded) {
  constexpr size_t maxSteps = 64;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    if (!loaded.contains(&phi) || phi.getType()->isFloatingPointTy()) continue;
    SetVector<std::pair<const Value*, unsigned>> reached;  // and whether through a load
    reached.insert({&phi, 0});
    for (size_t next = 0; next < reached.size() && next < maxSteps; ++next) {
      const auto [value, throughLoad] = reached[next];
      for (const User* user : value->users()) {
        if (user == &phi && throughLoad) return true;
        if (loop.contains(cast<Instruction>(user)))
          reached.insert({user, throughLoad || isa<LoadInst>(user)});
      }
    }
  }
  return false;
}

}  // namespace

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

bool isFree(const Instruction& instruction) {
  return isa<PHINode, FreezeInst, BitCastInst, AddrSpaceCastInst, GetElementPtrInst>(instruction) ||
         primitiveOf(&instruction) || isPrefetch(instruction);
}

void noteRounds(Loop& loop, double rounds) {
  if (rounds >= longRow) addStringMetadataToLoop(&loop, longLoopName);
}

Cost estimateCost(const BlockOrder& order, const Tile& tile, const VectorUnit& unit) {
  const TileShapes shapes(order, tile.narrowest());
  // How often a block runs for one work-item, and for a vector of them. What the work-items load can
  // send them different ways, and the vector then goes all those ways.
  struct Frequency {
    double scalar = 1;
    double wide = 1;
  };
  std::vector<Frequency> frequencies(order.nodes().size());
  const DenseSet<const Value*> loaded = dependentsOf(
      *order.nodes().front().block->getParent(),
      [&](const Instruction& source) { return isa<LoadInst>(source) && shapes.varies(&source); });
  const Schedule schedule(order, [&](const Value* value) { return loaded.contains(value); });

  SmallPtrSet<const Loop*, 4> maps;
  for (const Loop* loop : order.loops().getLoopsInPreorder()) {
    if (mapsOwnRow(*loop, shapes)) maps.insert(loop);
  }

  Cost cost;
  cost.mapsRows = !maps.empty();
  for (const auto& [position, node] : enumerate(order.nodes())) {
    if (!node.block || node.isRare) continue;
    Frequency& frequency = frequencies[position] = frequencies[node.anchor];
    const Loop* loop = order.loops().getLoopFor(node.block);
    const bool parts = !schedule[position].inherits;
    if (loop && loop->getHeader() == node.block) {
      if (parts) cost.scalar += frequency.scalar * mispredictedBranch;
      frequency.scalar *= roundsOfLoop;
      frequency.wide *= parts ? roundsOfLoop * unevenLoop : roundsOfLoop;
      if (chasesLoads(*loop, loaded)) cost.scalar += frequency.scalar * loadLatency;
    } else if (parts) {
      cost.scalar += frequency.scalar * mispredictedBranch / 4;
      frequency.scalar /= 2;
    }
    for (const Instruction& instruction : *node.block) {
      if (!loop && !shapes.varies(&instruction)) continue;
      cost.wide += frequency.wide * wideCost(instruction, shapes, tile.width, unit) / tile.width;
      cost.scalar +=
          frequency.scalar * scalarCost(instruction, unit) / (maps.contains(loop) ? mapSpeedUp : 1);
    }
  }
  return cost;
}

}  // namespace poclstatic::cpu
