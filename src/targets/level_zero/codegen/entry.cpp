#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ReplaceConstant.h>

#include <spirv/unified1/spirv.hpp>

#include "builtins/images/layout.h"
#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;
using gpu::GridParameters;

namespace {

constexpr size_t wordSize = sizeof(uint64_t);
/// Until they are bound, parameters are calls of functions with this prefix. Their operand is the offset.
constexpr StringLiteral placeholderPrefix = "parameter.";
constexpr StringLiteral descriptorsName = "descriptors.";

Value* placeholder(IRBuilderBase& builder, const Twine& name, Type* type, size_t operand) {
  CallInst* call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name.str(), type, builder.getInt64Ty()),
      builder.getInt64(operand));
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

Value* word(IRBuilderBase& builder, size_t offset) {
  return placeholder(builder, placeholderPrefix + "word", builder.getInt64Ty(), offset);
}

Value* address(IRBuilderBase& builder, size_t offset) {
  return placeholder(builder, placeholderPrefix + "address", builder.getPtrTy(globalSpace), offset);
}

/// Always skips some bytes, since the first of local memory may have the address of null.
Value* inLocalBlock(IRBuilderBase& builder, size_t offsetOfOffset) {
  Value* block = placeholder(builder, placeholderPrefix + "local", builder.getPtrTy(localSpace), 0);
  Value* past =
      builder.CreateAnd(builder.CreatePtrToInt(block, builder.getInt64Ty()), gpu::localAlignment - 1);
  Value* gap = builder.CreateSub(builder.getInt64(gpu::localAlignment), past);
  return builder.CreatePtrAdd(block, builder.CreateAdd(gap, word(builder, offsetOfOffset)));
}

Value* unpackValue(IRBuilderBase& builder, const Argument& original, size_t offset, size_t size) {
  const size_t gap = offset % wordSize;
  const size_t words = divideCeil(gap + size, wordSize);
  AllocaInst* copy = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), words));
  copy->setAlignment(std::max(Align(wordSize), original.getParamAlign().valueOrOne()));
  for (size_t index = 0; index < words; ++index)
    builder.CreateStore(word(builder, offset - gap + index * wordSize),
                        builder.CreateConstGEP1_64(builder.getInt64Ty(), copy, index));
  Value* start = builder.CreatePtrAdd(copy, builder.getInt64(gap));
  return original.hasByValAttr()
             ? start
             : builder.CreateAlignedLoad(original.getType(), start, commonAlignment(Align(wordSize), gap));
}

class Lowering {
 public:
  Lowering(IRBuilderBase& builder, Code& code) : builder_(builder), code_(code) {}

  Value* lower(StringRef name, CallInst& call) {
    if (isDigit(name.back())) return alongAxis(name.drop_back(2), name.back() - '0');
    if (name.ends_with("barrier")) {
      Value* scope = builder_.getInt32(name == "barrier" ? spv::ScopeWorkgroup : spv::ScopeSubgroup);
      const unsigned semantics = spv::MemorySemanticsAcquireReleaseMask |
                                 spv::MemorySemanticsWorkgroupMemoryMask |
                                 spv::MemorySemanticsCrossWorkgroupMemoryMask;
      return callSpirv(builder_, "ControlBarrier", call.getType(),
                       {scope, scope, builder_.getInt32(semantics)});
    }
    if (name == "work_dim")
      return builder_.CreateTrunc(word(builder_, offsetof(GridParameters, dimensions)), call.getType());
    if (name == "program_data") return address(builder_, offsetof(GridParameters, programData));
    if (name == "printf_buffer") return address(builder_, offsetof(GridParameters, printfBuffer));
    if (name == "group_scratch") {
      code_.usesScratch = true;
      return inLocalBlock(builder_, offsetof(GridParameters, scratchOffset));
    }
    if (name == "is_local" || name == "is_private") {
      const bool isLocal = name == "is_local";
      Value* storage = builder_.getInt32(isLocal ? spv::StorageClassWorkgroup : spv::StorageClassFunction);
      Value* narrowed =
          callSpirv(builder_, Twine("GenericCastToPtrExplicit_To") + (isLocal ? "Local" : "Private"),
                    builder_.getPtrTy(isLocal ? localSpace : privateSpace),
                    {pointerOperand(call, genericSpace), storage});
      return builder_.CreateZExt(builder_.CreateIsNotNull(narrowed), call.getType());
    }
    if (name != "image_format" && name != "invariant_load") refuse(name);
    return builder_.CreateLoad(call.getType(), pointerOperand(call, globalSpace));
  }

