#include "targets/cpu/vectoriser/speculate.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "targets/cpu/checks/contract.hpp"
#include "targets/cpu/vectoriser/prefetch.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/tile_values.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// One guess often makes a value affine that the next one needs.
constexpr unsigned maxRounds = 4;

bool reportsFault(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == reportAccessName;
}

/// Running it twice would be noticed. The tile's own memory is written afresh each time.
bool hasLastingEffect(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    return !isPrimitive(getUnderlyingObject(store->getPointerOperand()), Primitive::Arena);
  }
  const auto primitive = primitiveOf(&instruction);
  return !primitive && !isPrefetch(instruction) && !reportsFault(instruction) &&
         instruction.mayWriteToMemory();
}

class Round {
 public:
  Round(Function& region, const Tile& tile, const Geometry& geometry)
      : region_(region),
        tile_(tile),
        geometry_(geometry),
        order_(region),
        shapes_(order_, tile),
        builder_(region.getContext()) {
    SmallVector<Value*> conditions;
    for (BasicBlock* block : order_.blocks()) {
      for (Instruction& instruction : *block) {
        if (hasLastingEffect(instruction)) noteEffect(instruction);
      }
      // The last round of a loop is too late to start again.
      const Loop* loop = order_.loops().getLoopFor(block);
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (branch && branch->isConditional() && !(loop && loop->isLoopExiting(block)))
        conditions.push_back(branch->getCondition());
    }
    inAddress_ = sourcesOfAddresses(region);
    for (const Loop* loop : order_.loops().getLoopsInPreorder()) {
      if (const auto count = countOf(*loop)) inAddress_.insert_range(sourcesOf({count->end}));
    }
    inCondition_ = sourcesOf(conditions, [](const Instruction& step) {
      return step.getType()->isIntegerTy(1) && !isa<CmpInst>(step);
    });
  }

  unsigned run() {
    SmallVector<Instruction*> candidates;
    for (BasicBlock* block : order_.blocks()) {
      for (Instruction& instruction : *block) {
        if (instruction.getType()->isIntegerTy() && shapes_.varies(&instruction))
          candidates.push_back(&instruction);
      }
    }
    // The shapes know nothing of new values, so uses change only at the end.
    SmallVector<std::pair<Instruction*, WeakTrackingVH>> guesses;
    for (Instruction* candidate : candidates) {
      if (Value* guess = guessFor(*candidate)) guesses.emplace_back(candidate, guess);
    }
    for (const auto& [original, guess] : guesses) original->replaceAllUsesWith(guess);
    for (const auto& [original, guess] : guesses) original->eraseFromParent();
    return guesses.size();
  }

