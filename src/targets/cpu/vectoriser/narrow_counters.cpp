#include "targets/cpu/vectoriser/narrow_counters.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

template <class Extension>
bool widensWord(const Value* value) {
  return isa<Extension>(value) && cast<Extension>(value)->getSrcTy()->isIntegerTy(32);
}

}  // namespace

void narrowCounters(Function& function) {
  const auto takesLowHalf = [](const User* user) {
    return match(user, m_Shl(m_Value(), m_SpecificInt(32))) ||
           match(user, m_And(m_Value(), m_SpecificInt(UINT32_MAX))) ||
           (isa<TruncInst>(user) && user->getType()->getScalarSizeInBits() <= 32);
  };
  for (BasicBlock& block : function) {
    for (PHINode* wide : to_vector(make_pointer_range(block.phis()))) {
      if (!wide->getType()->isIntegerTy(64)) continue;
      const bool isUnsigned = all_of(wide->incoming_values(), widensWord<ZExtInst>);
      if (!isUnsigned && !all_of(wide->users(), takesLowHalf) &&
          !all_of(wide->incoming_values(), widensWord<SExtInst>))
        continue;
      IRBuilder<> builder(wide);
      PHINode* narrow = builder.CreatePHI(builder.getInt32Ty(), wide->getNumIncomingValues());
      for (const auto& [value, before] : zip(wide->incoming_values(), wide->blocks())) {
        builder.SetInsertPoint(before->getTerminator());
        const int known = narrow->getBasicBlockIndex(before);
        narrow->addIncoming(
            known < 0 ? builder.CreateTrunc(value, narrow->getType()) : narrow->getIncomingValue(known),
            before);
      }
      builder.SetInsertPoint(block.getFirstNonPHIIt());
      wide->replaceAllUsesWith(builder.CreateIntCast(narrow, wide->getType(), !isUnsigned));
      wide->eraseFromParent();
    }
  }
}

}  // namespace poclstatic::cpu
