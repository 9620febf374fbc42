#include "compiler/inliner.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace poclstatic {

using namespace llvm;

namespace {

/// A function stays out of line if its copies would add more instructions than this.
constexpr uint64_t inliningBudget = 20'000;

constexpr uint64_t trivialSize = 40;

/// The library's SHARED.
bool isShared(const Function* function) { return function && function->hasFnAttribute(Attribute::Hot); }

class Inliner {
 public:
  Inliner(MustInline mustInline, Tidy tidy, bool inlinesShared)
      : mustInline_(mustInline), tidy_(tidy), inlinesShared_(inlinesShared) {}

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
    const bool mayCopy = isShared(&callee) ? inlinesShared_ : !callee.hasFnAttribute(Attribute::NoInline);
    const uint64_t size = callee.getInstructionCount();
    const bool isCheap = size <= trivialSize || size * (callee.getNumUses() - 1) <= inliningBudget;
    return verdicts_[&callee] = (mayCopy && isCheap) || mustInline_(callee);
  }

  MustInline mustInline_;
  Tidy tidy_;
  bool inlinesShared_;
  DenseMap<const Function*, bool> verdicts_;
};

}  // namespace

void inlineCalls(Function& function, MustInline mustInline, Tidy tidy) {
  Inliner(mustInline, tidy, false).flatten(function);
  const auto callsShared = [](const Instruction& call) {
    return isa<CallInst>(call) && isShared(cast<CallInst>(call).getCalledFunction());
  };
  if (none_of(instructions(function), callsShared)) return;
  tidy(function);
  Inliner(mustInline, tidy, true).flatten(function);
}

}  // namespace poclstatic
