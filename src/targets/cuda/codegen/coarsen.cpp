// A short kernel spends its time waiting for one load, and for blocks to start. Several work-items in each
// thread make fewer blocks, and put their loads in flight together.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr unsigned coarseItems = 4;
constexpr unsigned maxInstructions = 250;

bool isWorthCoarsening(const Function& entry) {
  return !hasLoops(entry) && entry.getInstructionCount() <= maxInstructions &&
         none_of(instructions(entry), [](const Instruction& instruction) {
           return instruction.isAtomic() || isa<AllocaInst>(instruction);
         });
}

void replaceCalls(llvm::Module& module, StringRef name, Value* value) {
  Function* function = module.getFunction(name);
  if (!function) return;
  for (User* call : make_early_inc_range(function->users())) {
    call->replaceAllUsesWith(value);
    cast<Instruction>(call)->eraseFromParent();
  }
  function->eraseFromParent();
}

void returnInstead(Instruction& terminator, bool result) {
  IRBuilder<> builder(&terminator);
  builder.CreateRet(builder.getInt1(result));
  terminator.eraseFromParent();
}

/// Moves the entry's code to a function that also takes the item's number, and returns false.
Function* extractItem(Function& entry) {
  LLVMContext& context = entry.getContext();
  SmallVector<Type*> types(entry.getFunctionType()->params());
  types.push_back(Type::getInt32Ty(context));
  Function* item = Function::Create(FunctionType::get(Type::getInt1Ty(context), types, false),
                                    Function::InternalLinkage, "item", entry.getParent());
  item->splice(item->end(), &entry);
  for (const auto [from, to] : zip(entry.args(), item->args())) from.replaceAllUsesWith(&to);
  replaceCalls(*entry.getParent(), itemNumberName, std::prev(item->arg_end()));
  for (BasicBlock& block : *item) {
    if (isa<ReturnInst>(block.getTerminator())) returnInstead(*block.getTerminator(), false);
  }
  return item;
}

/// A function without effects that says whether an item gets past its bounds checks to its first load.
Function* makeGuard(Function& item, const Function& entry) {
  ValueToValueMapTy copies;
  Function* guard = CloneFunction(&item, copies);
  const auto touchesMemory = [&](const Instruction& instruction) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    const auto* parameter =
        load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
    return instruction.mayReadOrWriteMemory() &&
           !(parameter && entry.getArg(parameter->getArgNo())->hasByValAttr());
  };
  for (BasicBlock& block : *guard) {
    const auto first = find_if(block, touchesMemory);
    if (first == block.end()) continue;
    const bool loads = isa<LoadInst>(*first);
    changeToUnreachable(&*first);
    returnInstead(*block.getTerminator(), loads);
  }
  removeUnreachableBlocks(*guard);
  return guard;
}

}  // namespace

bool hasLoops(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

unsigned coarsen(Function& entry) {
  llvm::Module& module = *entry.getParent();
  IRBuilder<> builder(entry.getContext());
  const unsigned items = module.getFunction(itemNumberName) && isWorthCoarsening(entry) ? coarseItems : 1;
  replaceCalls(module, itemCountName, builder.getInt32(items));
  if (items == 1) {
    replaceCalls(module, itemNumberName, builder.getInt32(0));
    return items;
  }

  Function* item = extractItem(entry);
  Function* guard = makeGuard(*item, entry);
  const auto call = [&](Function* callee, Value* number) {
    SmallVector<Value*> arguments(make_pointer_range(entry.args()));
    arguments.push_back(number);
    callee->addFnAttr(Attribute::AlwaysInline);
    return builder.CreateCall(callee, arguments);
  };
  // Where every guard holds, the optimiser removes the checks between the items. Elsewhere they take turns.
  BasicBlock* next = BasicBlock::Create(entry.getContext(), "", &entry);
  BasicBlock* edge = BasicBlock::Create(entry.getContext(), "", &entry);
  for (unsigned number = 0; number < items; ++number) {
    builder.SetInsertPoint(std::exchange(next, BasicBlock::Create(entry.getContext(), "", &entry)));
    builder.CreateCondBr(call(guard, builder.getInt32(number)), next, edge);
  }
  for (BasicBlock* block : {next, edge}) {
    builder.SetInsertPoint(block);
    for (unsigned number = 0; number < items; ++number) call(item, builder.getInt32(number));
    // A comment that differs between the paths keeps the optimiser from merging their ends.
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                      block == edge ? "// edge" : "// interior", "", true));
    builder.CreateRetVoid();
  }
  return items;
}

}  // namespace poclstatic::cuda
