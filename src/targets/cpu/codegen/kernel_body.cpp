#include "targets/cpu/codegen/kernel_body.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/inliner.hpp"
#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Makes one instruction mean the same in every variant, and drops hints that no variant may trust.
void normalise(Instruction& instruction, bool fusesMultiplyAdd) {
  // Type-based aliasing would break kernels that pun types, and `restrict` would see through barriers.
  instruction.dropUnknownNonDebugMetadata(
      {LLVMContext::MD_loop, LLVMContext::MD_invariant_load, LLVMContext::MD_range, LLVMContext::MD_prof});
  auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return;
  call->setCallingConv(CallingConv::C);
  for (unsigned index = 0; index < call->arg_size(); ++index)
    call->removeParamAttr(index, Attribute::NoAlias);
  call->removeFnAttr(Attribute::Convergent);

  IRBuilder<> builder(call);
  switch (call->getIntrinsicID()) {
    case Intrinsic::fmuladd: {
      builder.setFastMathFlags(call->getFastMathFlags());
      Value* operands[] = {call->getArgOperand(0), call->getArgOperand(1), call->getArgOperand(2)};
      // Fusing halves takes a library call for each element.
      const bool fuses = fusesMultiplyAdd && !call->getType()->getScalarType()->isHalfTy();
      call->replaceAllUsesWith(
          fuses ? builder.CreateIntrinsic(call->getType(), Intrinsic::fma, operands)
                : builder.CreateFAdd(builder.CreateFMul(operands[0], operands[1]), operands[2]));
      [[fallthrough]];
    }
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::prefetch:
    case Intrinsic::trap:
    case Intrinsic::debugtrap: call->eraseFromParent(); break;
    default: break;
  }
}

void normalise(Function& function, bool fusesMultiplyAdd) {
  function.setCallingConv(CallingConv::C);
  if (function.isDeclaration()) return;
  function.setLinkage(Function::InternalLinkage);
  function.setDoesNotThrow();
  function.setNotConvergent();
  function.removeFnAttr(Attribute::OptimizeNone);
  for (const char* name : {"frame-pointer", "min-legal-vector-width", "target-cpu", "target-features"})
    function.removeFnAttr(name);
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    normalise(instruction, fusesMultiplyAdd);
}

uint64_t placeLocalVariables(llvm::Module& module) {
  uint64_t size = 0;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != localSpace) continue;
    const uint64_t alignment =
        std::max<uint64_t>(variable.getAlign().valueOrOne().value(), arenaAlignment / 2);
    // The arena is only so aligned; a stricter alignment is reached by rounding up.
    const uint64_t slack = alignment > arenaAlignment ? alignment : 0;
    const uint64_t offset = alignTo(size, std::min(alignment, arenaAlignment));
    size = offset + slack + module.getDataLayout().getTypeAllocSize(variable.getValueType());
    convertUsersOfConstantsToInstructions({&variable});
    variable.removeDeadConstantUsers();
    DenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(variable.uses())) {
      Function* function = cast<Instruction>(use.getUser())->getFunction();
      Value*& address = addresses[function];
      if (!address) {
        IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        address = callPrimitive(builder, Primitive::LocalVariable, offset, variable.getType());
        if (slack != 0) address = alignedUp(builder, address, alignment);
      }
      use.set(address);
    }
    variable.eraseFromParent();
  }
  return alignTo(size, arenaAlignment);
}

Function* wrap(Function& kernel) {
  IRBuilder<> builder(kernel.getContext());
  Function* body = Function::Create(FunctionType::get(builder.getVoidTy(), false), Function::InternalLinkage,
                                    "work_item", kernel.getParent());
  body->setDoesNotThrow();
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", body));
  SmallVector<Value*> arguments;
  for (const Argument& parameter : kernel.args()) {
    // For a struct this is its address in the argument block; inlining makes the work-item's copy.
    arguments.push_back(
        callPrimitive(builder, Primitive::Argument, parameter.getArgNo(), parameter.getType()));
  }
  builder.CreateCall(&kernel, arguments)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
  kernel.removeFnAttr(Attribute::NoInline);
  return body;
}

}  // namespace

KernelBody makeKernelBody(llvm::Module& module, const KernelInfo& kernel, bool fusesMultiplyAdd) {
  markPrimitives(module);
  for (Function& function : module) normalise(function, fusesMultiplyAdd);
  const uint64_t localVariableBytes = placeLocalVariables(module);
  Function* body = wrap(*module.getFunction(kernel.name));
  inlineCalls(
      *body, [](const Function& callee) { return usesPrimitive(callee, [](Primitive) { return true; }); },
      tidyFunction);
  tidyFunction(*body);
  keepOnly(module, References().from({body}));
  return {body, localVariableBytes};
}

}  // namespace poclstatic::cpu
