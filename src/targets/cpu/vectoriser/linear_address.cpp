#include "targets/cpu/vectoriser/linear_address.hpp"

#include <llvm/IR/PatternMatch.h>

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// The value that has the same low 32 bits as this one, if it is a mere conversion.
const Value* lowWordSource(const Value* value) {
  const Value* source = nullptr;
  const bool converts = match(value, m_And(m_Value(source), m_SpecificInt(UINT32_MAX))) ||
                        match(value, m_AShr(m_Shl(m_Value(source), m_SpecificInt(32)), m_SpecificInt(32))) ||
                        match(value, m_CombineOr(m_ZExtOrSExt(m_Value(source)), m_Trunc(m_Value(source))));
  return converts && source->getType()->getScalarSizeInBits() >= 32 ? source : nullptr;
}

const Value* withoutConversions(const Value* value) {
  while (const Value* source = lowWordSource(value)) value = source;
  return value;
}

/// What a loop adds to a counter in each round, and how many bytes one of that is; null for no counter.
std::pair<const Value*, uint64_t> incrementOf(const Value* value, const Loop& loop) {
  const auto* counter = dyn_cast<PHINode>(value);
  if (!counter || counter->getParent() != loop.getHeader()) return {};
  const Value* next = withoutConversions(counter->getIncomingValueForBlock(loop.getLoopLatch()));
  const Value* operands[2] = {};
  uint64_t unit = 1;
  if (const auto* element = dyn_cast<GetElementPtrInst>(next); element && element->getNumIndices() == 1) {
    operands[0] = element->getOperand(0);
    operands[1] = element->getOperand(1);
    unit = counter->getDataLayout().getTypeAllocSize(element->getSourceElementType());
  } else if (!match(next, m_AddLike(m_Value(operands[0]), m_Value(operands[1])))) {
    return {};
  }
  if (loop.isLoopInvariant(operands[0])) std::swap(operands[0], operands[1]);
  const bool counts = withoutConversions(operands[0]) == counter && loop.isLoopInvariant(operands[1]);
  return {counts ? operands[1] : nullptr, unit};
}

}  // namespace

bool isCounter(const Value* value, const Loop& loop) { return incrementOf(value, loop).first != nullptr; }

LinearAddress::LinearAddress(const Instruction& access, const MemoryTraits& memory) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  bits_ = memory.isSmall(pointer) ? 32 : 64;
  while (const auto* element = dyn_cast<GEPOperator>(pointer)) {
    SmallMapVector<Value*, APInt, 4> variables;
    APInt fixed(64, 0);
    element->collectOffset(access.getDataLayout(), 64, variables, fixed);
    offset_ += fixed.getZExtValue();
    for (const auto& [value, scale] : variables) add(value, scale.getZExtValue(), 0);
    pointer = element->getPointerOperand();
  }
  terms_[pointer] = 1;
}

void LinearAddress::add(const Value* value, uint64_t scale, unsigned depth) {
  constexpr unsigned maxDepth = 8;
  const Value* left = nullptr;
  const Value* right = nullptr;
  const APInt* constant = nullptr;
  const unsigned bits = value->getType()->getScalarSizeInBits();
  const bool opens = depth < maxDepth && bits >= bits_ && bits <= 64;
  if (match(value, m_APInt(constant)) && bits <= 64) {
    offset_ += scale * constant->getSExtValue();
  } else if (opens && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
    add(left, scale, depth + 1);
    add(right, scale, depth + 1);
  } else if (opens && match(value, m_Sub(m_Value(left), m_Value(right)))) {
    add(left, scale, depth + 1);
    add(right, -scale, depth + 1);
  } else if (opens && match(value, m_Mul(m_Value(left), m_APInt(constant)))) {
    add(left, scale * constant->getSExtValue(), depth + 1);
  } else if (opens && match(value, m_Shl(m_Value(left), m_APInt(constant))) && constant->ult(bits)) {
    add(left, scale << constant->getZExtValue(), depth + 1);
  } else if (opens && bits_ == 32 && lowWordSource(value)) {
    add(lowWordSource(value), scale, depth + 1);
  } else {
    terms_[value] += scale;
  }
}

std::optional<int64_t> LinearAddress::distanceFrom(const LinearAddress& other) const {
  return terms_ == other.terms_ ? std::optional(SignExtend64(offset_ - other.offset_, bits_)) : std::nullopt;
}

std::optional<int64_t> LinearAddress::stepIn(const Loop& loop) const {
  uint64_t step = 0;
  for (const auto& [term, scale] : terms_) {
    if (loop.isLoopInvariant(term)) continue;
    const auto [increment, unit] = incrementOf(term, loop);
    const auto* constant = dyn_cast_or_null<ConstantInt>(increment);
    if (!constant) return std::nullopt;
    step += scale * unit * constant->getSExtValue();
  }
  return SignExtend64(step, bits_);
}

bool LinearAddress::leapsIn(const Loop& loop) const {
  constexpr int64_t page = 4096;
  if (const auto step = stepIn(loop)) return std::abs(*step) >= page;
  return all_of(make_first_range(terms_), [&](const Value* term) {
    term = withoutConversions(term);
    return loop.isLoopInvariant(term) || isCounter(term, loop);
  });
}

}  // namespace poclstatic::cpu
