#include "compiler/inliner.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace poclstatic {

using namespace llvm;

namespace {

/// A function stays out of line if its copies would add more instructions than this.
constexpr uint64_t inliningBudget = 20'000;

class Inliner {
 public:
  Inliner(MustInline mustInline, Tidy tidy) : mustInline_(mustInline), tidy_(tidy) {}

  /// Callees first, so that each is simplified once however often it is copied.
  void flatten(Function& function) {
    SmallVector<CallInst*> calls;
    bool needsTidying = false;
    for (Instruction& instruction : instructions(function)) {
      needsTidying |= isa<AllocaInst>(instruction);
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
        calls.push_back(call);
    }
    for (CallInst* call : calls) {
      Function& callee = *call->getCalledFunction();
      if (!isInlined(callee)) continue;
      InlineFunctionInfo info;
      InlineFunction(*call, info);
      needsTidying |= !info.StaticAllocas.empty();
      if (callee.use_empty()) callee.dropAllReferences();
    }
    if (needsTidying) tidy_(function);
  }

 private:
  bool isInlined(Function& callee) {
    if (const auto known = verdicts_.find(&callee); known != verdicts_.end()) return known->second;
    flatten(callee);
    const bool isCheap = !callee.hasFnAttribute(Attribute::NoInline) &&
                         uint64_t{callee.getInstructionCount()} * (callee.getNumUses() - 1) <= inliningBudget;
    constexpr unsigned trivialSize = 40;
    const bool isTrivial =
        !callee.hasFnAttribute(Attribute::NoInline) && callee.getInstructionCount() <= trivialSize;
    return verdicts_[&callee] = isCheap || isTrivial || mustInline_(callee);
  }

  MustInline mustInline_;
  Tidy tidy_;
  DenseMap<const Function*, bool> verdicts_;
};

}  // namespace

void inlineCalls(Function& function, MustInline mustInline, Tidy tidy) {
  Inliner(mustInline, tidy).flatten(function);
}

}  // namespace poclstatic
