#include <llvm/ADT/SmallVectorExtras.h>

#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

constexpr std::array driverFunctions{
    "acos",  "acosh", "acospi", "asin",  "asinh", "asinpi", "atan",  "atan2", "atan2pi",   "atanh", "atanpi",
    "cbrt",  "cos",   "cosh",   "cospi", "erf",   "erfc",   "exp",   "exp10", "exp2",      "expm1", "fmod",
    "hypot", "log",   "log10",  "log1p", "log2",  "pow",    "pown",  "powr",  "remainder", "rootn", "rsqrt",
    "sin",   "sinh",  "sinpi",  "sqrt",  "tan",   "tanh",   "tanpi", "tgamma"};

/// The library's own code for vectors would give other bits than the driver's for scalars.
void callScalarForm(Function& function, const builtins::Signature& signature) {
  std::string symbol = "_Z" + std::to_string(signature.name.size()) + std::string(signature.name);
  for (const builtins::Parameter& parameter : signature.parameters)
    symbol += mangled(parameter.kind, parameter.bits);
  Type* type = function.getReturnType();
  const auto types = map_to_vector(function.getFunctionType()->params(), std::mem_fn(&Type::getScalarType));
  const FunctionCallee scalar = function.getParent()->getOrInsertFunction(
      symbol, FunctionType::get(type->getScalarType(), types, false));
  function.dropAllReferences();
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  const SmallVector<Value*, 2> operands(make_pointer_range(function.args()));
  builder.CreateRet(gpu::mapElements(builder, type, operands, [&](ArrayRef<Value*> elements) {
    return builder.CreateCall(scalar, elements);
  }));
}

}  // namespace

void useDriverMath(llvm::Module& module) {
  for (Function& function : module) {
    const auto signature = gpu::builtinSignature(function);
    if (!signature || !function.getReturnType()->isFPOrFPVectorTy()) continue;
    if (!is_contained(driverFunctions, signature->name) && !signature->name.starts_with("native_")) continue;
    if (function.getReturnType()->isVectorTy()) {
      callScalarForm(function, *signature);
    } else {
      function.deleteBody();
      function.setDoesNotAccessMemory();
    }
  }
}

}  // namespace poclstatic::level_zero
