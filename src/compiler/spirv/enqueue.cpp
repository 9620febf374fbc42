// Device-side enqueue, which becomes the calls that Clang makes for blocks.
#include <bit>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

/// Clang's block literals begin with their size, their alignment and the address of a function.
constexpr uint64_t blockHeaderSize = 16;
constexpr uint64_t maxParameterSize = uint64_t{1} << 20;

struct Block {
  llvm::Value* kernel;
  llvm::Value* literal;
};

/// A kernel that takes a block literal, and passes `invoke` what lies at `offset` in it.
llvm::Function* blockKernel(Translation& t, llvm::Function& invoke, uint64_t offset) {
  llvm::Function*& kernel = t.enqueued[&invoke][offset];
  if (kernel) return kernel;
  llvm::SmallVector<llvm::Type*> types{t.builder.getPtrTy(genericSpace)};
  for (const llvm::Argument& parameter : invoke.args()) {
    llvm::Type* type = parameter.getType();
    t.expect(parameter.getArgNo() == 0 ? type->isPointerTy() : type == t.builder.getPtrTy(localSpace),
             "Invoke takes one pointer, and then only Workgroup pointers");
    if (parameter.getArgNo() != 0) types.push_back(type);
  }
  kernel = t.createFunction(llvm::FunctionType::get(t.builder.getVoidTy(), types, false),
                            llvm::GlobalValue::InternalLinkage, "spirv.block_invoke_kernel");
  kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);

  const llvm::IRBuilderBase::InsertPointGuard guard(t.builder);
  t.builder.SetInsertPoint(llvm::BasicBlock::Create(t.context, "", kernel));
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(kernel->args()));
  arguments.resize(invoke.arg_size());
  if (!arguments.empty()) {
    llvm::Value* parameter =
        t.builder.CreateConstInBoundsGEP1_64(t.builder.getInt8Ty(), arguments[0], offset);
    arguments[0] = t.builder.CreateAddrSpaceCast(parameter, invoke.getArg(0)->getType());
  }
  t.call(&invoke, arguments);
  t.builder.CreateRetVoid();
  return kernel;
}

/// From the operands Invoke, Param, Param Size and Param Align. Param need not have Clang's header, so it
/// is copied behind one.
Block makeBlock(Translation& t, size_t index) {
  auto& builder = t.builder;
  const uint64_t size = t.constant(index + 2);
  const uint64_t alignment = std::max(t.constant(index + 3), uint64_t{8});
  t.expect(size <= maxParameterSize && alignment <= 128 && std::has_single_bit(alignment),
           "Param Size must be at most 1 MiB, and Param Align a power of two up to 128");
  const uint64_t offset = std::max(blockHeaderSize, alignment);
  llvm::Type* generic = builder.getPtrTy(genericSpace);
  llvm::Constant* kernel =
      llvm::ConstantExpr::getAddrSpaceCast(blockKernel(t, *t.function(index), offset), generic);

  llvm::Type* byte = builder.getInt8Ty();
  llvm::AllocaInst* literal = t.allocate(llvm::ArrayType::get(byte, offset + size));
  literal->setAlignment(llvm::Align(alignment));
  builder.CreateStore(builder.getInt32(offset + size), literal);
  builder.CreateStore(builder.getInt32(alignment), builder.CreateConstInBoundsGEP1_64(byte, literal, 4));
  builder.CreateMemCpy(builder.CreateConstInBoundsGEP1_64(byte, literal, offset), literal->getAlign(),
                       t.pointer(index + 1).ir, llvm::Align(), size);
  return {kernel, builder.CreateAddrSpaceCast(literal, generic)};
}

llvm::StructType* rangeType(Translation& t) {
  llvm::Type* sizes = llvm::ArrayType::get(t.builder.getInt64Ty(), 3);
  return llvm::StructType::get(t.builder.getInt32Ty(), sizes, sizes, sizes);
}

/// Each argument is one size, or an array of two or three.
llvm::Value* makeRange(Translation& t, llvm::Value* offset, llvm::Value* global, llvm::Value* local) {
  llvm::Type* type = global->getType();
  const uint64_t axes = type->isArrayTy() ? type->getArrayNumElements() : 1;
  t.expect(axes <= 3 && (type->isArrayTy() ? type->getArrayElementType() : type)->isIntegerTy(64),
           "sizes must be 64-bit integers, or arrays of up to three");
  llvm::Value* range =
      t.builder.CreateInsertValue(llvm::Constant::getNullValue(rangeType(t)), t.builder.getInt32(axes), 0);
  unsigned member = 0;
  for (llvm::Value* sizes : {offset, global, local}) {
    ++member;
    for (unsigned axis = 0; axis < axes; ++axis) {
      llvm::Value* size = type->isArrayTy() ? t.builder.CreateExtractValue(sizes, axis) : sizes;
      range = t.builder.CreateInsertValue(range, size, {member, axis});
    }
  }
  return range;
}

/// The specification passes the range, and Khronos's translator its address.
llvm::Value* rangeAddress(Translation& t, size_t index) {
  llvm::Value* given = t.operand(index);
  return t.spill(given->getType()->isPointerTy() ? t.builder.CreateLoad(rangeType(t), given)
                                                 : t.operand(index, rangeType(t)));
}

/// Likewise for the size of a Workgroup parameter.
llvm::Value* localSize(Translation& t, size_t index) {
  if (!t.operand(index)->getType()->isPointerTy()) return t.integer(index, 64);
  const Value address = t.pointer(index);
  llvm::Type* type = t.pointee(*address.type).ir;
  t.expect(type->isIntegerTy(), "a local size must be an integer");
  return t.builder.CreateZExtOrTrunc(t.builder.CreateLoad(type, address.ir), t.builder.getInt64Ty());
}

