#include "targets/cpu/codegen/workload.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "targets/cpu/vectoriser/cost.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr double unknownRounds = 32;
constexpr double callOperations = 200;

/// The value that a primitive has for the launch's first work-item.
std::optional<uint64_t> sampleOf(const Instruction& call, const LaunchFacts& launch) {
  const auto primitive = primitiveOf(&call);
  if (!primitive) return std::nullopt;
  switch (primitive->kind) {
    case Primitive::Argument: return launch.valueOf(Fact::Kind::Argument, primitive->index);
    case Primitive::GlobalSize: return launch.context.globalSize[primitive->index];
    case Primitive::LocalSize: return launch.context.localSize[primitive->index];
    case Primitive::GroupCount: return launch.context.groupCount[primitive->index];
    case Primitive::GlobalId:
    case Primitive::LocalId:
    case Primitive::GroupId: return 0;
    default: return std::nullopt;
  }
}

/// What integers are for the first work-item. The analysis of loops cannot see through a guarded division.
ValueToSCEVMapTy sampleIntegers(const ReversePostOrderTraversal<Function*>& order, const LaunchFacts& launch,
                                ScalarEvolution& evolution) {
  ValueToSCEVMapTy samples;
  const auto sampled = [&](Value* value) -> Constant* {
    const SCEV* sample = samples.lookup(value);
    return sample ? cast<SCEVConstant>(sample)->getValue() : dyn_cast<Constant>(value);
  };
  for (BasicBlock* block : order) {
    for (Instruction& instruction : *block) {
      Type* type = instruction.getType();
      if (!type->isIntegerTy() || isa<PHINode>(instruction)) continue;
      if (const auto sample = sampleOf(instruction, launch)) {
        samples[&instruction] =
            evolution.getConstant(APInt(64, *sample).zextOrTrunc(type->getIntegerBitWidth()));
      } else if (const auto operands = map_to_vector(instruction.operand_values(), sampled);
                 !is_contained(operands, nullptr)) {
        Constant* result = ConstantFoldInstOperands(&instruction, operands, instruction.getDataLayout());
        if (isa_and_present<ConstantInt>(result)) samples[&instruction] = evolution.getSCEV(result);
      }
    }
  }
  return samples;
}

/// The rounds of a loop whose counter might wrap or stand still, for all that the analysis can prove.
double countSteps(const Loop& loop, ValueToSCEVMapTy& samples, ScalarEvolution& evolution) {
  CmpPredicate goesOn;
  Value* tested = nullptr;
  Value* end = nullptr;
  const auto test = m_ICmp(goesOn, m_ZExtOrSExtOrSelf(m_Value(tested)), m_Value(end));
  if (!match(loop.getHeader()->getTerminator(), m_Br(test, m_BasicBlock(), m_BasicBlock())) ||
      !ICmpInst::isLT(goesOn) || !tested->getType()->isIntegerTy())
    return unknownRounds;
  auto* counter = dyn_cast<PHINode>(tested);
  BasicBlock* before = nullptr;
  BasicBlock* latch = nullptr;
  if (!counter || counter->getParent() != loop.getHeader() || !loop.getIncomingAndBackEdge(before, latch))
    return unknownRounds;
  const auto sampled = [&](const SCEV* value) {
    const auto* known = dyn_cast<SCEVConstant>(SCEVParameterRewriter::rewrite(value, evolution, samples));
    return known ? known->getAPInt().signedRoundToDouble() : std::nan("");
  };
  const auto from = [&](BasicBlock* block) {
    return evolution.getSCEV(counter->getIncomingValueForBlock(block));
  };
  const double steps = (sampled(evolution.getSCEV(end)) - sampled(from(before))) /
                       sampled(evolution.getMinusSCEV(from(latch), evolution.getSCEV(counter)));
  return std::isfinite(steps) && steps > 0 ? std::ceil(steps) : unknownRounds;
}

}  // namespace

Workload estimateWorkload(Function& body, const LaunchFacts& launch) {
  DominatorTree dominators(body);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl libraries(body.getParent()->getTargetTriple());
  TargetLibraryInfo library(libraries);
  AssumptionCache assumptions(body);
  ScalarEvolution evolution(body, library, assumptions, dominators, loops);
  ReversePostOrderTraversal<Function*> order(&body);
  ValueToSCEVMapTy samples = loops.empty() ? ValueToSCEVMapTy() : sampleIntegers(order, launch, evolution);

  // A cycle that is no loop has no known end.
  Workload workload{0, !containsIrreducibleCFG<const BasicBlock*>(order, loops)};
  DenseMap<const Loop*, double> rounds{{nullptr, 1}};
  for (Loop* loop : loops.getLoopsInPreorder()) {
    // The analysis of each loop looks at the conditions of all before it.
    constexpr unsigned analysedLoops = 64;
    const bool isAnalysed = rounds.size() <= analysedLoops;
    const SCEV* count =
        isAnalysed ? evolution.getSymbolicMaxBackedgeTakenCount(loop) : evolution.getCouldNotCompute();
    // Where the true bound is loaded, the analysis gives that of the counter's type.
    constexpr uint64_t vacuousBound = 1 << 24;
    if (isa<SCEVConstant>(count) && cast<SCEVConstant>(count)->getAPInt().uge(vacuousBound))
      count = evolution.getCouldNotCompute();
    workload.bounded &= isa<SCEVConstant>(count);
    if (!isa<SCEVCouldNotCompute>(count)) count = SCEVParameterRewriter::rewrite(count, evolution, samples);
    const auto* known = dyn_cast<SCEVConstant>(count);
    const double own = known        ? known->getAPInt().roundToDouble() + 1
                       : isAnalysed ? countSteps(*loop, samples, evolution)
                                    : unknownRounds;
    noteRounds(*loop, own);
    rounds.insert({loop, own * rounds.lookup(loop->getParentLoop())});
  }
  double operations = 0;
  for (BasicBlock& block : body) {
    for (Instruction& instruction : block) {
      const bool calls = isRealCall(instruction);
      const auto* bulk = dyn_cast<MemIntrinsic>(&instruction);
      workload.bounded &= !calls && (!bulk || isa<Constant>(bulk->getLength()));
      const bool isRare = calls && cast<CallInst>(instruction).isNoInline();
      operations += rounds.lookup(loops.getLoopFor(&block)) *
                    (calls && !isRare ? callOperations : componentsOf(instruction.getType()));
    }
  }
  constexpr double most = 1e15;
  workload.operations = static_cast<uint64_t>(std::min(operations, most));
  return workload;
}

}  // namespace poclstatic::cpu
