#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "compiler/passes.hpp"
#include "runtime/printf.hpp"

namespace poclstatic {
namespace {

using Kind = PrintfCall::Value::Kind;

constexpr llvm::Align word = llvm::Align::Constant<8>();

/// The length of the string at a generic address, which may be null.
llvm::Function* defineStringLength(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  llvm::IRBuilder<> builder(context);
  auto* type = llvm::FunctionType::get(builder.getInt64Ty(), builder.getPtrTy(genericSpace), false);
  auto* function = llvm::Function::Create(type, llvm::Function::InternalLinkage, "string.length", module);
  auto* entry = llvm::BasicBlock::Create(context, "", function);
  auto* loop = llvm::BasicBlock::Create(context, "", function);
  auto* exit = llvm::BasicBlock::Create(context, "", function);
  llvm::Value* text = function->getArg(0);

  builder.SetInsertPoint(entry);
  builder.CreateCondBr(builder.CreateIsNull(text), exit, loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* index = builder.CreatePHI(builder.getInt64Ty(), 2);
  index->addIncoming(builder.getInt64(0), entry);
  index->addIncoming(builder.CreateAdd(index, builder.getInt64(1)), loop);
  llvm::Value* character = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(text, index));
  builder.CreateCondBr(builder.CreateIsNull(character), exit, loop);
  builder.SetInsertPoint(exit);
  llvm::PHINode* length = builder.CreatePHI(builder.getInt64Ty(), 2);
  length->addIncoming(builder.getInt64(0), entry);
  length->addIncoming(index, loop);
  builder.CreateRet(length);
  return function;
}

class CallLowering {
 public:
  CallLowering(llvm::CallInst& call, llvm::Function& stringLength)
      : call_(call), stringLength_(stringLength), builder_(&call), size_(builder_.getInt64(0)) {}

  PrintfCall lower(uint64_t index) {
    addField(builder_.getInt64(index));
    llvm::StringRef format;
    const bool isFormatKnown =
        call_.arg_size() > 0 && llvm::getConstantStringInfo(call_.getArgOperand(0), format);
    const std::string conversions = "s" + printfConversions(format);
    PrintfCall description;
    for (const llvm::Use& argument : call_.args()) {
      llvm::Type* type = argument->getType();
      const unsigned position = argument.getOperandNo();
      const bool isText =
          type->isPointerTy() &&
          (position < conversions.size() ? conversions[position] == 's'
                                         : !isFormatKnown && type->getPointerAddressSpace() == constantSpace);
      description.values.push_back(isText ? addText(argument) : addNumber(argument));
    }
    writeRecord();
    return description;
  }

 private:
  struct Field {
    llvm::Value* offset;
    llvm::Value* value;
    llvm::Value* length;  // of the bytes at `value`; null where the value itself is stored
  };

  void addField(llvm::Value* value, llvm::Value* length = nullptr) {
    fields_.push_back({size_, value, length});
    llvm::Value* bytes =
        length ? length : builder_.getInt64(call_.getDataLayout().getTypeStoreSize(value->getType()));
    size_ = builder_.CreateAnd(builder_.CreateAdd(builder_.CreateAdd(size_, bytes), builder_.getInt64(7)),
                               ~uint64_t{7});
  }

  PrintfCall::Value addText(llvm::Value* address) {
    if (llvm::StringRef text; llvm::getConstantStringInfo(address, text))
      return {Kind::Literal, 0, 0, text.str()};
    llvm::Value* length = builder_.CreateCall(
        &stringLength_, builder_.CreateAddrSpaceCast(address, builder_.getPtrTy(genericSpace)));
    addField(builder_.CreatePtrToInt(address, builder_.getInt64Ty()));
    addField(length);
    addField(address, length);
    return {Kind::String, 0, 0, {}};
  }

  PrintfCall::Value addNumber(llvm::Value* value) {
    if (value->getType()->isPointerTy()) value = builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    // Kernels write `long long` and %lld where they mean 64 bits.
    if (value->getType()->isIntegerTy(128)) value = builder_.CreateTrunc(value, builder_.getInt64Ty());
    llvm::Type* type = value->getType();
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    const unsigned count = vector ? vector->getNumElements() : 1;
    const unsigned bits = type->getScalarSizeInBits();
    // No conversion prints any other type.
    if (!llvm::is_contained({8U, 16U, 32U, 64U}, bits) || count > 16) return {};
    addField(value);
    return {type->isFPOrFPVectorTy() ? Kind::Float : Kind::Integer,
            static_cast<uint8_t>(bits / 8),
            static_cast<uint8_t>(count),
            {}};
  }

  void writeRecord() {
    llvm::Value* buffer = callAddressPrimitive(builder_, "__poclstatic_printf_buffer");
    const auto at = [&](size_t offset) { return builder_.CreatePtrAdd(buffer, builder_.getInt64(offset)); };
    const auto update = [&](llvm::AtomicRMWInst::BinOp operation, size_t offset, llvm::Value* value) {
      return builder_.CreateAtomicRMW(operation, at(offset), value, word, llvm::AtomicOrdering::Monotonic);
    };
    llvm::Value* start = update(llvm::AtomicRMWInst::Add, offsetof(PrintfHeader, claimed), size_);
    llvm::Value* capacity =
        builder_.CreateAlignedLoad(builder_.getInt64Ty(), at(offsetof(PrintfHeader, capacity)), word);
    llvm::Value* isFull = builder_.CreateICmpUGT(builder_.CreateAdd(start, size_), capacity);
    if (call_.getType()->isIntegerTy())
      call_.replaceAllUsesWith(builder_.CreateSExt(isFull, call_.getType()));

    llvm::Instruction* refuse = nullptr;
    llvm::Instruction* write = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(isFull, call_.getIterator(), &refuse, &write);
    call_.eraseFromParent();
    builder_.SetInsertPoint(refuse);
    update(llvm::AtomicRMWInst::UMin, offsetof(PrintfHeader, firstRefused), start);
    builder_.SetInsertPoint(write);
    llvm::Value* record = builder_.CreatePtrAdd(at(sizeof(PrintfHeader)), start);
    for (const Field& field : fields_) {
      llvm::Value* place = builder_.CreatePtrAdd(record, field.offset);
      if (field.length) {
        builder_.CreateMemCpy(place, word, field.value, llvm::Align(1), field.length);
      } else {
        builder_.CreateAlignedStore(field.value, place, word);
      }
    }
  }

  llvm::CallInst& call_;
  llvm::Function& stringLength_;
  llvm::IRBuilder<> builder_;
  llvm::Value* size_;
  llvm::SmallVector<Field> fields_;
};

}  // namespace

std::vector<PrintfCall> lowerPrintf(llvm::Module& module) {
  llvm::Function* printf = module.getFunction("printf");
  if (!printf || !printf->isDeclaration()) return {};
  llvm::Function& stringLength = *defineStringLength(module);
  std::vector<PrintfCall> calls;
  // Uses are listed last to first, so no split moves the calls that are already done.
  while (!printf->use_empty())
    calls.push_back(
        CallLowering(*llvm::cast<llvm::CallInst>(printf->user_back()), stringLength).lower(calls.size()));
  printf->eraseFromParent();
  return calls;
}

}  // namespace poclstatic
