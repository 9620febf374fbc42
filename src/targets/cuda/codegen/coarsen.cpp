// A short kernel spends its time waiting for one load, for barriers, and for blocks to start. A long one may
// do much that its neighbours do too. Several items in each thread put their loads in flight together, and
// share the rest. An item is a work-item or, where the kernel has a use for groups, a work-item of another
// group.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/array_uses.hpp"
#include "targets/cuda/codegen/interleave.hpp"
#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// Enough to outweigh the clearing and flushing of a tally.
constexpr unsigned minTalliedItems = 8;
/// In instructions.
constexpr unsigned maxSize = 500;

/// Which items a thread has.
struct Layout {
  enum class Kind : uint8_t {
    Adjacent,
    BlockApart,
    Groups,  // adjacent ones; those that are left over have a block each, after the others
  };

  /// Groups are coarsened only where the ids are small.
  Value* wholeBlocks(IRBuilderBase& builder, Argument& grid) const {
    const size_t offset = offsetof(GridParameters, groupCount) + axis * sizeof(size_t);
    return builder.CreateUDiv(gridField(builder, grid, builder.getInt32Ty(), offset),
                              builder.getInt32(items));
  }

  /// Whether the block's threads have all of their items.
  Value* isWhole(IRBuilderBase& builder, Argument& grid) const {
    if (kind != Kind::Groups) return builder.getTrue();
    return builder.CreateICmpULT(blockNumber(builder, grid, builder.getInt32Ty(), axis),
                                 wholeBlocks(builder, grid));
  }

  Value* positionOf(CallInst& call, Argument& grid, Value* number) const {
    IRBuilder<> builder(&call);
    const auto combine = [&](Value* major, Value* size, Value* minor) {
      return builder.CreateAdd(builder.CreateMul(major, size, "", true, smallIds), minor, "", true, smallIds);
    };
    const auto spread = [&](Value* index) {
      return combine(index, ConstantInt::get(call.getType(), items),
                     builder.CreateZExt(number, call.getType()));
    };
    const auto within = [&](Value* block) {
      return combine(block, call.getArgOperand(1), call.getArgOperand(2));
    };
    Value* block = call.getArgOperand(0);
    if (kind != Kind::Groups) return kind == Kind::Adjacent ? spread(within(block)) : within(spread(block));
    Value* leftOver = combine(wholeBlocks(builder, grid), builder.getInt32(items - 1), block);
    Value* adjacent = spread(block);
    return builder.CreateSelect(isWhole(builder, grid), adjacent, leftOver);
  }

  void place(Function& function, Argument& grid, Value* number) const {
    for (Instruction& call : make_early_inc_range(make_filter_range(instructions(function), isPosition))) {
      call.replaceAllUsesWith(positionOf(cast<CallInst>(call), grid, number));
      call.eraseFromParent();
    }
  }

  Kind kind;
  unsigned items;
  unsigned axis;
  bool smallIds;
};

/// A copy of the entry that also takes the item's number, and returns true.
Function* makeItem(Function& entry, const Layout& layout) {
  LLVMContext& context = entry.getContext();
  SmallVector<Type*> types(entry.getFunctionType()->params());
  types.push_back(Type::getInt32Ty(context));
  Function* item = Function::Create(FunctionType::get(Type::getInt1Ty(context), types, false),
                                    Function::InternalLinkage, "item", entry.getParent());
  item->addFnAttr(Attribute::AlwaysInline);
  ValueToValueMapTy copies;
  for (const auto [from, to] : zip(entry.args(), item->args())) copies[&from] = &to;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock& block : entry)
    copies[&block] = blocks.emplace_back(CloneBasicBlock(&block, copies, "", item));
  remapInstructionsInBlocks(blocks, copies);

  IRBuilder<> builder(BasicBlock::Create(context, "", item));
  builder.CreateRet(builder.getTrue());
  for (BasicBlock* block : blocks) {
    if (!succ_empty(block)) continue;
    block->getTerminator()->eraseFromParent();
    BranchInst::Create(builder.GetInsertBlock(), block);
  }
  layout.place(*item, *item->getArg(entry.arg_size() - 1), item->getArg(entry.arg_size()));
  return item;
}

Value* callForItem(IRBuilderBase& builder, Function* item, Value* number) {
  SmallVector<Value*> arguments(make_pointer_range(builder.GetInsertBlock()->getParent()->args()));
  arguments.push_back(number);
  return builder.CreateCall(item, arguments);
}

void callInTurn(IRBuilderBase& builder, Function* item, Value* count) {
  gpu::emitLoop(builder, builder.getInt32(0), count, builder.getInt32(1),
                [&](Value* number) { callForItem(builder, item, number); });
}