  /// Leaves a tile that fails a bounds check to the careful version.
  unsigned expectNoFaults() {
    unsigned guesses = 0;
    for (BasicBlock* block : order_.blocks()) {
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch || !branch->isConditional()) continue;
      const bool faultsIfTrue = any_of(*branch->getSuccessor(0), reportsFault);
      BasicBlock* fault = branch->getSuccessor(faultsIfTrue ? 0 : 1);
      if (none_of(*fault, reportsFault) || !findPlace(*branch, branch->getCondition())) continue;
      expect(faultsIfTrue ? builder_.CreateNot(branch->getCondition()) : branch->getCondition());
      branch->setCondition(builder_.getInt1(!faultsIfTrue));
      ++guesses;
    }
    return guesses;
  }

 private:
  /// A loop in which each work-item counts up from a start of its own.
  struct Count {
    ICmpInst* test;
    CmpInst::Predicate goesOn;  // `tested` is less than `end`, in some sense
    Value* start;
    Value* tested;  // the counter, before or after its step
    Value* end;
    const APInt* step;
  };

  std::optional<Count> countOf(const Loop& loop) const {
    Count count{loop.getLatchCmpInst(), {}, nullptr, nullptr, nullptr, nullptr};
    if (!count.test || !count.test->hasOneUse()) return std::nullopt;
    const bool swapped = loop.isLoopInvariant(count.test->getOperand(0));
    count.tested = count.test->getOperand(swapped);
    count.end = count.test->getOperand(!swapped);
    count.goesOn = swapped ? count.test->getSwappedPredicate() : count.test->getPredicate();
    if (loop.getLoopLatch()->getTerminator()->getSuccessor(0) != loop.getHeader())
      count.goesOn = CmpInst::getInversePredicate(count.goesOn);
    Value* before = count.tested;
    match(count.tested, m_Add(m_Value(before), m_ConstantInt()));
    auto* counter = dyn_cast<PHINode>(before);
    if (!counter || counter->getParent() != loop.getHeader()) return std::nullopt;
    Value* stepped = counter->getIncomingValueForBlock(loop.getLoopLatch());
    const Shape shape = shapes_.alongLanes(counter);
    if (!match(stepped, m_Add(m_Specific(counter), m_StrictlyPositive(count.step))) ||
        (count.tested != counter && count.tested != stepped) || !ICmpInst::isLT(count.goesOn) ||
        !loop.isLoopInvariant(count.end) || !shape.isExact() || shape.isUniform()) {
      return std::nullopt;
    }
    count.start = counter->getIncomingValueForBlock(loop.getLoopPreheader());
    return count;
  }

  /// Work-items whose ends lie as far apart as their starts leave together, unless a number wraps.
  Value* guessCount(const Loop& loop, const Count& count) {
    if (shapes_.alongLanes(count.end) != shapes_.alongLanes(count.start) ||
        !findPlace(*loop.getLoopPreheader()->getTerminator(), {count.start, count.end})) {
      return nullptr;
    }
    const unsigned width = count.step->getBitWidth();
    const APInt largest =
        CmpInst::isSigned(count.goesOn) ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
    expect(builder_.CreateICmp(count.goesOn, count.start, count.end));
    expect(builder_.CreateICmp(count.goesOn, count.end, builder_.getInt(largest - *count.step)));
    Value* length = builder_.CreateSub(count.end, count.start);
    builder_.SetInsertPoint(count.test);
    const bool staysIfTrue = loop.getLoopLatch()->getTerminator()->getSuccessor(0) == loop.getHeader();
    return builder_.CreateICmp(staysIfTrue ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGE,
                               builder_.CreateSub(count.tested, count.start), length);
  }

  void noteEffect(Instruction& effect) {
    if (firstEffect_) return;
    firstEffect_ = &effect;
    if (const Loop* loop = order_.loops().getLoopFor(effect.getParent())) {
      firstEffect_ = &loop->getOutermostLoop()->getHeader()->front();
    }
  }

  bool precedesEffects(const Instruction& instruction) const {
    if (!firstEffect_) return true;
    if (instruction.getParent() == firstEffect_->getParent()) return instruction.comesBefore(firstEffect_);
    return order_.positionOf(instruction.getParent()) < order_.positionOf(firstEffect_->getParent());
  }

  Instruction* earlyPoint() const {
    BasicBlock& entry = region_.getEntryBlock();
    return firstEffect_ && firstEffect_->getParent() == &entry ? firstEffect_ : entry.getTerminator();
  }

  bool isEarly(const Instruction& instruction) const {
    return instruction.getParent()->isEntryBlock() && instruction.comesBefore(earlyPoint());
  }

  bool canHoist(Value* value, unsigned depth = 0) const {
    constexpr unsigned maxDepth = 10;
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || isEarly(*instruction)) return true;
    return depth < maxDepth && isSafeToSpeculativelyExecute(instruction) &&
           !instruction->mayReadFromMemory() &&
           all_of(
               instruction->operand_values(), [&](Value* operand) { return canHoist(operand, depth + 1); });
  }

  void hoist(Value* value) const {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || isEarly(*instruction)) return;
    for (Value* operand : instruction->operand_values()) hoist(operand);
    instruction->moveBefore(earlyPoint()->getIterator());
  }

  /// Puts the builder where a guess about `subject` can be tested, if there is such a place.
  bool findPlace(Instruction& subject, ArrayRef<Value*> needed) {
    const bool staysPut = precedesEffects(subject);
    const bool wantsToMove = !staysPut || order_.loops().getLoopFor(subject.getParent());
    if (wantsToMove && all_of(needed, [&](Value* value) { return canHoist(value); })) {
      for (Value* value : needed) hoist(value);
      builder_.SetInsertPoint(earlyPoint());
      return true;
    }
    builder_.SetInsertPoint(&subject);
    return staysPut;
  }

  Value* first(Value* value, unsigned axis) {
    return callPrimitive(builder_, Primitive::First, 1U << axis, value->getType(), value);
  }
  void expect(Value* condition) {
    callPrimitive(builder_, Primitive::Expect, 0, builder_.getVoidTy(), condition);
  }

  /// From the first lane's value to the last one's, or zero if that tells nothing about those between.
  int64_t spanOf(const Value* value) const {
    const Shape shape = shapes_.alongLanes(value);
    const int64_t limit = maxIntN(std::min(32U, value->getType()->getScalarSizeInBits()));
    if (!shape.isExact() || shape.stride < -limit || shape.stride > limit) return 0;
    const int64_t span = shape.stride * (tile_.lanes() - 1);
    return std::abs(span) <= limit ? span : 0;
  }

  /// An edge along an axis is worth guessing about if most tiles are away from it.
  bool edgesAreRare(ArrayRef<Value*> values, unsigned axis) const {
    const size_t extent = geometry_.knownExtent(axis);
    if (extent == 0 || extent >= size_t{4} * tile_.extent(axis)) return true;
    const auto sources = sourcesOf(SmallVector<Value*>(values));
    return any_of(sources, [](const Instruction* source) {
      return isPrimitive(source, Primitive::GroupId) || isPrimitive(source, Primitive::Restore);
    });
  }

  bool canCompare(Value* left, Value* right) const {
    return left->getType()->isIntegerTy() && shapes_.alongLanes(left).isAffine() &&
           shapes_.alongLanes(right).isAffine();
  }

  /// Expects all of a row's lanes to compare alike, and returns how.
  Value* compareAlike(CmpInst::Predicate predicate, Value* left, Value* right) {
    if (!shapes_.variesByLane(left)) {
      std::swap(left, right);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    const int64_t span = shapes_.variesByLane(right) ? 0 : spanOf(left);
    if (span == 0) {
      Value* result =
          builder_.CreateICmp(predicate, first(left, tile_.laneAxis), first(right, tile_.laneAxis));
      expect(builder_.CreateICmpEQ(result, builder_.CreateICmp(predicate, left, right)));
      return result;
    }
    Value* distance = ConstantInt::get(left->getType(), std::abs(span));
    Value* low = first(left, tile_.laneAxis);
    if (span < 0) low = builder_.CreateSub(low, distance);
    if (ICmpInst::isEquality(predicate)) {
      expect(builder_.CreateICmpUGT(builder_.CreateSub(right, low), distance));
      return builder_.getInt1(predicate == CmpInst::ICMP_NE);
    }
    Value* high = builder_.CreateAdd(low, distance);
    Value* result = builder_.CreateICmp(predicate, low, right);
    expect(
        builder_.CreateICmp(CmpInst::isSigned(predicate) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, high));
    expect(builder_.CreateICmpEQ(result, builder_.CreateICmp(predicate, high, right)));
    return result;
  }

  Value* guessGuard(ICmpInst& guard) {
    Value* operands[] = {guard.getOperand(0), guard.getOperand(1)};
    const bool byLane = shapes_.variesByLane(&guard);
    const bool byRow = shapes_.variesByRow(&guard);
    if (!canCompare(operands[0], operands[1]) || (byLane && !edgesAreRare(operands, tile_.laneAxis)) ||
        (byRow && !edgesAreRare(operands, tile_.rowAxis))) {
      return nullptr;
    }
    // Rows are not analysed for strides; what they load could be anything.
    const auto byRowOnly = [&](const Instruction& step) {
      return shapes_.variesByRow(&step) && !step.mayReadFromMemory();
    };
    for (const Instruction* source : sourcesOf({operands[0], operands[1]}, byRowOnly)) {
      if (shapes_.variesByRow(source) && source->mayReadFromMemory()) return nullptr;
    }
    if (!findPlace(guard, operands)) return nullptr;
    Value* result = byLane ? compareAlike(guard.getPredicate(), operands[0], operands[1])
                           : builder_.CreateICmp(guard.getPredicate(), operands[0], operands[1]);
    if (!byRow || isa<Constant>(result)) return result;
    Value* shared = first(result, tile_.rowAxis);
    expect(builder_.CreateICmpEQ(shared, result));
    return shared;
  }

  /// `kept` is the result wherever `left predicate right` holds, which should be nearly everywhere.
  Value* guessClamp(Instruction& clamp, Value* kept, CmpInst::Predicate predicate, Value* left,
                    Value* right) {
    const Shape shape = shapes_.alongLanes(kept);
    if (!shape.isAffine() || shape.isUniform() || !canCompare(left, right) ||
        !edgesAreRare({left, right}, tile_.laneAxis) || !findPlace(clamp, {left, right})) {
      return nullptr;
    }
    expect(compareAlike(predicate, left, right));
    return kept;
  }

  Value* guessSelection(SelectInst& select) {
    CmpPredicate predicate;
    Value* left = nullptr;
    Value* right = nullptr;
    if (!match(select.getCondition(), m_ICmp(predicate, m_Value(left), m_Value(right))) ||
        !shapes_.variesByLane(select.getCondition())) {
      return nullptr;
    }
    const int64_t whenTrue = shapes_.alongLanes(select.getTrueValue()).stride;
    const int64_t whenFalse = shapes_.alongLanes(select.getFalseValue()).stride;
    if (whenTrue == whenFalse) return nullptr;
    const bool keepsTrue = whenFalse == 0 || (whenTrue != 0 && whenTrue > whenFalse);
    return guessClamp(select, select.getOperand(keepsTrue ? 1 : 2),
                      keepsTrue ? CmpInst::Predicate(predicate) : CmpInst::getInversePredicate(predicate),
                      left, right);
  }

  /// The lanes of a dividend that climbs slowly usually share a quotient.
  Value* guessDivision(Instruction& division, Value* divisor, bool wantsRemainder) {
    Value* dividend = division.getOperand(0);
    const int64_t span = spanOf(dividend);
    if (span <= 0 || shapes_.variesByLane(divisor)) return nullptr;
    if (const auto* known = dyn_cast<ConstantInt>(divisor)) {
      const int64_t reach = span + shapes_.alongLanes(dividend).stride;
      if (known->getSExtValue() < 3 * reach && known->getSExtValue() % reach != 0) return nullptr;
    }
    if (!findPlace(division, {dividend, divisor})) return nullptr;
    Type* type = division.getType();
    Value* distance = ConstantInt::get(type, span);
    Value* low = first(dividend, tile_.laneAxis);
    expect(builder_.CreateICmpULE(
        low, builder_.getInt(APInt::getSignedMaxValue(type->getIntegerBitWidth()) - span)));
    expect(builder_.CreateICmpSGT(divisor, distance));
    Value* quotient = builder_.CreateUDiv(low, divisor);
    Value* floor = builder_.CreateMul(quotient, divisor);
    expect(builder_.CreateICmpULT(builder_.CreateSub(low, floor), builder_.CreateSub(divisor, distance)));
    return wantsRemainder ? builder_.CreateSub(dividend, floor) : quotient;
  }

  Value* guessFor(Instruction& instruction) {
    const bool inAddress = inAddress_.contains(&instruction);
    if (auto* guard = dyn_cast<ICmpInst>(&instruction)) {
      const Loop* loop = order_.loops().getLoopFor(guard->getParent());
      if (const auto count = loop ? countOf(*loop) : std::nullopt; count && count->test == guard)
        return guessCount(*loop, *count);
      const auto choosesAlike = [&](User* user) {
        return !isa<SelectInst>(user) || user->getType()->isIntegerTy(1) ||
               shapes_.alongLanes(user->getOperand(1)).stride ==
                   shapes_.alongLanes(user->getOperand(2)).stride;
      };
      const bool matters = inCondition_.contains(guard) ||
                           (inAddress && shapes_.variesByLane(guard) && all_of(guard->users(), choosesAlike));
      return matters ? guessGuard(*guard) : nullptr;
    }
    if (shapes_.alongLanes(&instruction).isAffine()) return nullptr;
    if (instruction.isIntDivRem()) {
      const unsigned opcode = instruction.getOpcode();
      return guessDivision(instruction, instruction.getOperand(1),
                           opcode == Instruction::URem || opcode == Instruction::SRem);
    }
    if (!inAddress) return nullptr;

    Type* type = instruction.getType();
    const unsigned width = type->getIntegerBitWidth();
    const APInt* constant = nullptr;
    Value* value = nullptr;
    if (match(&instruction, m_Shr(m_Value(), m_APInt(constant))) && constant->ult(width - 1)) {
      return guessDivision(
          instruction, ConstantInt::get(type, APInt::getOneBitSet(width, constant->getZExtValue())), false);
    }
    if (match(&instruction, m_And(m_Value(value), m_APInt(constant))) && constant->isShiftedMask()) {
      return guessMask(instruction, value, *constant);
    }
    if (auto* bound = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      const unsigned kept = shapes_.variesByLane(bound->getLHS()) ? 0 : 1;
      if (shapes_.variesByLane(bound->getOperand(1 - kept))) return nullptr;
      return guessClamp(*bound, bound->getOperand(kept),
                        CmpInst::getNonStrictPredicate(bound->getPredicate()), bound->getOperand(kept),
                        bound->getOperand(1 - kept));
    }
    if (match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Value(value), m_Value()))) {
      return guessClamp(instruction, value, CmpInst::ICMP_SGE, value, Constant::getNullValue(type));
    }
    auto* select = dyn_cast<SelectInst>(&instruction);
    return select ? guessSelection(*select) : nullptr;
  }

  /// A run of ones keeps a remainder if the lanes differ only within it, and a quotient if only below it.
  Value* guessMask(Instruction& masking, Value* value, const APInt& mask) {
    const unsigned width = mask.getBitWidth();
    const bool keepsLanes =
        static_cast<unsigned>(llvm::countr_zero(static_cast<uint64_t>(shapes_.alongLanes(value).stride))) >=
        mask.countr_zero();
    const unsigned boundary = keepsLanes ? mask.getActiveBits() : mask.countr_zero();
    if (boundary + 1 >= width) return nullptr;
    Value* divisor = ConstantInt::get(masking.getType(), APInt::getOneBitSet(width, boundary));
    if (!guessDivision(masking, divisor, false)) return nullptr;
    Value* low = first(value, tile_.laneAxis);
    return keepsLanes ? builder_.CreateSub(value, builder_.CreateAnd(low, ~mask))
                      : builder_.CreateAnd(low, mask);
  }

  Function& region_;
  const Tile& tile_;
  const Geometry& geometry_;
  const BlockOrder order_;
  const TileShapes shapes_;
  IRBuilder<> builder_;
  Instruction* firstEffect_ = nullptr;
  DenseSet<Instruction*> inAddress_;
  DenseSet<Instruction*> inCondition_;
};

}  // namespace

bool testsPrecedeEffects(Function& region) {
  const BlockOrder order(region);
  bool hadEffect = false;
  for (BasicBlock* block : order.blocks()) {
    for (const Instruction& instruction : *block) {
      if (hadEffect && isPrimitive(&instruction, Primitive::Expect)) return false;
      hadEffect |= hasLastingEffect(instruction);
    }
  }
  return true;
}

unsigned speculate(Function& region, const Tile& tile, const Geometry& geometry) {
  unsigned guesses = 0;
  for (unsigned round = 0; round < maxRounds; ++round) {
    const unsigned made = Round(region, tile, geometry).run();
    if (made == 0) break;
    guesses += made;
  }
  if (any_of(instructions(region), reportsFault)) guesses += Round(region, tile, geometry).expectNoFaults();
  return guesses;
}

}  // namespace poclstatic::cpu
