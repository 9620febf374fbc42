#include "targets/cpu/vectoriser/waiting.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir.hpp"
#include "targets/cpu/vectoriser/geometry.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/schedule.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

bool endsOnSynchronisation(const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SetVector<const Instruction*> sources;
  for (const BasicBlock* block : exiting) sources.insert(block->getTerminator());
  const auto add = [&](const Value* value) {
    if (isa<Instruction>(value) && loop.contains(cast<Instruction>(value)))
      sources.insert(cast<Instruction>(value));
  };
  for (size_t next = 0; next < sources.size();) {
    const Instruction* source = sources[next++];
    if (synchronises(*source)) return true;
    for (const Value* operand : source->operands()) add(operand);
    if (!isa<PHINode>(source)) continue;
    // Which value a phi takes is decided by the branches above it.
    for (const BasicBlock* block : cast<PHINode>(source)->blocks()) {
      add(block->getTerminator());
      if (const auto* dominator = dominators[block]->getIDom()) add(dominator->getBlock()->getTerminator());
    }
  }
  return false;
}

/// An access in the loop that synchronises, to an object that may be written elsewhere meanwhile.
const Instruction* findLock(const Loop& loop, const DominatorTree& dominators) {
  StringSet<> written;
  const BasicBlock* start = loop.getOutermostLoop()->getHeader();
  for (const BasicBlock& block : *start->getParent()) {
    if (loop.contains(&block) || dominators.properlyDominates(&block, start)) continue;
    for (const Instruction& write : block) {
      if (write.mayWriteToMemory() && !primitiveOf(&write) && !write.isLifetimeStartOrEnd())
        written.insert(objectOf(write));
    }
  }
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& access : *block) {
      const StringRef object = objectOf(access);
      if (synchronises(access) && (object.empty() || written.contains("") || written.contains(object)))
        return &access;
    }
  }
  return nullptr;
}

/// For each function that can reach one, an access that synchronises.
MapVector<Function*, const Instruction*> synchronisingFunctions(Function& root) {
  MapVector<Function*, const Instruction*> accesses;
  const GlobalSet reached = References().from({&root});
  for (GlobalValue* value : reached) {
    auto* function = dyn_cast<Function>(value);
    if (!function) continue;
    for (const Instruction& access : instructions(*function)) {
      if (synchronises(access)) accesses.insert({function, &access});
    }
  }
  for (size_t next = 0; next < accesses.size(); ++next) {
    const auto [callee, access] = accesses.getArrayRef()[next];
    for (User* user : callee->users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call && reached.contains(call->getFunction())) accesses.insert({call->getFunction(), access});
    }
  }
  return accesses;
}

}  // namespace

Waiting findWaiting(Function& function) {
  // This may erase accesses, so they are looked for again.
  for (const auto& [caller, access] : synchronisingFunctions(function)) normaliseControlFlow(*caller);
  const auto accesses = synchronisingFunctions(function);
  Waiting waiting;
  for (const auto& [caller, first] : accesses) {
    const BlockOrder order(*caller);
    for (const Loop* loop : order.loops().getLoopsInPreorder()) {
      if (!endsOnSynchronisation(*loop, order.dominators())) continue;
      waiting = {true, caller == &function ? findLock(*loop, order.dominators()) : first};
      if (waiting.lock) return waiting;
    }
    // What a callee has learnt may come back through memory.
    for (const Instruction& instruction : instructions(*caller)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Instruction* access = call ? accesses.lookup(call->getCalledFunction()) : nullptr;
      if (access && order.loops().getLoopFor(call->getParent())) return {true, access};
    }
  }
  return waiting;
}

}  // namespace poclstatic::cpu
