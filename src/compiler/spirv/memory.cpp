// Variables, addresses, loads and stores.
#include <bit>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

/// Larger constants are copied from memory.
constexpr uint64_t maxStoredScalars = 64;

struct BuiltInVariable {
  spv::BuiltIn opcode;
  const char* function;
  unsigned bits;
  unsigned count;  // 3: the function takes an axis
};

constexpr auto builtInVariables = std::to_array<BuiltInVariable>({
    {spv::BuiltInGlobalInvocationId, "get_global_id", 64, 3},
    {spv::BuiltInLocalInvocationId, "get_local_id", 64, 3},
    {spv::BuiltInWorkgroupId, "get_group_id", 64, 3},
    {spv::BuiltInGlobalSize, "get_global_size", 64, 3},
    {spv::BuiltInWorkgroupSize, "get_local_size", 64, 3},
    {spv::BuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", 64, 3},
    {spv::BuiltInNumWorkgroups, "get_num_groups", 64, 3},
    {spv::BuiltInGlobalOffset, "get_global_offset", 64, 3},
    {spv::BuiltInGlobalLinearId, "get_global_linear_id", 64, 1},
    {spv::BuiltInLocalInvocationIndex, "get_local_linear_id", 64, 1},
    {spv::BuiltInWorkDim, "get_work_dim", 32, 1},
    {spv::BuiltInSubgroupSize, "get_sub_group_size", 32, 1},
    {spv::BuiltInSubgroupMaxSize, "get_max_sub_group_size", 32, 1},
    {spv::BuiltInNumSubgroups, "get_num_sub_groups", 32, 1},
    {spv::BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", 32, 1},
    {spv::BuiltInSubgroupId, "get_sub_group_id", 32, 1},
    {spv::BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", 32, 1},
    {spv::BuiltInSubgroupEqMask, "get_sub_group_eq_mask", 32, 4},
    {spv::BuiltInSubgroupGeMask, "get_sub_group_ge_mask", 32, 4},
    {spv::BuiltInSubgroupGtMask, "get_sub_group_gt_mask", 32, 4},
    {spv::BuiltInSubgroupLeMask, "get_sub_group_le_mask", 32, 4},
    {spv::BuiltInSubgroupLtMask, "get_sub_group_lt_mask", 32, 4},
});

struct Access {
  llvm::Value* address;
  llvm::Align alignment;
  bool isVolatile;
};

/// Reads the memory operands at `index`, if there are any, and moves past them.
Access readAccess(Translation& t, const Value& pointer, llvm::Type* type, size_t& index) {
  const uint32_t mask = index < t.wordCount() ? t.word(index++) : 0;
  const uint32_t stated = mask & spv::MemoryAccessAlignedMask ? t.word(index++) : 0;
  t.expect(stated == 0 || std::has_single_bit(stated), "an alignment must be a power of two");
  const llvm::Align implied =
      pointer.unaligned ? llvm::Align() : t.module.getDataLayout().getABITypeAlign(type);
  return {pointer.ir, stated ? llvm::Align(stated) : implied,
          pointer.isVolatile || (mask & spv::MemoryAccessVolatileMask) != 0};
}

uint64_t sizeOf(const Translation& t, const Type& type) {
  return t.module.getDataLayout().getTypeAllocSize(type.ir);
}

llvm::Value* load(Translation& t) {
  const auto builtIn = t.perFunction.find(t.word(0));
  if (builtIn != t.perFunction.end() && builtIn->second->opcode == spv::OpVariable) {
    return readBuiltInVariable(t, *builtIn->second);
  }
  llvm::Type* type = t.sizedType(t.instruction().typeId).ir;
  size_t index = 1;
  const Access access = readAccess(t, t.pointer(0), type, index);
  return t.builder.CreateAlignedLoad(type, access.address, access.alignment, access.isVolatile);
}

llvm::Value* store(Translation& t, const Value& value, const Access& access) {
  auto* constant = llvm::dyn_cast<llvm::Constant>(value.ir);
  if (!constant || value.type->scalars <= maxStoredScalars) {
    return t.builder.CreateAlignedStore(value.ir, access.address, access.alignment, access.isVolatile);
  }
  const uint64_t size = sizeOf(t, *value.type);
  if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    return t.builder.CreateMemSet(access.address, t.builder.getInt8(0), size, access.alignment,
                                  access.isVolatile);
  }
  llvm::GlobalVariable*& source = t.constantsInMemory[constant];
  if (!source) {
    source = new llvm::GlobalVariable(t.module, constant->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                      constant, "spirv.constant", nullptr, llvm::GlobalValue::NotThreadLocal,
                                      constantSpace);
    source->setAlignment(t.module.getDataLayout().getABITypeAlign(constant->getType()));
  }
  return t.builder.CreateMemCpy(access.address, access.alignment, source, source->getAlign(), size,
                                access.isVolatile);
}

llvm::Value* copyMemory(Translation& t) {
  const bool isSized = t.opcode() == spv::OpCopyMemorySized;
  const Value target = t.pointer(0);
  llvm::Type* type = isSized ? t.builder.getInt8Ty() : t.pointee(*target.type).ir;
  llvm::Value* size = isSized ? t.integer(2, 64) : t.builder.getInt64(sizeOf(t, t.pointee(*target.type)));
  const size_t first = isSized ? 3 : 2;
  size_t index = first;
  const Access to = readAccess(t, target, type, index);
  if (index == t.wordCount()) index = first;  // One set of memory operands serves both.
  const Access from = readAccess(t, t.pointer(1), type, index);
  return t.builder.CreateMemCpy(to.address, to.alignment, from.address, from.alignment, size,
                                to.isVolatile || from.isVolatile);
}

llvm::Value* localVariable(Translation& t) {
  const Type& type = t.pointee(t.type(t.instruction().typeId));
  t.expect(t.word(0) == spv::StorageClassFunction, "within a function the storage class must be Function");
  llvm::AllocaInst* variable = t.allocate(type.ir);
  variable->setAlignment(
      std::max(variable->getAlign(), t.decoratedAlignment(t.instruction().resultId).valueOrOne()));
  if (t.wordCount() > 1) {
    const Value initialiser = t.value(t.word(1));
    t.expect(initialiser.ir->getType() == type.ir, "the initialiser has the wrong type");
    store(t, initialiser, {variable, variable->getAlign(), false});
  }
  return variable;
}

llvm::Value* accessChain(Translation& t, bool hasElement, bool inBounds) {
  const Value base = t.pointer(0);
  const Type& pointee = t.pointee(*base.type);
  llvm::SmallVector<llvm::Value*> indices{hasElement ? t.integer(1, 64, true) : t.builder.getInt64(0)};
  bool unaligned = base.unaligned;
  const Type* type = &pointee;
  for (size_t i = hasElement ? 2 : 1; i < t.wordCount(); ++i) {
    if (const auto* record = llvm::dyn_cast<llvm::StructType>(type->ir)) {
      const uint64_t member = t.constant(i);
      t.expect(member < type->members.size(), "a member index is out of range");
      indices.push_back(t.builder.getInt32(member));
      unaligned = unaligned || record->isPacked();
      type = type->members[member];
    } else {
      t.expect(type->ir->isArrayTy() || type->ir->isVectorTy(), "an index is applied to a scalar");
      indices.push_back(t.integer(i, 64, true));
      type = type->element;
    }
  }
  // The address of a string must stay a constant, for printf.
  const bool staysPut = llvm::all_of(indices, [](llvm::Value* index) {
    return llvm::isa<llvm::ConstantInt>(index) && llvm::cast<llvm::ConstantInt>(index)->isZero();
  });
  llvm::Value* address = staysPut ? base.ir
                                  : t.builder.CreateGEP(pointee.ir, base.ir, indices, "",
                                                        inBounds ? llvm::GEPNoWrapFlags::inBounds()
                                                                 : llvm::GEPNoWrapFlags::none());
  if (!t.prologue) return address;
  Value& result = t.define(address);
  result.unaligned = unaligned;
  result.isVolatile = result.isVolatile || base.isVolatile;
  return nullptr;
}

llvm::Value* pointerDifference(Translation& t) {
  const Value left = t.pointer(0);
  const Type& element = t.pointee(*left.type);
  t.expect(t.resultType()->isIntegerTy() && sizeOf(t, element) != 0, "the difference is not defined");
  llvm::Value* address = t.builder.CreatePtrToInt(left.ir, t.builder.getInt64Ty());
  llvm::Value* bytes =
      t.builder.CreateSub(address, t.builder.CreatePtrToInt(t.operand(1, left.type->ir), address->getType()));
  return t.builder.CreateSExtOrTrunc(t.builder.CreateSDiv(bytes, t.builder.getInt64(sizeOf(t, element))),
                                     t.resultType());
}

llvm::Value* checkedCast(Translation& t) {
  const auto convert = [&](const char* name, unsigned space) {
    return t.call(name, t.builder.getPtrTy(space), t.genericPointer(0));
  };
  switch (t.word(1)) {
    case spv::StorageClassCrossWorkgroup: return convert("__to_global", globalSpace);
    case spv::StorageClassWorkgroup: return convert("__to_local", localSpace);
    case spv::StorageClassFunction: return convert("__to_private", privateSpace);
    default: t.refuse("the storage class must be CrossWorkgroup, Workgroup or Function");
  }
}

}  // namespace

llvm::Value* readBuiltInVariable(Translation& t, const Instruction& variable) {
  const Instruction& decoration = *t.binary.decoration(variable.resultId, spv::DecorationBuiltIn);
  const auto* entry = lookUp(builtInVariables, decoration.word(2));
  if (!entry) decoration.refuse("not supported");
  llvm::Type* type = t.type(variable.typeId).element->ir;
  decoration.expect(type->isIntOrIntVectorTy() && componentCount(type) == entry->count,
                    "the variable has the wrong type");
  llvm::Type* own = type->getWithNewBitWidth(entry->bits);
  const auto query = [&](llvm::Type* result, llvm::ArrayRef<Argument> arguments) {
    auto* call = llvm::cast<llvm::CallInst>(t.builtin(entry->function, result, arguments));
    call->setDoesNotAccessMemory();
    call->addFnAttr(llvm::Attribute::WillReturn);
    return call;
  };
  if (entry->count != 3) return t.builder.CreateZExtOrTrunc(query(own, {}), type);
  llvm::SmallVector<llvm::Value*, 3> axes;
  for (unsigned axis = 0; axis < 3; ++axis) {
    axes.push_back(query(own->getScalarType(), asUnsigned(t.builder.getInt32(axis))));
  }
  return t.builder.CreateZExtOrTrunc(t.fromComponents(own, axes), type);
}

Outcome translateMemory(Translation& t) {
  switch (t.opcode()) {
    case spv::OpAccessChain: return accessChain(t, false, false);
    case spv::OpInBoundsAccessChain: return accessChain(t, false, true);
    case spv::OpPtrAccessChain: return accessChain(t, true, false);
    case spv::OpInBoundsPtrAccessChain: return accessChain(t, true, true);
    default: break;
  }
  if (!t.prologue) return std::nullopt;
  switch (t.opcode()) {
    case spv::OpVariable: return localVariable(t);
    case spv::OpLoad: return load(t);
    case spv::OpStore: {
      const Value value = t.value(t.word(1));
      size_t index = 2;
      return store(t, value, readAccess(t, t.pointer(0), value.ir->getType(), index));
    }
    case spv::OpCopyMemory:
    case spv::OpCopyMemorySized: return copyMemory(t);
    case spv::OpLifetimeStart:
    case spv::OpLifetimeStop: return nullptr;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual: {
      llvm::Value* left = t.pointer(0).ir;
      return t.builder.CreateICmp(
          t.opcode() == spv::OpPtrEqual ? llvm::CmpInst::ICMP_EQ : llvm::CmpInst::ICMP_NE, left,
          t.operand(1, left->getType()));
    }
    case spv::OpPtrDiff: return pointerDifference(t);
    case spv::OpSizeOf: return t.builder.getInt32(sizeOf(t, t.pointee(*t.pointer(0).type)));
    case spv::OpGenericCastToPtrExplicit: return checkedCast(t);
    case spv::OpGenericPtrMemSemantics: {
      llvm::Value* fence = t.builtin("get_fence", t.builder.getInt32Ty(),
                                     pointerTo(t.builder.getVoidTy(), t.genericPointer(0)));
      return t.builder.CreateShl(fence, spv::MemorySemanticsWorkgroupMemoryShift);
    }
    default: return std::nullopt;
  }
}

}  // namespace poclstatic::spirv
