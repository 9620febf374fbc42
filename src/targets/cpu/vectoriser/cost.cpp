#include "targets/cpu/vectoriser/cost.hpp"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/IR/IntrinsicInst.h>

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
constexpr double roundsOfLoop = 16;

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

bool isFree(const Instruction& instruction) {
  return isa<PHINode, FreezeInst, BitCastInst, AddrSpaceCastInst, GetElementPtrInst>(instruction) ||
         primitiveOf(&instruction) || isPrefetch(instruction);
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

bool isVectorWork(const Instruction& instruction, const TileShapes& shapes, const Tile& tile) {
  return tile.width > 1 ? !shapes.alongLanes(&instruction).isAffine()
                        : shapes.variesByRow(&instruction) && !instruction.getType()->isPointerTy();
}

/// Its terms may be taken in any order.
bool isFreeReduction(const PHINode& phi, const Loop& loop) {
  RecurrenceDescriptor reduction;
  return RecurrenceDescriptor::isReductionPHI(const_cast<PHINode*>(&phi), const_cast<Loop*>(&loop),
                                              reduction) &&
         !reduction.hasExactFPMath();
}

/// The work-item rewrites or sums up memory of its own, so the loop itself is the vector.
bool mapsOwnRow(const Loop& loop, const TileShapes& shapes) {
  constexpr int64_t longRow = 128;
  if (loop.getNumBlocks() != 1) return false;
  const BasicBlock& body = *loop.getHeader();
  const auto isCounter = [&](const PHINode& phi) { return shapes.alongLanes(&phi).isAffine(); };
  const bool sums = !all_of(body.phis(), isCounter);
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
    return access.pattern == Access::Pattern::Strided && std::abs(step) == access.elementSize &&
           (sums ? shape.stride >= longRow * access.elementSize : none_of(body, readsEarlierRound));
  };
  const auto hinders = [&](const Instruction& step) {
    return isRealCall(step) || step.isAtomic() || (sums && isa<StoreInst>(step));
  };
  return any_of(body, walksOwnRow) && none_of(body, hinders) && all_of(body.phis(), [&](const PHINode& phi) {
           return isCounter(phi) || isFreeReduction(phi, loop);
         });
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

  Cost cost;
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
    const bool isMap = loop && mapsOwnRow(*loop, shapes);
    cost.mapsRows |= isMap;
    for (const Instruction& instruction : *node.block) {
      if (!loop && !shapes.varies(&instruction)) continue;
      cost.wide += frequency.wide * wideCost(instruction, shapes, tile.width, unit) / tile.width;
      cost.scalar += frequency.scalar * scalarCost(instruction, unit) / (isMap ? mapSpeedUp : 1);
    }
  }
  return cost;
}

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
