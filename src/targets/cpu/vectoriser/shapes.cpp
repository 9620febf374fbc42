#include "targets/cpu/vectoriser/shapes.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr StringLiteral shapesName = "poclstatic.shapes";

/// A stride that holds in the low `bits` of a number, as arithmetic sees it: everything wraps.
struct Progression {
  uint64_t stride;
  unsigned bits;

  Progression operator+(Progression other) const {
    return {stride + other.stride, std::min(bits, other.bits)};
  }
  Progression operator*(uint64_t factor) const { return {stride * factor, bits + llvm::countr_zero(factor)}; }
  Progression limitedTo(unsigned limit) const { return {stride, std::min(bits, limit)}; }
};

unsigned widthOf(const Type* type) { return type->isIntegerTy() ? type->getIntegerBitWidth() : 64; }

Shape shapeOf(Progression progression, const Type* type) {
  const unsigned width = widthOf(type);
  if (progression.bits >= width) return {Shape::Kind::Exact, 64, SignExtend64(progression.stride, width)};
  if (progression.bits < 32) return Shape::varying();
  const int64_t stride = SignExtend64(progression.stride, progression.bits);
  if (stride == 0) return Shape::varying();
  return {Shape::Kind::Wrapped, static_cast<uint8_t>(progression.bits), stride};
}

Shape meet(Shape first, Shape second) {
  if (first.kind == Shape::Kind::Unknown) return second;
  if (second.kind == Shape::Kind::Unknown) return first;
  if (!first.isAffine() || !second.isAffine() || first.stride != second.stride) return Shape::varying();
  return first.bits < second.bits ? first : second;
}

bool mayReadPrivateMemory(const Instruction& instruction) {
  return instruction.mayReadFromMemory() && any_of(instruction.operand_values(), [](const Value* operand) {
           return operand->getType()->isPointerTy() && !isa<Function>(operand) &&
                  is_contained({privateSpace, genericSpace}, operand->getType()->getPointerAddressSpace());
         });
}

Shape promisedShape(const LoadInst& load, unsigned axis) {
  const MDNode* shapes = load.getMetadata(shapesName);
  if (!shapes) return Shape::varying();
  const auto field = [&](unsigned index) {
    return mdconst::extract<ConstantInt>(shapes->getOperand(3 * axis + index))->getSExtValue();
  };
  return {static_cast<Shape::Kind>(field(0)), static_cast<uint8_t>(field(1)), field(2)};
}

}  // namespace

void promiseShapes(LoadInst& load, const std::array<Shape, 3>& byAxis) {
  SmallVector<Metadata*, 9> fields;
  for (const Shape& shape : byAxis) {
    for (const int64_t field : {static_cast<int64_t>(shape.kind), int64_t{shape.bits}, shape.stride})
      fields.push_back(
          ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt64Ty(load.getContext()), field)));
  }
  load.setMetadata(shapesName, MDNode::get(load.getContext(), fields));
}

Shapes::Shapes(const BlockOrder& order, unsigned axis, Along along)
    : axis_(axis), along_(along), schedule_(order, [](const Value*) { return false; }) {
  hasUnplacedArrays_ = along == Along::Group && any_of(order.blocks(), [](const BasicBlock* block) {
                         return any_of(*block, IsaPred<AllocaInst>);
                       });
  // Optimistic: shapes only fall, and each branch found to divide makes more phis vary.
  for (bool changed = true; std::exchange(changed, false);) {
    bool dividesMore = false;
    for (const BasicBlock* block : order.blocks()) {
      const unsigned position = order.positionOf(block);
      for (const Instruction& instruction : *block) {
        const Shape before = (*this)[&instruction];
        if (before == Shape::varying()) continue;
        const bool merged = isa<PHINode>(instruction) && schedule_.merges(position);
        const Shape after = merged ? Shape::varying() : meet(before, derive(instruction));
        if (after == before) continue;
        shapes_[&instruction] = after;
        changed = true;
        dividesMore |= instruction.isTerminator() && !after.isUniform();
      }
    }
    if (dividesMore) schedule_ = Schedule(order, [&](const Value* value) { return varies(value); });
  }
}

Shape Shapes::operator[](const Value* value) const {
  return isa<Instruction>(value) ? shapes_.lookup(value) : Shape::uniform();
}

