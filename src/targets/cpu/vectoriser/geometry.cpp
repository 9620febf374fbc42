#include "targets/cpu/vectoriser/geometry.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/MDBuilder.h>

#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr uint64_t smallIdLimit = uint64_t{1} << 31;

/// A primitive whose value is below `limit`, if that is not zero.
Value* numberBelow(IRBuilderBase& builder, Primitive kind, uint32_t index, uint64_t limit) {
  CallInst* call = callPrimitive(builder, kind, index, builder.getInt64Ty());
  if (limit != 0) call->addRangeRetAttr({APInt(64, 0), APInt(64, limit)});
  return call;
}

Value* blockStart(IRBuilderBase& builder) {
  return builder.CreateNUWMul(numberBelow(builder, Primitive::GroupId, 0, 0), builder.getInt64(blockSize));
}

}  // namespace

size_t Geometry::knownExtent(unsigned axis) const {
  if (axis >= axes()) return 1;
  if (walk == Walk::Range || walk == Walk::Blocks || !uniformGroups) return 0;
  return walk == Walk::Group ? localSize[axis] : localSize[0] * localSize[1] * localSize[2];
}

Value* Geometry::field(IRBuilderBase& builder, size_t offset, unsigned axis, bool bounded) const {
  return numberBelow(builder, Primitive::ContextField, offset + axis * sizeof(size_t),
                     bounded && smallIds ? smallIdLimit : 0);
}

Value* Geometry::item(IRBuilderBase& builder, unsigned axis) const {
  const size_t extent = knownExtent(axis);
  if (extent == 1) return builder.getInt64(0);
  const uint64_t limit = walk != Walk::Range ? maxWorkGroupSize : smallIds ? smallIdLimit : 0;
  return numberBelow(builder, Primitive::Item, axis, extent != 0 ? extent : limit);
}

Value* Geometry::extent(IRBuilderBase& builder, unsigned axis) const {
  if (axis >= axes()) return builder.getInt64(1);
  if (walk == Walk::Group) return actualSize(builder, axis);
  if (walk == Walk::Blocks) {
    Value* left = builder.CreateSub(field(builder, offsetof(LaunchContext, globalSize)), blockStart(builder));
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(blockSize));
  }
  return builder.CreateMul(builder.CreateMul(actualSize(builder, 0), actualSize(builder, 1)),
                           actualSize(builder, 2));
}

Value* Geometry::groupId(IRBuilderBase& builder, unsigned axis) const {
  if (axis >= dimensions) return builder.getInt64(0);
  // A last group that is short may begin just below the limit.
  const uint64_t size = std::max<uint64_t>(1, localSize[axis]);
  return numberBelow(builder, Primitive::GroupId, axis,
                     smallIds ? (smallIdLimit + (uniformGroups ? 0 : size - 1)) / size : 0);
}

Value* Geometry::localId(IRBuilderBase& builder, unsigned axis) const {
  if (walk != Walk::FlatGroup) return item(builder, axis);
  if (axis >= dimensions) return builder.getInt64(0);
  const auto narrow = [&](Value* number) { return builder.CreateTrunc(number, builder.getInt32Ty()); };
  Value* id = narrow(item(builder, 0));
  for (unsigned inner = 0; inner < axis; ++inner)
    id = builder.CreateUDiv(id, narrow(actualSize(builder, inner)));
  if (axis + 1 < dimensions) id = builder.CreateURem(id, narrow(actualSize(builder, axis)));
  return builder.CreateZExt(id, builder.getInt64Ty());
}

Value* Geometry::enqueuedSize(IRBuilderBase& builder, unsigned axis) const {
  if (localSize[axis] != 0) return builder.getInt64(localSize[axis]);
  return numberBelow(builder, Primitive::ContextField,
                     offsetof(LaunchContext, localSize) + axis * sizeof(size_t), maxWorkGroupSize + 1);
}

Value* Geometry::actualSize(IRBuilderBase& builder, unsigned axis) const {
  Value* size = enqueuedSize(builder, axis);
  if (uniformGroups || axis >= dimensions) return size;
  Value* left = builder.CreateSub(field(builder, offsetof(LaunchContext, globalSize), axis),
                                  builder.CreateMul(groupId(builder, axis), size));
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, size, left);
}

Value* Geometry::blockItem(IRBuilderBase& builder, unsigned axis) const {
  return axis == 0 ? builder.CreateNUWAdd(blockStart(builder), item(builder, 0))
                   : numberBelow(builder, Primitive::GroupId, axis, 0);
}

Value* Geometry::linearId(IRBuilderBase& builder) const {
  Value* id = item(builder, axes() - 1);
  for (unsigned axis = axes() - 1; axis-- > 0;) {
    id = builder.CreateAdd(builder.CreateMul(id, enqueuedSize(builder, axis)), item(builder, axis));
  }
  return id;
}

Value* Geometry::capacity(IRBuilderBase& builder) const {
  const size_t size = walk == Walk::Blocks ? blockSize : localSize[0] * localSize[1] * localSize[2];
  return size != 0 ? builder.getInt64(groupCapacity(size))
                   : field(builder, offsetof(LaunchContext, groupCapacity));
}

uint64_t GroupState::reserve(uint64_t size) {
  // The capacity is a multiple of 16, so this aligns every array for any type.
  constexpr uint64_t widest = arenaAlignment / 16;
  const uint64_t place = alignTo(bytesPerItem_, std::min(widest, PowerOf2Ceil(size)));
  bytesPerItem_ = place + size;
  return place;
}

Value* GroupState::array(IRBuilderBase& builder, uint64_t place) const {
  return builder.CreateInBoundsPtrAdd(
      callPrimitive(builder, Primitive::GroupState, 0, builder.getPtrTy()),
      builder.CreateMul(geometry_.capacity(builder), builder.getInt64(place)));
}

Value* GroupState::element(IRBuilderBase& builder, uint64_t place, uint64_t size) const {
  return builder.CreateInBoundsPtrAdd(array(builder, place),
                                      builder.CreateMul(geometry_.linearId(builder), builder.getInt64(size)));
}

StringRef objectOf(const Instruction& access) {
  const MDNode* tag = access.getMetadata(LLVMContext::MD_tbaa);
  return tag ? cast<MDString>(cast<MDNode>(tag->getOperand(1))->getOperand(0))->getString() : "";
}

void setObject(Instruction& access, const Twine& name) {
  MDBuilder metadata(access.getContext());
  MDNode* type = metadata.createTBAAScalarTypeNode(name.str(), metadata.createTBAARoot("objects"));
  access.setMetadata(LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(type, type, 0));
}

}  // namespace poclstatic::cpu
