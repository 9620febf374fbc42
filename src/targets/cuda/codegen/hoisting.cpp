#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr unsigned maxHoistedLoads = 24;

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

}  // namespace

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

}  // namespace poclstatic::cuda
