#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>

#include "targets/cuda/codegen/control_flow.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// Each takes a register until it is used.
constexpr unsigned maxHoistedWords = 32;

/// A load of memory that nothing writes during the launch.
bool isInvariantLoad(const Instruction& instruction) {
  const Argument* base = parameterReadBy(instruction);
  return base && cast<LoadInst>(instruction).isSimple() &&
         (base->hasByValAttr() || (base->hasNoAliasAttr() && base->onlyReadsMemory()));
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
  const ControlFlow flow(entry);
  const DominatorTree& dominators = flow.dominators;
  DenseMap<const BasicBlock*, unsigned> words;
  for (BasicBlock* home : ReversePostOrderTraversal<Function*>(&entry)) {
    BasicBlock& block = *flow.topOf(home);
    Instruction* point = &*find_if(block, [](const Instruction& instruction) {
      return instruction.isTerminator() || instruction.mayWriteToMemory() ||
             instruction.getOpcode() == Instruction::FDiv;
    });
    for (Instruction* load : to_vector(make_pointer_range(make_filter_range(*home, isInvariantLoad)))) {
      if (getLoadStoreAddressSpace(load) != globalSpace) continue;
      words[&block] += divideCeil(entry.getDataLayout().getTypeStoreSize(load->getType()), sizeof(uint32_t));
      SetVector<Instruction*> moved;
      if (words[&block] > maxHoistedWords || dominators.dominates(load, point) ||
          !collectAddress(load->getOperand(0), point, dominators, moved))
        continue;
      moved.insert(load);
      for (Instruction* instruction : moved) instruction->moveBefore(point->getIterator());
    }
  }
}

}  // namespace poclstatic::cuda
