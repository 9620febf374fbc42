#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include <numbers>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// The operands of a float function, and the operations to make it from.
class Operands {
 public:
  Operands(IRBuilderBase& builder, ArrayRef<Value*> values)
      : x(values.front()), y(values.back()), builder_(builder) {}

  template <class... Values>
  Value* call(Intrinsic::ID id, Values*... values) const {
    return builder_.CreateIntrinsic(x->getType(), id, {values...});
  }
  Value* constant(double value) const { return ConstantFP::get(x->getType(), static_cast<float>(value)); }
  Value* times(Value* value, double factor) const { return builder_.CreateFMul(value, constant(factor)); }
  Value* quickExp2(Value* value) const { return call(Intrinsic::nvvm_ex2_approx_ftz, value); }
  Value* quickLog2() const { return call(Intrinsic::nvvm_lg2_approx_ftz_f, x); }
  Value* quickPower() const { return quickExp2(builder_.CreateFMul(y, quickLog2())); }

  /// 2^t, where t is x log2(e) rounded, corrected by the first-order term of what the rounding lost.
  Value* exponential() const {
    constexpr double log2e = std::numbers::log2e;
    Value* bounded = call(Intrinsic::minimum, call(Intrinsic::maximum, x, constant(-110)), constant(90));
    Value* t = times(bounded, log2e);
    Value* lost = call(Intrinsic::fma, bounded, constant(log2e), builder_.CreateFNeg(t));
    lost = call(Intrinsic::fma, bounded, constant(log2e - static_cast<float>(log2e)), lost);
    Value* power = call(Intrinsic::nvvm_ex2_approx, t);
    // An infinite power must not meet a correction that is zero or negative.
    return call(Intrinsic::fma, call(Intrinsic::minnum, power, constant(0x1.fffffep127)),
                times(lost, std::numbers::ln2), power);
  }

  Value* x;
  Value* y;

 private:
  IRBuilderBase& builder_;
};

using Recipe = Value* (*)(const Operands&);

template <Intrinsic::ID id>
Value* unary(const Operands& in) {
  return in.call(id, in.x);
}

template <Intrinsic::ID id>
Value* binary(const Operands& in) {
  return in.call(id, in.x, in.y);
}

Recipe recipeFor(StringRef name) {
  using namespace std::numbers;
  return StringSwitch<Recipe>(name)
      .Case("exp", [](const Operands& in) { return in.exponential(); })
      .Case("exp2", unary<Intrinsic::nvvm_ex2_approx>)
      .Case("rsqrt", unary<Intrinsic::nvvm_rsqrt_approx_f>)

      .Case("native_sqrt", unary<Intrinsic::nvvm_sqrt_approx_ftz_f>)
      .Case("native_rsqrt", unary<Intrinsic::nvvm_rsqrt_approx_ftz_f>)
      .Case("native_recip", unary<Intrinsic::nvvm_rcp_approx_ftz_f>)
      .Case("native_divide", binary<Intrinsic::nvvm_div_approx_ftz_f>)
      .Case("native_sin", unary<Intrinsic::nvvm_sin_approx_ftz_f>)
      .Case("native_cos", unary<Intrinsic::nvvm_cos_approx_ftz_f>)
      .Case("native_exp2", [](const Operands& in) { return in.quickExp2(in.x); })
      .Case("native_exp", [](const Operands& in) { return in.quickExp2(in.times(in.x, log2e)); })
      .Case("native_exp10", [](const Operands& in) { return in.quickExp2(in.times(in.x, ln10 * log2e)); })
      .Case("native_log2", [](const Operands& in) { return in.quickLog2(); })
      .Case("native_log", [](const Operands& in) { return in.times(in.quickLog2(), ln2); })
      .Case("native_log10", [](const Operands& in) { return in.times(in.quickLog2(), ln2 * log10e); })
      .Case("native_powr", [](const Operands& in) { return in.quickPower(); })
      .Default(nullptr);
}

std::string_view builtinName(const Function& function) {
  const auto signature = gpu::builtinSignature(function);
  return signature ? signature->name : "";
}

bool mayBeApproximate(const Instruction& operation) {
  constexpr float hardwareUlps = 2;
  return operation.getType()->getScalarType()->isFloatTy() &&
         cast<FPMathOperator>(operation).getFPAccuracy() >= hardwareUlps;
}

Value* applyToElements(IRBuilderBase& builder, Type* type, ArrayRef<Value*> operands, Recipe recipe) {
  return gpu::mapElements(builder, type, operands,
                          [&](ArrayRef<Value*> elements) { return recipe(Operands(builder, elements)); });
}

}  // namespace

void useHardwareMath(Function& function) {
  const Recipe recipe = recipeFor(builtinName(function));
  if (!recipe || !function.getReturnType()->getScalarType()->isFloatTy()) return;
  function.dropAllReferences();
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  const SmallVector<Value*, 2> operands(make_pointer_range(function.args()));
  builder.CreateRet(applyToElements(builder, function.getReturnType(), operands, recipe));
}

void useHardwareRoots(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !mayBeApproximate(*call) || builtinName(*call->getCalledFunction()) != "sqrt") continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(applyToElements(builder, call->getType(), call->getArgOperand(0),
                                             unary<Intrinsic::nvvm_sqrt_approx_f>));
    call->eraseFromParent();
  }
}

void useHardwareDivision(Function& function) {
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (division.getOpcode() != Instruction::FDiv || !mayBeApproximate(division)) continue;
    // With this flag, the back end makes a reciprocal one instruction.
    division.setHasApproxFunc(true);
    if (PatternMatch::match(division.getOperand(0), PatternMatch::m_FPOne())) continue;
    IRBuilder<> builder(&division);
    division.replaceAllUsesWith(applyToElements(builder, division.getType(),
                                                {division.getOperand(0), division.getOperand(1)},
                                                binary<Intrinsic::nvvm_div_full>));
    division.eraseFromParent();
  }
}

void useHardwareDistances(Function& function) {
  using namespace PatternMatch;
  for (Instruction& distance : make_early_inc_range(instructions(function))) {
    Value* x = nullptr;
    Value* y = nullptr;
    if (!distance.getType()->isIntegerTy(32) ||
        !match(&distance, m_Intrinsic<Intrinsic::abs>(m_OneUse(m_NSWSub(m_Value(x), m_Value(y))))))
      continue;
    IRBuilder<> builder(&distance);
    distance.replaceAllUsesWith(builder.CreateIntrinsic(Intrinsic::nvvm_sad_i, {x, y, builder.getInt32(0)}));
    distance.eraseFromParent();
  }
  for (Instruction& sum : make_early_inc_range(instructions(function))) {
    Value* x = nullptr;
    Value* y = nullptr;
    Value* rest = nullptr;
    if (!match(&sum, m_c_Add(m_OneUse(m_Intrinsic<Intrinsic::nvvm_sad_i>(m_Value(x), m_Value(y), m_Zero())),
                             m_Value(rest))))
      continue;
    sum.replaceAllUsesWith(IRBuilder<>(&sum).CreateIntrinsic(Intrinsic::nvvm_sad_i, {x, y, rest}));
    sum.eraseFromParent();
  }
}

}  // namespace poclstatic::cuda
