#include <llvm/ADT/MapVector.h>
#include <llvm/IR/ReplaceConstant.h>

#include <cstring>

#include "compiler/passes.hpp"
#include "compiler/source_marks.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

using Offsets = llvm::MapVector<llvm::GlobalVariable*, uint64_t>;

[[noreturn]] void refuse(const llvm::GlobalVariable& variable, const std::string& problem) {
  fail(CL_BUILD_PROGRAM_FAILURE, errorAt(variable, "'" + sourceName(variable) + "' " + problem));
}

/// Writes the initialiser of one variable into the block.
class InitialBytes {
 public:
  InitialBytes(const llvm::GlobalVariable& variable, const Offsets& offsets, ProgramData& data)
      : variable_(variable), layout_(variable.getDataLayout()), offsets_(offsets), data_(data) {}

  void write(llvm::Constant* value, uint64_t at) {
    llvm::Type* type = value->getType();
    if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
    if (const auto* sequence = llvm::dyn_cast<llvm::ConstantDataSequential>(value)) {
      put(sequence->getRawDataValues(), at);
    } else if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
      const llvm::StructLayout* members = layout_.getStructLayout(structure);
      for (unsigned i = 0; i < structure->getNumElements(); ++i)
        write(value->getAggregateElement(i), at + members->getElementOffset(i));
    } else if (type->isArrayTy() || type->isVectorTy()) {
      for (unsigned i = 0; llvm::Constant* element = value->getAggregateElement(i); ++i)
        write(element, at + i * layout_.getTypeAllocSize(element->getType()));
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) {
      put(integer->getValue(), at);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) {
      put(real->getValue().bitcastToAPInt(), at);
    } else {
      const Address address = evaluate(value);
      if (address.bases > 1 || (address.bases == 1 && layout_.getTypeStoreSize(type) != 8))
        refuseInitialiser();
      if (address.bases == 1) data_.relocations.push_back({at});
      put(llvm::APInt(64, address.offset).zextOrTrunc(layout_.getTypeSizeInBits(type)), at);
    }
  }

 private:
  /// `bases` times the block's address, plus `offset`.
  struct Address {
    uint64_t bases = 0;
    uint64_t offset = 0;
  };

  [[noreturn]] void refuseInitialiser() const {
    refuse(variable_, "has an initialiser that is not supported");
  }

  Address evaluate(llvm::Constant* value) const {
    if (value->isNullValue()) return {};
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value))
      return {0, integer->getLimitedValue()};
    if (auto* target = llvm::dyn_cast<llvm::GlobalVariable>(value); target && offsets_.contains(target))
      return {1, offsets_.lookup(target)};
    auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value);
    if (!expression) refuseInitialiser();

    const Address left = evaluate(expression->getOperand(0));
    if (expression->isCast()) return left;
    if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(expression)) {
      llvm::APInt offset(64, 0);
      if (!element->accumulateConstantOffset(layout_, offset)) refuseInitialiser();
      return {left.bases, left.offset + offset.getZExtValue()};
    }
    const bool adds = expression->getOpcode() == llvm::Instruction::Add;
    if (!adds && expression->getOpcode() != llvm::Instruction::Sub) refuseInitialiser();
    const Address right = evaluate(expression->getOperand(1));
    if (adds) return {left.bases + right.bases, left.offset + right.offset};
    return {left.bases - right.bases, left.offset - right.offset};
  }

  void put(const llvm::APInt& bits, uint64_t at) {
    put({reinterpret_cast<const char*>(bits.getRawData()), llvm::divideCeil(bits.getBitWidth(), 8)}, at);
  }

  void put(llvm::StringRef bytes, uint64_t at) {
    data_.initialBytes.resize(std::max(data_.initialBytes.size(), at + bytes.size()));
    std::memcpy(data_.initialBytes.data() + at, bytes.data(), bytes.size());
  }

  const llvm::GlobalVariable& variable_;
  const llvm::DataLayout& layout_;
  const Offsets& offsets_;
  ProgramData& data_;
};

std::vector<llvm::GlobalVariable*> sharedVariables(llvm::Module& module) {
  References references;
  std::vector<llvm::GlobalValue*> roots;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != localSpace &&
        (!variable.isConstant() || !references.of(variable).empty()))
      roots.push_back(&variable);
  }
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalValue* value : references.from(roots)) {
    if (value->getAddressSpace() != localSpace) variables.push_back(llvm::cast<llvm::GlobalVariable>(value));
  }
  // Zeros at the end are not stored.
  std::ranges::partition(variables, [](const llvm::GlobalVariable* variable) {
    return !variable->getInitializer()->isNullValue();
  });
  return variables;
}

void redirectUses(llvm::GlobalVariable& variable, uint64_t offset) {
  llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    llvm::Function* function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    llvm::Value*& address = addresses[function];
    if (!address) {
      llvm::IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      llvm::Value* block = callAddressPrimitive(builder, "__poclstatic_program_data");
      address = builder.CreateInBoundsPtrAdd(block, builder.getInt64(offset));
      markProgramVariable(
          *llvm::cast<llvm::Instruction>(address),
          {variable.getName(), variable.getDataLayout().getTypeAllocSize(variable.getValueType())});
      address = builder.CreateAddrSpaceCast(address, variable.getType());
    }
    use = address;
  }
}

}  // namespace

ProgramData lowerProgramData(llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != localSpace &&
        layout.getTypeAllocSize(variable.getValueType()) > maxGlobalVariableSize)
      refuse(variable, "is larger than " + std::to_string(maxGlobalVariableSize) + " bytes");
  }

  ProgramData data;
  Offsets offsets;
  const std::vector<llvm::GlobalVariable*> variables = sharedVariables(module);
  for (llvm::GlobalVariable* variable : variables) {
    const llvm::Align alignment = layout.getPreferredAlign(variable);
    data.alignment = std::max(data.alignment, alignment.value());
    offsets[variable] = llvm::alignTo(data.size, alignment);
    data.size = offsets[variable] + std::max<uint64_t>(layout.getTypeAllocSize(variable->getValueType()), 1);
  }
  for (const auto& [variable, offset] : offsets) {
    InitialBytes(*variable, offsets, data).write(variable->getInitializer(), offset);
    variable->setInitializer(nullptr);
  }

  llvm::convertUsersOfConstantsToInstructions(
      std::vector<llvm::Constant*>(variables.begin(), variables.end()));
  for (const auto& [variable, offset] : offsets) {
    variable->removeDeadConstantUsers();
    redirectUses(*variable, offset);
    variable->eraseFromParent();
  }
  return data;
}

}  // namespace poclstatic