 private:
  Value* pointerOperand(CallInst& call, unsigned space) {
    return builder_.CreateIntToPtr(call.getArgOperand(0), builder_.getPtrTy(space));
  }

  Value* field(size_t offset, unsigned axis) { return word(builder_, offset + axis * wordSize); }
  /// A grid has fewer than 2^31 work-items along each axis, and not every GPU has wider arithmetic.
  Value* narrow(Value* value) { return builder_.CreateTrunc(value, builder_.getInt32Ty()); }
  Value* plus(Value* wide, Value* more) {
    return builder_.CreateAdd(wide, builder_.CreateZExt(more, wide->getType()));
  }
  Value* localSize(unsigned axis) { return narrow(field(offsetof(LaunchHeader, localSize), axis)); }

  Value* variable(const char* name, unsigned axis) {
    auto* call = cast<CallInst>(callSpirv(builder_, name, builder_.getInt64Ty(), builder_.getInt32(axis)));
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return narrow(call);
  }

  Value* localId(unsigned axis) {
    Value* id = variable("BuiltInLocalInvocationId", code_.usesSubGroups ? 0 : axis);
    if (!code_.usesSubGroups) return id;
    for (unsigned inner = 0; inner < axis; ++inner) id = builder_.CreateUDiv(id, localSize(inner));
    return builder_.CreateURem(id, localSize(axis));
  }

  Value* alongAxis(StringRef name, unsigned axis) {
    if (name == "local_id") return builder_.CreateZExt(localId(axis), builder_.getInt64Ty());
    if (name == "local_size") return builder_.CreateZExt(localSize(axis), builder_.getInt64Ty());
    if (name == "enqueued_local_size") return field(offsetof(GridParameters, enqueuedLocalSize), axis);
    if (name == "global_size") return field(offsetof(GridParameters, globalSize), axis);
    if (name == "group_count") return field(offsetof(GridParameters, groupCount), axis);
    if (name == "global_offset") return field(offsetof(GridParameters, offset), axis);
    Value* group = variable("BuiltInWorkgroupId", axis);
    if (name == "group_id") return plus(field(offsetof(GridParameters, firstGroup), axis), group);
    Value* before = builder_.CreateMul(group, localSize(axis));
    Value* withinGrid = builder_.CreateAdd(before, localId(axis));
    return plus(field(offsetof(LaunchHeader, firstItem), axis), withinGrid);
  }

  IRBuilderBase& builder_;
  Code& code_;
};

StringRef calleeName(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? call->getCalledOperand()->getName() : "";
}

uint64_t operandOf(const Instruction& placeholder) {
  return cast<ConstantInt>(placeholder.getOperand(0))->getZExtValue();
}

Value* inTable(IRBuilderBase& builder, size_t offset) {
  return builder.CreatePtrAdd(address(builder, offsetof(LaunchHeader, table)), builder.getInt64(offset));
}

}  // namespace

Function* makeEntry(Function& kernel, const KernelInfo& info) {
  IRBuilder<> builder(kernel.getContext());
  kernel.setName("kernel.");
  kernel.removeFnAttr(Attribute::NoInline);
  Function* entry = Function::Create(FunctionType::get(builder.getVoidTy(), false), Function::ExternalLinkage,
                                     "unbound.", kernel.getParent());
  entry->setConvergent();
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", entry));
  size_t images = 0;
  const auto unpack = [&](const Argument& original, const ArgumentInfo& argument) {
    const size_t offset = sizeof(LaunchHeader) + argument.offset;
    switch (argument.kind) {
      case ArgumentKind::GlobalPointer:
      case ArgumentKind::ConstantPointer:
        return builder.CreateAddrSpaceCast(address(builder, offset), original.getType());
      case ArgumentKind::LocalPointer: return inLocalBlock(builder, offset);
      case ArgumentKind::Image: return placeholder(builder, descriptorsName, original.getType(), images++);
      default: return unpackValue(builder, original, offset, argument.size);
    }
  };
  SmallVector<Value*> arguments;
  for (const auto [original, argument] : zip(kernel.args(), info.arguments))
    arguments.push_back(unpack(original, argument));
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
  return entry;
}

