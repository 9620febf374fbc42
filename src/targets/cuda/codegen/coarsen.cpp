// A short kernel spends its time waiting for one load, and for blocks to start. Several work-items in each
// thread make fewer blocks, and put their loads in flight together.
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
/// Enough to outweigh the clearing and flushing of a tally.
constexpr unsigned talliedItems = 16;
constexpr unsigned maxInstructions = 250;

bool isShort(const Function& entry) {
  return !hasLoops(entry) && entry.getInstructionCount() <= maxInstructions &&
         none_of(instructions(entry), IsaPred<AllocaInst>);
}

/// Which work-items a thread has.
struct Layout {
  unsigned items;
  bool areAdjacent;  // Otherwise they lie one block apart.
  bool smallIds;

  void place(Function& position, Value* number) const {
    for (User* user : make_early_inc_range(position.users())) {
      auto& call = *cast<CallInst>(user);
      IRBuilder<> builder(&call);
      const auto combine = [&](Value* major, Value* size, Value* minor) {
        return builder.CreateAdd(builder.CreateMul(major, size, "", true, smallIds), minor, "", true,
                                 smallIds);
      };
      const auto spread = [&](Value* index) {
        return combine(index, ConstantInt::get(call.getType(), items),
                       builder.CreateZExt(number, call.getType()));
      };
      const auto within = [&](Value* block) {
        return combine(block, call.getArgOperand(1), call.getArgOperand(2));
      };
      Value* block = call.getArgOperand(0);
      call.replaceAllUsesWith(areAdjacent ? spread(within(block)) : within(spread(block)));
      call.eraseFromParent();
    }
    position.eraseFromParent();
  }
};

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

Value* callForItem(IRBuilderBase& builder, Function* callee, Value* number) {
  SmallVector<Value*> arguments(make_pointer_range(builder.GetInsertBlock()->getParent()->args()));
  arguments.push_back(number);
  callee->addFnAttr(Attribute::AlwaysInline);
  return builder.CreateCall(callee, arguments);
}

/// Where every guard holds, the optimiser removes the checks between the items. Elsewhere they take turns.
void runSideBySide(Function& entry, Function& item) {
  IRBuilder<> builder(entry.getContext());
  Function* guard = makeGuard(item, entry);
  BasicBlock* next = BasicBlock::Create(entry.getContext(), "", &entry);
  BasicBlock* edge = BasicBlock::Create(entry.getContext(), "", &entry);
  for (unsigned number = 0; number < coarseItems; ++number) {
    builder.SetInsertPoint(std::exchange(next, BasicBlock::Create(entry.getContext(), "", &entry)));
    builder.CreateCondBr(callForItem(builder, guard, builder.getInt32(number)), next, edge);
  }
  for (BasicBlock* block : {next, edge}) {
    builder.SetInsertPoint(block);
    for (unsigned number = 0; number < coarseItems; ++number)
      callForItem(builder, &item, builder.getInt32(number));
    // A comment that differs between the paths keeps the optimiser from merging their ends.
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                      block == edge ? "// edge" : "// interior", "", true));
    builder.CreateRetVoid();
  }
}

void runWithTally(Function& entry, Function& item, const Tally& tally) {
  IRBuilder<> builder(BasicBlock::Create(entry.getContext(), "", &entry));
  tally.clear(builder);
  gpu::emitLoop(builder, builder.getInt32(0), builder.getInt32(talliedItems), builder.getInt32(1),
                [&](Value* number) { callForItem(builder, &item, number); });
  tally.flush(builder);
  builder.CreateRetVoid();
}

}  // namespace

void coarsen(Function& entry, const Facts& facts, Variant& variant) {
  Function* position = entry.getParent()->getFunction(positionName);
  if (!position) return;
  std::optional<Tally> tally = Tally::find(entry, facts);
  const auto isAtomic = [](const Instruction& instruction) { return instruction.isAtomic(); };
  if (!isShort(entry) || (!tally && any_of(instructions(entry), isAtomic)))
    return Layout{1, false, facts.smallIds}.place(*position, IRBuilder<>(entry.getContext()).getInt32(0));

  const size_t axis = coarseAxis(facts.dimensions);
  const Layout layout{tally ? talliedItems : coarseItems,
                      axis != 0 || (!tally && facts.aligned && mergesWithNeighbours(entry)), facts.smallIds};
  variant.itemsPerThread[axis] = layout.items;
  if (tally) tally->redirect();
  Function* item = extractItem(entry);
  layout.place(*position, std::prev(item->arg_end()));
  if (!tally) return runSideBySide(entry, *item);
  variant.tally = tally->bound();
  runWithTally(entry, *item, *tally);
}

}  // namespace poclstatic::cuda
