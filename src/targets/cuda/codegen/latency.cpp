// A thread runs in order, so it hides latency only with the independent work that it is given.
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "targets/cuda/codegen/evolution.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

// In instructions.
constexpr uint64_t maxUnrolledSize = 1200;
constexpr uint64_t partlyUnrolledSize = 240;
constexpr size_t maxCaseSize = 6;
constexpr size_t maxCases = 8;
constexpr unsigned maxHoistedLoads = 24;

/// Returns the size that the loop will have.
uint64_t planUnrolling(Loop& loop, ScalarEvolution& evolution) {
  uint64_t size = 0;
  bool hasCalls = false;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(loop, [&](const Loop* inner) { return inner->contains(block); })) continue;
    size += block->size();
    hasCalls |= any_of(*block, [](const Instruction& instruction) {
      return isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory();
    });
  }
  for (Loop* inner : loop) size += planUnrolling(*inner, evolution);
  if (hasUnrollTransformation(&loop) != TM_Unspecified || findOptionMDForLoop(&loop, "llvm.loop.unroll.full"))
    return size;

  const uint64_t rounds = evolution.getSmallConstantTripCount(&loop);
  uint64_t count = rounds;
  if (rounds == 0 || rounds * size > maxUnrolledSize) {
    const bool isCounted =
        loop.isInnermost() && !hasCalls && evolution.hasLoopInvariantBackedgeTakenCount(&loop);
    // Without branches or a remainder, all of the copies' loads can be in flight at once.
    const uint64_t factor = rounds != 0 && loop.getNumBlocks() == 1 ? 2 : 1;
    count = isCounted ? std::min<uint64_t>(bit_floor(factor * partlyUnrolledSize / size), factor * factor * 8)
                      : 0;
  }
  if (count < 2) return size;
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", count);
  return size * count;
}

/// A load of memory that nothing writes during the launch.
bool isInvariantLoad(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  const auto* base =
      load && load->isSimple() ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
  return base && (base->hasByValAttr() || (base->hasNoAliasAttr() && base->onlyReadsMemory()));
}

/// Adds what must move for a value to exist before `point`, operands first. False if any of it cannot.
bool collectAddress(Value* value, Instruction* point, const DominatorTree& dominators,
                    SetVector<Instruction*>& moved) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || moved.contains(instruction) || dominators.dominates(instruction, point)) return true;
  const bool isParameter = isInvariantLoad(*instruction) &&
                           isa<Argument>(instruction->getOperand(0)->stripInBoundsConstantOffsets());
  const bool isFree = !instruction->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(instruction);
  if (instruction == point || (!isParameter && !isFree)) return false;
  return all_of(instruction->operands(),
                [&](Value* operand) { return collectAddress(operand, point, dominators, moved); }) &&
         moved.insert(instruction);
}

/// The block where all the cases meet, if each is a few instructions without effects.
BasicBlock* joinOfCheapCases(SwitchInst& choice) {
  BasicBlock* join = choice.getSuccessor(choice.getNumSuccessors() - 1)->getSingleSuccessor();
  const auto isCheap = [&](BasicBlock* target) {
    if (target == join || isa<UnreachableInst>(target->front())) return true;
    return target->getUniquePredecessor() && target->getSingleSuccessor() == join &&
           target->size() <= maxCaseSize && all_of(drop_end(*target), [](const Instruction& instruction) {
             return !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction);
           });
  };
  return join && choice.getNumCases() <= maxCases && all_of(successors(&choice), isCheap) ? join : nullptr;
}

void computeAllCases(SwitchInst& choice, BasicBlock& join) {
  BasicBlock* block = choice.getParent();
  SetVector<BasicBlock*> targets(from_range, successors(block));
  targets.remove(&join);
  for (BasicBlock* target : targets) {
    for (Instruction& instruction : make_early_inc_range(drop_end(*target))) {
      instruction.dropUBImplyingAttrsAndMetadata();
      instruction.moveBefore(choice.getIterator());
    }
  }
  IRBuilder<> builder(&choice);
  for (PHINode& result : join.phis()) {
    const auto valueVia = [&](BasicBlock* target) -> Value* {
      if (isa<UnreachableInst>(target->getTerminator()) && target != &join)
        return PoisonValue::get(result.getType());
      return result.getIncomingValueForBlock(target == &join ? block : target);
    };
    Value* value = valueVia(choice.getDefaultDest());
    for (const auto& option : choice.cases())
      value = builder.CreateSelect(builder.CreateICmpEQ(choice.getCondition(), option.getCaseValue()),
                                   valueVia(option.getCaseSuccessor()), value);
    result.removeIncomingValueIf([&](unsigned index) { return result.getIncomingBlock(index) == block; },
                                 false);
    result.addIncoming(value, block);
  }
  builder.CreateBr(&join);
  choice.eraseFromParent();
}

}  // namespace

void planUnrolling(Function& function) {
  Evolution evolution(function);
  for (Loop* loop : evolution.loops) planUnrolling(*loop, evolution.values);
}

void forbidUnrolling(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) loop->setLoopAlreadyUnrolled();
}

void hoistLoads(Function& entry) {
  const DominatorTree dominators(entry);
  const PostDominatorTree postDominators(entry);
  SmallVector<Instruction*> loads;
  for (Instruction& instruction : instructions(entry)) {
    if (isInvariantLoad(instruction) && getLoadStoreAddressSpace(&instruction) == globalSpace)
      loads.push_back(&instruction);
  }
  if (hasLoops(entry) || loads.size() > maxHoistedLoads) return;
  for (Instruction* load : loads) {
    // The highest block that always leads to the load.
    const DomTreeNode* top = dominators.getNode(load->getParent());
    while (top->getIDom() && postDominators.dominates(load->getParent(), top->getIDom()->getBlock()))
      top = top->getIDom();
    BasicBlock& block = *top->getBlock();
    Instruction* point = &*find_if(block, [](const Instruction& instruction) {
      return instruction.isTerminator() || instruction.mayWriteToMemory() ||
             instruction.getOpcode() == Instruction::FDiv;
    });
    SetVector<Instruction*> moved;
    if (dominators.dominates(load, point) || !collectAddress(load->getOperand(0), point, dominators, moved))
      continue;
    moved.insert(load);
    for (Instruction* instruction : moved) instruction->moveBefore(point->getIterator());
  }
}

void flattenSwitches(Function& function) {
  bool changed = false;
  for (BasicBlock& block : function) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (BasicBlock* join = choice ? joinOfCheapCases(*choice) : nullptr) {
      computeAllCases(*choice, *join);
      changed = true;
    }
  }
  if (changed) EliminateUnreachableBlocks(function);
}

}  // namespace poclstatic::cuda
