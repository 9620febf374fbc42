#include "targets/cpu/vectoriser/values.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

bool isRealCall(const Instruction& instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !primitiveOf(&instruction);
}

Value* alignedUp(IRBuilderBase& builder, Value* address, uint64_t alignment) {
  Value* padding = builder.CreateNeg(builder.CreatePtrToInt(address, builder.getInt64Ty()));
  return builder.CreatePtrAdd(address, builder.CreateAnd(padding, alignment - 1));
}

DenseSet<Instruction*> sourcesOf(SmallVector<Value*> roots, InstructionTest passes) {
  DenseSet<Instruction*> sources;
  while (!roots.empty()) {
    auto* source = dyn_cast<Instruction>(roots.pop_back_val());
    if (source && sources.insert(source).second && passes(*source))
      append_range(roots, source->operand_values());
  }
  return sources;
}

DenseSet<Instruction*> sourcesOf(SmallVector<Value*> roots) {
  return sourcesOf(std::move(roots), [](const Instruction& step) { return !step.mayReadFromMemory(); });
}

DenseSet<Instruction*> sourcesOfAddresses(Function& function) {
  SmallVector<Value*> addresses;
  for (Instruction& access : instructions(function)) {
    if (Value* address = getLoadStorePointerOperand(&access)) addresses.push_back(address);
  }
  return sourcesOf(std::move(addresses));
}

DenseSet<const Value*> dependentsOf(const Function& function, InstructionTest isRoot) {
  SetVector<const Value*> values;
  for (const Instruction& instruction : instructions(function)) {
    if (isRoot(instruction)) values.insert(&instruction);
  }
  for (size_t next = 0; next < values.size(); ++next) values.insert_range(values[next]->users());
  return {values.begin(), values.end()};
}

}  // namespace poclstatic::cpu