llvm::Value* queue(Translation& t) { return t.operand(0, t.opaqueType("spirv.Queue")); }
llvm::Value* event(Translation& t) { return t.operand(0, t.opaqueType("spirv.DeviceEvent")); }

llvm::Value* enqueueKernel(Translation& t) {
  constexpr size_t invokeIndex = 6;
  constexpr size_t localSizesIndex = 10;
  const Block block = makeBlock(t, invokeIndex);
  llvm::SmallVector<llvm::Value*, 10> arguments{queue(t),         t.integer(1, 32),    rangeAddress(t, 2),
                                                t.integer(3, 32), t.genericPointer(4), t.genericPointer(5),
                                                block.kernel,     block.literal};
  const size_t count = t.wordCount() - localSizesIndex;
  t.expect(count + 1 == std::max(t.function(invokeIndex)->arg_size(), size_t{1}),
           "each Workgroup parameter of Invoke needs one size");
  if (count == 0) return t.call("__enqueue_kernel_basic_events", t.builder.getInt32Ty(), arguments);
  llvm::Value* sizes = t.allocate(llvm::ArrayType::get(t.builder.getInt64Ty(), count));
  for (size_t i = 0; i < count; ++i) {
    llvm::Value* size = localSize(t, localSizesIndex + i);
    t.builder.CreateStore(size, t.builder.CreateConstInBoundsGEP1_64(size->getType(), sizes, i));
  }
  arguments.append({t.builder.getInt32(count), sizes});
  return t.call("__enqueue_kernel_events_varargs", t.builder.getInt32Ty(), arguments);
}

llvm::Value* queryKernel(Translation& t, const char* what, const Block& block, llvm::Value* range = nullptr) {
  llvm::SmallVector<llvm::Value*, 3> arguments{block.kernel, block.literal};
  if (range) arguments.insert(arguments.begin(), range);
  return t.call(llvm::Twine("__get_kernel_") + what + "_impl", t.builder.getInt32Ty(), arguments);
}

/// OpenCL C has neither query; both follow from the kernel's largest work-group.
llvm::Value* querySubGroups(Translation& t) {
  auto& builder = t.builder;
  const bool wantsCount = t.opcode() == spv::OpGetKernelMaxNumSubgroups;
  const Block block = makeBlock(t, wantsCount ? 0 : 1);
  llvm::Value* largest = builder.CreateZExt(queryKernel(t, "work_group_size", block), builder.getInt64Ty());
  llvm::Value* range = t.spill(makeRange(t, builder.getInt64(0), largest, largest));
  llvm::Value* maxCount = queryKernel(t, "sub_group_count_for_ndrange", block, range);
  if (wantsCount) return maxCount;
  llvm::Value* count = t.integer(0, 32);
  llvm::Value* size =
      builder.CreateMul(count, queryKernel(t, "max_sub_group_size_for_ndrange", block, range));
  return builder.CreateSelect(builder.CreateICmpULE(count, maxCount), size, builder.getInt32(0));
}

}  // namespace

Outcome translateEnqueue(Translation& t) {
  auto& builder = t.builder;
  llvm::Type* none = builder.getVoidTy();
  llvm::Type* eventType = t.opaqueType("spirv.DeviceEvent");
  switch (t.opcode()) {
    case spv::OpEnqueueKernel: return enqueueKernel(t);
    case spv::OpEnqueueMarker:
      return t.builtin(
          "enqueue_marker", builder.getInt32Ty(),
          {queue(t), asUnsigned(t.integer(1, 32)), pointerTo(eventType, t.genericPointer(2), true),
           pointerTo(eventType, t.genericPointer(3))});
    case spv::OpBuildNDRange: {
      llvm::Value* global = t.operand(0);
      return makeRange(t, t.operand(2, global->getType()), global, t.operand(1, global->getType()));
    }
    case spv::OpGetDefaultQueue: return t.builtin("get_default_queue", t.opaqueType("spirv.Queue"), {});
    case spv::OpGetKernelWorkGroupSize: return queryKernel(t, "work_group_size", makeBlock(t, 0));
    case spv::OpGetKernelPreferredWorkGroupSizeMultiple:
      return queryKernel(t, "preferred_work_group_size_multiple", makeBlock(t, 0));
    case spv::OpGetKernelNDrangeSubGroupCount:
      return queryKernel(t, "sub_group_count_for_ndrange", makeBlock(t, 1), rangeAddress(t, 0));
    case spv::OpGetKernelNDrangeMaxSubGroupSize:
      return queryKernel(t, "max_sub_group_size_for_ndrange", makeBlock(t, 1), rangeAddress(t, 0));
    case spv::OpGetKernelMaxNumSubgroups:
    case spv::OpGetKernelLocalSizeForSubgroupCount: return querySubGroups(t);
    case spv::OpCreateUserEvent: return t.builtin("create_user_event", eventType, {});
    case spv::OpRetainEvent: return t.builtin("retain_event", none, {event(t)});
    case spv::OpReleaseEvent: return t.builtin("release_event", none, {event(t)});
    case spv::OpIsValidEvent: return t.builtin("is_valid_event", builder.getInt1Ty(), {event(t)});
    case spv::OpSetUserEventStatus:
      return t.builtin("set_user_event_status", none, {event(t), t.integer(1, 32)});
    case spv::OpCaptureEventProfilingInfo:
      return t.builtin(
          "capture_event_profiling_info", none,
          {event(t), t.integer(1, 32), pointerTo(none, t.operand(2, builder.getPtrTy(globalSpace)))});
    default: return std::nullopt;
  }
}

}  // namespace poclstatic::spirv
