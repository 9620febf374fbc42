#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

void discard(GlobalValue* value) {
  value->replaceAllUsesWith(PoisonValue::get(value->getType()));
  value->eraseFromParent();
}

class Flattener final : ValueMapTypeRemapper, ValueMaterializer {
 public:
  explicit Flattener(llvm::Module& module) : module_(module) {}

  void run() {
    const auto variables = map_to_vector(module_.globals(), [](GlobalVariable& old) { return &old; });
    const auto functions = map_to_vector(module_, [](Function& old) { return &old; });
    const auto newVariables = map_to_vector(variables, [&](GlobalVariable* old) { return replace(*old); });
    const auto newFunctions = map_to_vector(functions, [&](Function* old) { return replace(*old); });
    for (const auto [old, fresh] : zip(variables, newVariables)) {
      fresh->setInitializer(old->getAddressSpace() == localSpace ? UndefValue::get(fresh->getValueType())
                                                                 : map(old->getInitializer()));
    }
    for (Function* function : newFunctions) remapBody(*function);
    values_.clear();
    for (GlobalVariable* old : variables) old->dropAllReferences();
    for_each(variables, discard);
    for_each(functions, discard);
    for (Function* function : newFunctions) {
      if (const auto renamed = Intrinsic::remangleIntrinsicFunction(function)) {
        function->replaceAllUsesWith(*renamed);
        function->eraseFromParent();
      }
    }
  }

 private:
  Type* remapType(Type* type) override {
    if (type->isPtrOrPtrVectorTy()) return type->getWithNewType(PointerType::get(type->getContext(), 0));
    if (type->getNumContainedTypes() == 0) return type;
    if (Type* known = types_.lookup(type)) return known;
    const auto parts = map_to_vector(type->subtypes(), [&](Type* part) { return remapType(part); });
    return types_[type] = equal(parts, type->subtypes()) ? type : rebuild(*type, parts);
  }

  static Type* rebuild(Type& type, ArrayRef<Type*> parts) {
    if (type.isArrayTy()) return ArrayType::get(parts[0], type.getArrayNumElements());
    if (type.isFunctionTy()) return FunctionType::get(parts[0], parts.drop_front(), type.isFunctionVarArg());
    return StructType::get(type.getContext(), parts, cast<StructType>(type).isPacked());
  }

  Value* materialize(Value* value) override {
    const auto* cast = dyn_cast<ConstantExpr>(value);
    return cast && cast->getOpcode() == Instruction::AddrSpaceCast ? map(cast->getOperand(0)) : nullptr;
  }

  Constant* map(const Constant* constant) { return MapValue(constant, values_, RF_None, this, this); }

  /// Constants go to global memory, since the constant bank is small and slow for divergent addresses.
  GlobalVariable* replace(GlobalVariable& old) {
    const unsigned space = old.getAddressSpace() == localSpace ? localSpace : globalSpace;
    auto* fresh = new GlobalVariable(module_, remapType(old.getValueType()),
                                     space == globalSpace && old.isConstant(), GlobalValue::InternalLinkage,
                                     nullptr, "variable", nullptr, GlobalValue::NotThreadLocal, space);
    fresh->setAlignment(old.getPointerAlignment(module_.getDataLayout()));
    values_[&old] = ConstantExpr::getAddrSpaceCast(fresh, remapType(old.getType()));
    return fresh;
  }

  Function* replace(Function& old) {
    Function* fresh =
        Function::Create(cast<FunctionType>(remapType(old.getFunctionType())), old.getLinkage(), "", module_);
    fresh->takeName(&old);
    fresh->updateAfterNameChange();
    fresh->setAttributes(old.getAttributes());
    fresh->splice(fresh->end(), &old);
    for (const auto [from, to] : zip(old.args(), fresh->args())) {
      values_[&from] = &to;
      if (from.hasByValAttr())
        to.addAttr(Attribute::getWithByValType(to.getContext(), remapType(from.getParamByValType())));
      if (from.hasStructRetAttr()) to.removeAttr(Attribute::StructRet);
    }
    values_[&old] = fresh;
    return fresh;
  }

  void remapBody(Function& function) {
    for (Instruction& instruction : instructions(function))
      RemapInstruction(&instruction, values_, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, this,
                       this);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(instruction)) continue;
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  }

  llvm::Module& module_;
  ValueToValueMapTy values_;
  DenseMap<Type*, Type*> types_;
};

}  // namespace

void flattenAddressSpaces(llvm::Module& module) { Flattener(module).run(); }

}  // namespace poclstatic::cuda