/// Keeps the attributes.
BasicBlock* startAfresh(Function& entry) {
  for (BasicBlock& block : entry) block.dropAllReferences();
  entry.erase(entry.begin(), entry.end());
  return BasicBlock::Create(entry.getContext(), "", &entry);
}

void runWithTally(Function& entry, Tally& tally, const Layout& layout) {
  tally.redirect();
  Function* item = makeItem(entry, layout);
  IRBuilder<> builder(startAfresh(entry));
  tally.clear(builder);
  callInTurn(builder, item, builder.getInt32(layout.items));
  tally.flush(builder);
  builder.CreateRetVoid();
}

/// An item that waited for another of its thread would wait for ever.
bool mayShareThread(Function& entry) {
  const auto isOwnedByEntry = [&](GlobalVariable* variable) {
    convertUsersOfConstantsToInstructions({variable});
    return all_of(variable->users(),
                  [&](const User* user) { return cast<Instruction>(user)->getFunction() == &entry; });
  };
  llvm::Module& module = *entry.getParent();
  return none_of(module,
                 [&](const Function& function) { return any_of(instructions(function), isSignal); }) &&
         all_of(localVariables(module), isOwnedByEntry);
}

/// Null if the items had better have a thread each.
Function* makeInterleaved(Function& entry, const Layout& layout, bool isForced) {
  if (!mayShareThread(entry)) return nullptr;
  Function* item = makeItem(entry, layout);
  // Threads that meet, or share memory, must all take the same way.
  if (none_of(instructions(entry), meetsOtherThreads) && localVariables(*entry.getParent()).empty())
    assumeInBounds(*item);
  const Variation variation = separateItems(*item, layout.items);
  if (!canInterleave(variation) || !(isForced || interleavingPays(*item, variation))) {
    item->eraseFromParent();
    return nullptr;
  }
  interleave(*item, layout.items, variation);
  refuseOutOfBounds(*item);
  return item;
}

/// Where they cannot run together, the items take turns.
void runTogether(Function& entry, Function& together, const Layout& layout) {
  Function* alone = makeItem(entry, layout);
  IRBuilder<> builder(startAfresh(entry));
  const auto newBlock = [&] { return BasicBlock::Create(entry.getContext(), "", &entry); };
  BasicBlock* whole = newBlock();
  BasicBlock* turns = newBlock();
  BasicBlock* done = newBlock();
  Value* isWhole = layout.isWhole(builder, *std::prev(entry.arg_end()));
  builder.CreateCondBr(isWhole, whole, turns);
  builder.SetInsertPoint(whole);
  builder.CreateCondBr(callForItem(builder, &together, builder.getInt32(0)), done, turns);
  builder.SetInsertPoint(turns);
  callInTurn(builder, alone,
             builder.CreateSelect(isWhole, builder.getInt32(layout.items), builder.getInt32(1)));
  builder.CreateBr(done);
  ReturnInst::Create(entry.getContext(), done);
  forbidUnrolling(entry);
}

}  // namespace

bool coarsen(Function& entry, const Facts& facts, bool isForced, Variant& variant) {
  if (none_of(instructions(entry), isPosition)) return false;
  Layout layout{Layout::Kind::BlockApart, facts.room, static_cast<unsigned>(coarseAxis(facts.dimensions)),
                facts.smallIds};
  std::optional<Tally> tally = variant.usesGroups ? std::nullopt : Tally::find(entry, facts);
  if (!isForced && !tally) layout.items = std::min(layout.items, usualItemsPerThread);
  if (variant.usesGroups) {
    layout.kind = Layout::Kind::Groups;
  } else if (layout.axis != 0 ? variant.warpWidth == warpSize
                              : !tally && facts.aligned && mergesWithNeighbours(entry)) {
    layout.kind = Layout::Kind::Adjacent;
  }

  // Where a warp is narrow, a kernel without loops is bound by the sectors that it touches.
  const bool isCandidate = entry.getInstructionCount() <= maxSize && arraysOf(entry).empty() &&
                           (variant.warpWidth == warpSize || hasLoops(entry));
  if (tally && isCandidate && !hasLoops(entry) && layout.items >= minTalliedItems) {
    variant.tally = tally->bound();
    runWithTally(entry, *tally, layout);
  } else if (Function* together =
                 isCandidate || isForced ? makeInterleaved(entry, layout, isForced) : nullptr) {
    runTogether(entry, *together, layout);
  } else {
    layout = {Layout::Kind::BlockApart, 1, layout.axis, facts.smallIds};
    layout.place(entry, *std::prev(entry.arg_end()), IRBuilder<>(entry.getContext()).getInt32(0));
  }
  variant.itemsPerThread[layout.axis] = layout.items;
  return layout.items > 1;
}

}  // namespace poclstatic::cuda
