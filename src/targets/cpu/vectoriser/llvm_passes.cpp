#include "targets/cpu/vectoriser/llvm_passes.hpp"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/GVN.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

#include "compiler/ir.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr size_t manyBlocks = 1000;

struct Analyses {
  explicit Analyses(TargetMachine& machine) : builder(&machine) {
    functions.registerPass([] {
      AAManager aliases;
      aliases.registerFunctionAnalysis<TypeBasedAA>();
      aliases.registerFunctionAnalysis<BasicAA>();
      return aliases;
    });
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

thread_local Analyses* current = nullptr;

/// The vectoriser changes functions behind the pass manager's back, so no analysis outlives a run.
template <class... Passes>
void run(Function& function, Passes&&... passes) {
  FunctionPassManager manager;
  (manager.addPass(std::forward<Passes>(passes)), ...);
  manager.run(function, current->functions);
  current->functions.clear();
}

auto hoistInvariants() {
  return createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true);
}
SROAPass splitVariables() { return {SROAOptions::ModifyCFG}; }

/// To simplify a `freeze`, LLVM looks at every block that dominates it.
bool isDeep(const Function& function) {
  const auto isFreeze = [](const Instruction& instruction) { return isa<FreezeInst>(instruction); };
  return function.size() > manyBlocks && count_if(instructions(function), isFreeze) > ptrdiff_t{manyBlocks};
}

/// The usual pass walks the whole function for each variable; this walks only where the variable is live.
void promoteOneByOne(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && !variable->use_empty() && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) {
    SmallVector<Instruction*> accesses;
    for (User* user : variable->users()) accesses.push_back(cast<Instruction>(user));
    SSAUpdater updater;
    LoadAndStorePromoter(accesses, updater).run(accesses);
    variable->eraseFromParent();
  }
}

/// LLVM 22 folds a masked load into a choice by the same mask, and so moves it past any store in between.
void pinMaskedLoads(Function& function) {
  for (Instruction& load : instructions(function)) {
    if (!PatternMatch::match(&load, PatternMatch::m_Intrinsic<Intrinsic::masked_load>())) continue;
    auto* pinned = new FreezeInst(&load, "", std::next(load.getIterator()));
    load.replaceUsesWithIf(pinned, [&](const Use& use) { return use.getUser() != pinned; });
  }
}

}  // namespace

PassScope::PassScope(TargetMachine& machine) { current = new Analyses(machine); }
PassScope::~PassScope() { delete std::exchange(current, nullptr); }

void tidyFunction(Function& function) {
  // Splitting takes time for each variable in each block, and macros leave thousands of both.
  if (function.size() > manyBlocks) run(function, SimplifyCFGPass());
  if (isDeep(function)) return run(function, splitVariables(), SimplifyCFGPass());
  run(function, splitVariables(), EarlyCSEPass(), SimplifyCFGPass());
}

void optimiseWorkItem(Function& function, bool tuned) {
  run(function, InstCombinePass(), SimplifyCFGPass());
  if (hasLoops(function)) {
    run(function, createFunctionToLoopPassAdaptor(LoopRotatePass()), hoistInvariants());
    if (!tuned) return run(function, SimplifyCFGPass());
    // Unrolling whole loops is what lets private arrays live in registers.
    run(function, SimplifyCFGPass(), createFunctionToLoopPassAdaptor(LoopFullUnrollPass(3)),
        splitVariables());
  }
  if (!tuned) return;
  run(function, GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)), InstCombinePass(), hoistInvariants(),
      ADCEPass(), SimplifyCFGPass());
}

void tidyRegion(Function& function) {
  if (isDeep(function)) return run(function, ADCEPass(), SimplifyCFGPass());
  run(function, EarlyCSEPass(), ADCEPass(), SimplifyCFGPass());
}

void packComponents(Function& function) { run(function, SLPVectorizerPass()); }

void unrollRequestedLoops(Function& function) {
  run(function, LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true).setRuntime(true)),
      SimplifyCFGPass(), EarlyCSEPass());
}

void normaliseControlFlow(Function& function) {
  removeUnreachableBlocks(function);
  if (any_of(function, [](const BasicBlock& block) { return isa<SwitchInst>(block.getTerminator()); })) {
    run(function, LowerSwitchPass());
  }
  if (hasLoops(function)) run(function, FixIrreduciblePass(), LoopSimplifyPass(), LCSSAPass());
}

void vectoriseInnerLoops(Function& function) {
  run(function, LoopVectorizePass());
  pinMaskedLoads(function);
  run(function, InstCombinePass(), SimplifyCFGPass());
}

void optimiseDriver(Function& function, bool tuned) {
  if (function.size() > manyBlocks) promoteOneByOne(function);
  run(function, PromotePass(), EarlyCSEPass(), ADCEPass(), SimplifyCFGPass());
  if (!tuned) return;
  pinMaskedLoads(function);
  run(function, InstCombinePass(), hoistInvariants(), createFunctionToLoopPassAdaptor(IndVarSimplifyPass()),
      EarlyCSEPass(), SimplifyCFGPass());
}

}  // namespace poclstatic::cpu
