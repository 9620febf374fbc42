#pragma once

#include "targets/cpu/vectoriser/schedule.hpp"

namespace poclstatic::cpu {

/// How a value differs between neighbouring work-items that reach it together.
struct Shape {
  enum class Kind : uint8_t {
    Unknown,  // not analysed yet
    Exact,    // by `stride`, in bytes for a pointer
    Wrapped,  // by `stride` in the low `bits`, at least 32: an index that was widened and may have wrapped
    Varying,
  };
  Kind kind = Kind::Unknown;
  uint8_t bits = 64;
  int64_t stride = 0;

  static Shape uniform() { return {Kind::Exact}; }
  static Shape varying() { return {Kind::Varying}; }

  bool isUniform() const { return kind == Kind::Exact && stride == 0; }
  bool isExact() const { return kind == Kind::Exact; }
  bool isAffine() const { return kind == Kind::Exact || kind == Kind::Wrapped; }
  bool operator==(const Shape&) const = default;
};

/// Which work-items an analysis compares.
enum class Along : uint8_t {
  Group,  // all of a group
  Lanes,  // those of a vector, which hold a whole sub-group if the kernel has any
  Rows,   // the copies of that vector in a tile
};

/// The shape of each value of a function along one axis.
class Shapes {
 public:
  Shapes(const BlockOrder& order, unsigned axis, Along along);

  Shape operator[](const llvm::Value* value) const;
  bool varies(const llvm::Value* value) const { return !(*this)[value].isUniform(); }
  const Schedule& schedule() const { return schedule_; }

 private:
  Shape derive(const llvm::Instruction& instruction) const;
  Shape deriveCall(const llvm::CallInst& call) const;
  Shape deriveArithmetic(const llvm::Instruction& instruction) const;

  unsigned axis_;
  Along along_;
  /// Until placePrivateMemory, one address stands for each work-item's own array. Only an analysis along the
  /// group heeds that; the others then serve estimates.
  bool hasUnplacedArrays_ = false;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  Schedule schedule_;
};

/// Shapes along each axis of a whole group.
struct GroupShapes : std::vector<Shapes> {
  GroupShapes(const BlockOrder& order, unsigned axes, Along along = Along::Group) {
    for (unsigned axis = 0; axis < axes; ++axis) emplace_back(order, axis, along);
  }
  bool varies(const llvm::Value* value) const {
    return llvm::any_of(*this, [&](const Shapes& along) { return along.varies(value); });
  }
  /// Either all of the group's work-items reach this position in the order, or none does.
  bool allPass(unsigned position) const {
    return llvm::all_of(*this, [&](const Shapes& along) { return along.schedule()[position].complete; });
  }
};

/// Promises how what a load gives differs along each axis.
void promiseShapes(llvm::LoadInst& load, const std::array<Shape, 3>& byAxis);

}  // namespace poclstatic::cpu
