#include <llvm/ADT/MapVector.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes.hpp"

namespace poclstatic {
namespace {

bool isSafeDivisor(const llvm::Value* divisor, bool isSigned) {
  using namespace llvm::PatternMatch;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(divisor);
  return constant && !constant->containsUndefOrPoisonElement() &&
         match(constant, m_CheckedInt([&](const llvm::APInt& value) {
                 return !value.isZero() && !(isSigned && value.isAllOnes());
               }));
}

// The test looks at the divisor alone, so that it is as uniform and as loop-invariant as that is.
void guard(llvm::Instruction& division) {
  const unsigned opcode = division.getOpcode();
  const bool isSigned = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
  if (isSafeDivisor(division.getOperand(1), isSigned)) return;

  llvm::IRBuilder<> builder(&division);
  llvm::Value* divisor = builder.CreateFreeze(division.getOperand(1));
  llvm::Value* one = llvm::ConstantInt::get(division.getType(), 1);
  llvm::Value* traps =
      isSigned ? builder.CreateICmpULE(builder.CreateAdd(divisor, one), one) : builder.CreateIsNull(divisor);
  division.setOperand(1, builder.CreateSelect(traps, one, divisor));
  if (opcode == llvm::Instruction::SDiv) {
    llvm::Value* dividend = division.getOperand(0);
    division.setOperand(0, builder.CreateSelect(traps, builder.CreateNeg(dividend), dividend));
  }
}

// The builder folds a division of constants by zero to poison.
void replaceFoldedDivisions(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst, llvm::PHINode>(instruction)) return;
  for (llvm::Use& operand : instruction.operands()) {
    if (llvm::isa<llvm::PoisonValue>(operand) && operand->getType()->isIntOrIntVectorTy())
      operand = llvm::Constant::getNullValue(operand->getType());
  }
}

template <typename Callable>
void dropPromises(Callable& callable) {
  llvm::AttributeMask promises;
  promises.addAttribute(llvm::Attribute::NoUndef).addAttribute(llvm::Attribute::NoFPClass);
  const llvm::AttributeList attributes = callable.getAttributes();
  if (!attributes.hasAttrSomewhere(llvm::Attribute::NoUndef) &&
      !attributes.hasAttrSomewhere(llvm::Attribute::NoFPClass))
    return;
  callable.removeRetAttrs(promises);
  for (unsigned i = 0; i < callable.arg_size(); ++i) callable.removeParamAttrs(i, promises);
}

}  // namespace

void initialiseVariables(llvm::Function& function) {
  // A needless store would also make a block's own variable slow to promote: in time for the whole block.
  llvm::MapVector<llvm::AllocaInst*, const llvm::BasicBlock*> storedFirstIn;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    const llvm::BasicBlock* block = instruction.getParent();
    for (llvm::Value* operand : instruction.operands()) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(operand);
      if (!variable || !variable->isStaticAlloca() || !variable->getAllocatedType()->isSingleValueType())
        continue;
      const bool writes = store && store->getPointerOperand() == variable;
      auto& home = storedFirstIn.try_emplace(variable, writes ? block : nullptr).first->second;
      if (home && home != block && !home->isEntryBlock()) home = nullptr;
    }
  }
  const auto body = function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (const auto& [variable, home] : storedFirstIn) {
    if (home) continue;
    llvm::IRBuilder<> builder(variable->comesBefore(&*body) ? &*body : variable->getNextNode());
    builder.CreateAlignedStore(llvm::Constant::getNullValue(variable->getAllocatedType()), variable,
                               variable->getAlign());
  }
}

void guardDivisions(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    replaceFoldedDivisions(instruction);
    if (instruction.isIntDivRem()) guard(instruction);
  }
}

void dropValuePromises(llvm::Function& function) {
  if (!function.isIntrinsic()) dropPromises(function);
  function.removeFnAttr("no-infs-fp-math");
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) dropPromises(*call);
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.setHasNoInfs(false);
  }
}

}  // namespace poclstatic