void lowerPrimitives(Function& entry, unsigned subGroupSize, bool nonUniformGroups, Code& code) {
  code.usesSubGroups = any_of(gpu::primitiveCalls(entry), [](const CallInst* call) {
    return gpu::primitiveName(*call).starts_with("sub_group_");
  });
  rewrite(entry, [&](IRBuilderBase& builder, Instruction& instruction) -> Value* {
    auto* call = dyn_cast<CallInst>(&instruction);
    StringRef name = call ? gpu::primitiveName(*call) : "";
    if (name.empty()) return nullptr;
    if (name != "sub_group_barrier" && name.consume_front("sub_group_"))
      return lowerSubGroupCall(builder, name, *call, subGroupSize, nonUniformGroups);
    return Lowering(builder, code).lower(name, *call);
  });
}

void tabulateConstants(Function& entry, Code& code) {
  const DataLayout& layout = entry.getDataLayout();
  std::string& table = code.constants;
  for (GlobalVariable& variable : make_early_inc_range(entry.getParent()->globals())) {
    variable.removeDeadConstantUsers();
    if (variable.getAddressSpace() == localSpace && !variable.use_empty()) continue;
    convertUsersOfConstantsToInstructions(&variable);
    if (!variable.use_empty()) {
      table.resize(alignTo(table.size(), variable.getPointerAlignment(layout)));
      IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      variable.replaceAllUsesWith(
          builder.CreateAddrSpaceCast(inTable(builder, table.size()), variable.getType()));
      for (uint64_t at = 0; at < layout.getTypeAllocSize(variable.getValueType()); at += wordSize) {
        const auto* known = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
            variable.getInitializer(), builder.getInt64Ty(), APInt(64, at), layout));
        const uint64_t bits = known ? known->getZExtValue() : 0;
        table.append(reinterpret_cast<const char*>(&bits), sizeof bits);
      }
    }
    variable.eraseFromParent();
  }
  rewrite(entry, [&](IRBuilderBase& builder, Instruction& instruction) -> Value* {
    if (calleeName(instruction) != descriptorsName) return nullptr;
    return inTable(builder, table.size() + operandOf(instruction) * sizeof(pixels::ImageDescriptor));
  });
}

Function* bindParameters(Function& entry, Code& code) {
  const auto parameterOf = [](const Instruction& placeholder) {
    const Type* type = placeholder.getType();
    const auto kind = type->isIntegerTy()                             ? Parameter::Kind::Word
                      : type->getPointerAddressSpace() == globalSpace ? Parameter::Kind::Address
                                                                      : Parameter::Kind::LocalBlock;
    return std::pair(kind, static_cast<uint32_t>(operandOf(placeholder)));
  };
  std::map<std::pair<Parameter::Kind, uint32_t>, SmallVector<Instruction*>> readers;
  for (Instruction& instruction : instructions(entry)) {
    if (calleeName(instruction).starts_with(placeholderPrefix))
      readers[parameterOf(instruction)].push_back(&instruction);
  }
  SmallVector<Type*> types;
  for (const auto& [parameter, calls] : readers) {
    code.parameters.push_back({parameter.first, parameter.second});
    types.push_back(calls.front()->getType());
  }

  Function* bound = Function::Create(FunctionType::get(entry.getReturnType(), types, false),
                                     Function::ExternalLinkage, entryName, entry.getParent());
  bound->setCallingConv(CallingConv::SPIR_KERNEL);
  bound->splice(bound->end(), &entry);
  entry.eraseFromParent();
  for (const auto [parameter, calls] : zip(bound->args(), make_second_range(readers))) {
    for (Instruction* call : calls) {
      call->replaceAllUsesWith(&parameter);
      call->eraseFromParent();
    }
  }
  return bound;
}

}  // namespace poclstatic::level_zero
