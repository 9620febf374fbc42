#include "targets/cuda/codegen/interleave.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

Argument* numberOf(Function& item) { return std::prev(item.arg_end()); }

Variation variationOf(Function& item) {
  return {item, [&](const Value& value) {
            const auto* call = dyn_cast<CallInst>(&value);
            return &value == numberOf(item) || isa<AllocaInst>(value) ||
                   (call && !isa<IntrinsicInst>(call) && call->mayWriteToMemory());
          }};
}

bool mayWrite(const Instruction& instruction, const GlobalVariable& variable) {
  if (!instruction.mayWriteToMemory() || isa<FenceInst>(instruction)) return false;
  const auto leadsThere = [&](const Value* operand) {
    if (!operand->getType()->isPointerTy()) return false;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(operand, objects, nullptr, 0);
    return any_of(objects, [&](const Value* object) {
      return object == &variable || !isa<Argument, AllocaInst, GlobalVariable>(object);
    });
  };
  const auto* call = dyn_cast<CallInst>(&instruction);
  return (call && !isa<IntrinsicInst>(call)) || any_of(instruction.operands(), leadsThere);
}

/// The only declaration is dynamic shared memory, which the launch makes large enough.
void copyForEachItem(GlobalVariable& variable, Function& item, unsigned count) {
  IRBuilder<> builder(&*item.front().getFirstNonPHIOrDbgOrAlloca());
  GlobalVariable* copies = &variable;
  Value* stride = nullptr;
  if (variable.isDeclaration()) {
    stride = gridField(builder, *std::prev(numberOf(item)), builder.getInt32Ty(),
                       offsetof(GridParameters, scratchOffset));
    stride = builder.CreateAnd(stride, -sharedAlignment);
  } else {
    const Align alignment = variable.getPointerAlignment(item.getDataLayout());
    const uint64_t size = alignTo(item.getDataLayout().getTypeAllocSize(variable.getValueType()), alignment);
    copies = newSharedBytes(*item.getParent(), size * count, alignment);
    stride = builder.getInt32(size);
  }
  Value* own = builder.CreatePtrAdd(copies, builder.CreateMul(numberOf(item), stride));
  variable.replaceUsesWithIf(own, [&](const Use& use) {
    return use.getUser() != own && cast<Instruction>(use.getUser())->getFunction() == &item;
  });
}

/// Gives a fork blocks of its own to begin and end with. They are the first and the last.
SmallVector<BasicBlock*> isolate(const Fork& fork) {
  SmallVector<BasicBlock*> blocks{fork.head->splitBasicBlock(fork.head->getTerminator())};
  append_range(blocks, fork.blocks);
  const auto leaving =
      filter_to_vector(blocks, [&](BasicBlock* block) { return is_contained(successors(block), fork.join); });
  blocks.push_back(SplitBlockPredecessors(fork.join, leaving, ""));
  blocks.back()->splitBasicBlock(blocks.back()->getTerminator());
  return blocks;
}

}  // namespace

Variation separateItems(Function& item, unsigned count) {
  SmallVector<GlobalVariable*> common = localVariables(*item.getParent());
  for (;;) {
    Variation variation = variationOf(item);
    const auto* differing = find_if(common, [&](const GlobalVariable* variable) {
      return any_of(instructions(item), [&](const Instruction& instruction) {
        return variation.varies(&instruction) && mayWrite(instruction, *variable);
      });
    });
    if (differing == common.end()) return variation;
    copyForEachItem(**differing, item, count);
    common.erase(differing);
  }
}

bool canInterleave(const Variation& variation) {
  return all_of(variation.forks(), [](const Fork& fork) {
    return fork.join &&
           none_of(fork.blocks, [](const BasicBlock* block) { return any_of(*block, meetsOtherThreads); });
  });
}

void interleave(Function& item, unsigned count, const Variation& variation) {
  SmallVector<Instruction*> sideBySide;
  for (Instruction& instruction : instructions(item)) {
    if (variation.varies(&instruction) && !instruction.isTerminator() &&
        !variation.isApart(instruction.getParent()))
      sideBySide.push_back(&instruction);
  }
  const auto forks = map_to_vector<4>(variation.forks(), isolate);
  const auto setNext = [](BasicBlock* block, BasicBlock* next) {
    block->getTerminator()->setSuccessor(0, next);
  };

  // Each copy goes right behind the original, so the last item's is made first.
  IntegerType* numberType = Type::getInt32Ty(item.getContext());
  for (unsigned number = count - 1; number != 0; --number) {
    ValueToValueMapTy copies;
    copies[numberOf(item)] = ConstantInt::get(numberType, number);
    SmallVector<BasicBlock*> blocks;
    for (Instruction* instruction : sideBySide) {
      Instruction* copy = instruction->clone();
      copy->insertAfter(instruction);
      copies[instruction] = copy;
    }
    for (const auto& fork : forks) {
      for (BasicBlock* block : fork)
        copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", &item));
    }
    for (const Instruction* instruction : sideBySide)
      RemapInstruction(cast<Instruction>(copies[instruction]), copies,
                       RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    remapInstructionsInBlocks(blocks, copies);
    for (const auto& fork : forks) setNext(fork.back(), cast<BasicBlock>(copies[fork.front()]));
  }
  numberOf(item)->replaceAllUsesWith(ConstantInt::get(numberType, 0));
}

}  // namespace poclstatic::cuda
