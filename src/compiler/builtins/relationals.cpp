// Comparisons and classifications, and the functions that pick bits or elements: select and shuffle.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/builtins/expansion.hpp"

namespace poclstatic::builtins {
namespace {

using llvm::CmpInst;
using llvm::Value;
using Test = Value* (*)(Site&, Value*);

/// True is 1 in a scalar and all ones in a vector.
Value* truthValue(Site& site, Value* condition) {
  llvm::Type* type = site.argument(0)->getType();
  if (!type->isVectorTy()) return site.CreateZExt(condition, site.getInt32Ty());
  return site.CreateSExt(condition, llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(type)));
}

Expansion comparison(std::string_view name) {
  const auto predicate = llvm::StringSwitch<std::optional<CmpInst::Predicate>>(name)
                             .Case("isequal", CmpInst::FCMP_OEQ)
                             .Case("isnotequal", CmpInst::FCMP_UNE)
                             .Case("isgreater", CmpInst::FCMP_OGT)
                             .Case("isgreaterequal", CmpInst::FCMP_OGE)
                             .Case("isless", CmpInst::FCMP_OLT)
                             .Case("islessequal", CmpInst::FCMP_OLE)
                             .Case("islessgreater", CmpInst::FCMP_ONE)
                             .Case("isordered", CmpInst::FCMP_ORD)
                             .Case("isunordered", CmpInst::FCMP_UNO)
                             .Default(std::nullopt);
  if (!predicate) return {};
  return [predicate = *predicate](Site& site) {
    return truthValue(site, site.CreateFCmp(predicate, site.argument(0), site.argument(1)));
  };
}

Value* infinityLike(Value* value) { return llvm::ConstantFP::getInfinity(value->getType()); }

Value* isNan(Site& site, Value* x) { return site.CreateFCmpUNO(x, x); }
Value* isInfinite(Site& site, Value* x) { return site.CreateFCmpOEQ(site.magnitude(x), infinityLike(x)); }
Value* isFinite(Site& site, Value* x) { return site.CreateFCmpOLT(site.magnitude(x), infinityLike(x)); }
Value* hasSign(Site& site, Value* x) { return site.CreateIsNeg(site.bitsOf(x)); }

Value* isNormal(Site& site, Value* x) {
  const auto smallest =
      llvm::APFloat::getSmallestNormalized(x->getType()->getScalarType()->getFltSemantics());
  Value* finite = isFinite(site, x);
  return site.CreateAnd(finite,
                        site.CreateFCmpOGE(site.magnitude(x), llvm::ConstantFP::get(x->getType(), smallest)));
}

Expansion classification(std::string_view name) {
  const Test test = llvm::StringSwitch<Test>(name)
                        .Case("isnan", isNan)
                        .Case("isinf", isInfinite)
                        .Case("isfinite", isFinite)
                        .Case("isnormal", isNormal)
                        .Case("signbit", hasSign)
                        .Default(nullptr);
  if (!test) return {};
  return [test](Site& site) { return truthValue(site, test(site, site.argument(0))); };
}

Expansion combinedSigns(unsigned width, llvm::Instruction::BinaryOps operation) {
  return [=](Site& site) {
    Value* value = site.argument(0);
    Value* combined = width == 1 ? value : site.CreateExtractElement(value, uint64_t{0});
    for (unsigned i = 1; i < width; ++i) {
      combined = site.CreateBinOp(operation, combined, site.CreateExtractElement(value, i));
    }
    return site.CreateZExt(site.CreateIsNeg(combined), site.getInt32Ty());
  };
}

Value* select(Site& site) {
  Value* choice = site.argument(2);
  choice = choice->getType()->isVectorTy() ? site.CreateIsNeg(choice) : site.CreateIsNotNull(choice);
  return site.CreateSelect(choice, site.argument(1), site.argument(0));
}

Value* bitselect(Site& site) {
  Value* clear = site.bitsOf(site.argument(0));
  Value* set = site.bitsOf(site.argument(1));
  Value* mask = site.bitsOf(site.argument(2));
  clear = site.CreateAnd(clear, site.CreateNot(mask));
  return site.CreateBitCast(site.CreateOr(clear, site.CreateAnd(set, mask)), site.argument(0)->getType());
}

/// For shuffle and shuffle2. A constant mask later folds into one instruction.
Expansion shuffle(const std::vector<Parameter>& parameters, unsigned sources) {
  const Parameter& source = parameters.front();
  const Parameter& mask = parameters.back();
  if (parameters.size() != sources + 1 || parameters[sources - 1] != source || !mask.isInteger() ||
      source.width == 1 || mask.width == 1) {
    return {};
  }
  return [sources, choices = sources * source.width, width = mask.width](Site& site) {
    Value* all = site.argument(0);
    if (sources == 2)
      all = site.CreateShuffleVector(all, site.argument(1), llvm::createSequentialMask(0, choices, 0));
    Value* indices = site.argument(sources);
    indices = site.CreateURem(indices, llvm::ConstantInt::get(indices->getType(), choices));
    Value* result =
        llvm::PoisonValue::get(llvm::FixedVectorType::get(all->getType()->getScalarType(), width));
    for (unsigned i = 0; i < width; ++i) {
      Value* element = site.CreateExtractElement(all, site.CreateExtractElement(indices, i));
      result = site.CreateInsertElement(result, element, i);
    }
    return result;
  };
}

}  // namespace

Expansion findRelational(const Signature& signature) {
  const auto& [name, parameters] = signature;
  if (parameters.empty() || !parameters[0].isNumber()) return {};
  if (name == "shuffle") return shuffle(parameters, 1);
  if (name == "shuffle2") return shuffle(parameters, 2);

  const Parameter& first = parameters[0];
  if (parameters.size() == 1) {
    if (first.isFloat()) return classification(name);
    if (name == "any") return combinedSigns(first.width, llvm::Instruction::Or);
    if (name == "all") return combinedSigns(first.width, llvm::Instruction::And);
    return {};
  }
  if (parameters[1] != first || parameters.size() > 3) return {};
  if (parameters.size() == 2) return first.isFloat() ? comparison(name) : Expansion{};
  if (name == "bitselect" && parameters[2] == first) return bitselect;
  if (name == "select" && parameters[2].isInteger() && parameters[2].width == first.width) return select;
  return {};
}

}  // namespace poclstatic::builtins