Shape Shapes::derive(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    Shape shape;
    for (const Value* incoming : phi->incoming_values()) {
      if (!isa<UndefValue>(incoming)) shape = meet(shape, (*this)[incoming]);
    }
    return shape.kind == Shape::Kind::Unknown ? Shape::uniform() : shape;
  }
  if (hasUnplacedArrays_ && mayReadPrivateMemory(instruction)) return Shape::varying();
  if (const auto* call = dyn_cast<CallInst>(&instruction)) return deriveCall(*call);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return Shape::varying();
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    if (const Shape promised = promisedShape(*load, axis_); promised.isAffine()) return promised;
    if (along_ == Along::Group && !load->isSimple()) return Shape::varying();
  }
  if (none_of(instruction.operands(), [&](const Value* operand) { return varies(operand); })) {
    return Shape::uniform();
  }
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) {
    if (varies(select->getCondition())) return Shape::varying();
    return meet((*this)[select->getTrueValue()], (*this)[select->getFalseValue()]);
  }
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && comparison->isEquality()) {
    const Shape left = (*this)[comparison->getOperand(0)];
    if (left.isExact() && left == (*this)[comparison->getOperand(1)]) return Shape::uniform();
  }
  const Type* type = instruction.getType();
  const bool isNumber = type->isIntOrPtrTy() && widthOf(type) >= 8 && widthOf(type) <= 64;
  if (!isNumber ||
      !all_of(instruction.operands(), [&](Value* operand) { return (*this)[operand].isAffine(); })) {
    return Shape::varying();
  }
  return deriveArithmetic(instruction);
}

Shape Shapes::deriveCall(const CallInst& call) const {
  const bool operandsVary = any_of(call.args(), [&](const Value* operand) { return varies(operand); });
  const auto uniformIf = [](bool condition) { return condition ? Shape::uniform() : Shape::varying(); };
  const auto primitive = primitiveOf(&call);
  if (!primitive) return uniformIf(!operandsVary && call.onlyReadsMemory());
  const bool lanes = along_ == Along::Lanes;
  switch (primitive->kind) {
    case Primitive::Item: return {Shape::Kind::Exact, 64, primitive->index == axis_};
    case Primitive::TileLane: return lanes ? Shape{Shape::Kind::Exact, 64, 1} : Shape::varying();
    case Primitive::First: return uniformIf(!operandsVary || (primitive->index >> axis_ & 1));
    case Primitive::Ballot: return uniformIf(lanes);
    case Primitive::Reduce: return uniformIf(lanes && match(call.getArgOperand(2), m_Zero()));
    case Primitive::Shuffle:
      return uniformIf(!varies(call.getArgOperand(0)) || (lanes && !varies(call.getArgOperand(1))));
    case Primitive::Scan: return Shape::varying();
    default: return uniformIf(!operandsVary);
  }
}

/// Every operand is affine.
Shape Shapes::deriveArithmetic(const Instruction& instruction) const {
  const Type* type = instruction.getType();
  const auto of = [&](const Value* value) {
    const Shape shape = (*this)[value];
    const unsigned bits = shape.isUniform() ? 64 : std::min<unsigned>(shape.bits, widthOf(value->getType()));
    return Progression{static_cast<uint64_t>(shape.stride), bits};
  };
  const Value* left = nullptr;
  const Value* right = nullptr;
  uint64_t constant = 0;
  if (match(&instruction, m_AddLike(m_Value(left), m_Value(right))))
    return shapeOf(of(left) + of(right), type);
  if (match(&instruction, m_Sub(m_Value(left), m_Value(right))))
    return shapeOf(of(left) + of(right) * -1, type);
  if (match(&instruction, m_Not(m_Value(left)))) return shapeOf(of(left) * -1, type);
  if (match(&instruction, m_c_Mul(m_Value(left), m_ConstantInt(constant)))) {
    return shapeOf(of(left) * constant, type);
  }
  if (match(&instruction, m_Shl(m_Value(left), m_ConstantInt(constant))) && constant < widthOf(type)) {
    return shapeOf(of(left) * (uint64_t{1} << constant), type);
  }
  if (match(&instruction, m_Shr(m_Value(left), m_ConstantInt(constant)))) {
    const auto [stride, bits] = of(left);
    if (constant >= bits || static_cast<unsigned>(llvm::countr_zero(stride)) < constant)
      return Shape::varying();
    return shapeOf({stride >> constant, bits - static_cast<unsigned>(constant)}, type);
  }
  if (match(&instruction, m_And(m_Value(left), m_ConstantInt(constant))) && isShiftedMask_64(constant)) {
    if (llvm::countr_zero(of(left).stride) < llvm::countr_zero(constant)) return Shape::varying();
    return shapeOf(of(left).limitedTo(llvm::bit_width(constant)), type);
  }
  if (isa<TruncInst, ZExtInst, SExtInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, FreezeInst>(
          instruction)) {
    return shapeOf(of(instruction.getOperand(0)), type);
  }
  if (const auto* element = dyn_cast<GetElementPtrInst>(&instruction)) {
    Progression sum = of(element->getPointerOperand());
    for (auto index = gep_type_begin(element); index != gep_type_end(element); ++index) {
      if (index.isStruct()) continue;
      sum = sum + of(index.getOperand()) * index.getSequentialElementStride(instruction.getDataLayout());
    }
    return shapeOf(sum, type);
  }
  return Shape::varying();
}

}  // namespace poclstatic::cpu
