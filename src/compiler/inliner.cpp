#include "compiler/inliner.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>

#include "runtime/error.hpp"

namespace poclstatic {

using namespace llvm;

namespace {

/// A function stays out of line if its copies would add more instructions than this.
constexpr uint64_t inliningBudget = 20'000;

constexpr uint64_t trivialSize = 40;

/// What the further copies of functions that cannot stay out of line may add.
constexpr uint64_t forcedBudget = 1'000'000;

/// Past these, the usual order of work would take quadratic time.
constexpr size_t manyCalls = 256;
constexpr unsigned deepCalls = 16;

/// The library's SHARED.
bool isShared(const Function* function) { return function && function->hasFnAttribute(Attribute::Hot); }

class Inliner {
 public:
  Inliner(MustInline mustInline, Tidy tidy, bool inlinesShared)
      : mustInline_(mustInline), tidy_(tidy), inlinesShared_(inlinesShared) {}

  /// Callees first, so that each is simplified once however often it is copied.
  void flatten(Function& function) {
    std::deque<CallInst*> calls;
    const auto note = [&](Instruction& instruction) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
        calls.push_back(call);
    };
    bool needsTidying = false;
    for (Instruction& instruction : instructions(function)) {
      needsTidying |= isa<AllocaInst>(instruction);
      note(instruction);
    }
    // Inlining moves what follows the call in its block.
    if (calls.size() > manyCalls) std::reverse(calls.begin(), calls.end());
    for (; !calls.empty(); calls.pop_front()) {
      Function& callee = *calls.front()->getCalledFunction();
      // A long chain of calls is copied once from the top, and not again at every link.
      const bool isLink =
          depth_ >= deepCalls && callee.hasOneUse() && mayCopy(callee) && !verdicts_.contains(&callee);
      if (!isLink && !isInlined(callee)) continue;
      InlineFunctionInfo info;
      InlineFunction(*calls.front(), info);
      for (CallBase* inner : isLink ? ArrayRef(info.InlinedCallSites) : ArrayRef<CallBase*>()) note(*inner);
      needsTidying |= !info.StaticAllocas.empty();
      if (callee.use_empty()) callee.dropAllReferences();
    }
    if (needsTidying) tidy_(function);
  }

 private:
  bool mayCopy(const Function& callee) const {
    return isShared(&callee) ? inlinesShared_ : !callee.hasFnAttribute(Attribute::NoInline);
  }

  bool isInlined(Function& callee) {
    if (const auto known = verdicts_.find(&callee); known != verdicts_.end()) return known->second;
    ++depth_;
    flatten(callee);
    --depth_;
    const uint64_t size = callee.getInstructionCount();
    const uint64_t growth = size <= trivialSize ? 0 : size * (callee.getNumUses() - 1);
    if (mayCopy(callee) && growth <= inliningBudget) return verdicts_[&callee] = true;
    if (!mustInline_(callee)) return verdicts_[&callee] = false;
    forced_ += growth;
    if (forced_ > forcedBudget) {
      fail(CL_OUT_OF_RESOURCES,
           "the functions that use barriers or work-item functions would add more than " +
               std::to_string(forcedBudget) + " instructions to the kernel");
    }
    return verdicts_[&callee] = true;
  }

  MustInline mustInline_;
  Tidy tidy_;
  bool inlinesShared_;
  unsigned depth_ = 0;
  uint64_t forced_ = 0;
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
