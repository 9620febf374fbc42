#pragma once

#include <llvm/IR/IRBuilder.h>

#include "runtime/module.hpp"

namespace poclstatic::cpu {

/// How the driver walks a launch, and so what Primitive::Item means.
struct Geometry {
  enum class Walk : uint8_t {
    Range,      // nothing can observe groups: an item is a global id less the offset
    Group,      // an item is a local id
    FlatGroup,  // item 0 is the linear local id
    Blocks,     // a range, in pieces of a row that stand in for groups
  };
  Walk walk = Walk::Group;
  unsigned dimensions = 3;
  bool uniformGroups = false;
  bool reversesAxes = false;  // of a range: item 0 lies along z
  bool smallIds = false;      // every global id is below 2^31
  Size3 localSize{};          // zero where it is not known

  /// How many axes the items have.
  unsigned axes() const { return walk == Walk::FlatGroup || walk == Walk::Blocks ? 1 : dimensions; }
  /// Of items in a group; zero where it is not known.
  size_t knownExtent(unsigned axis) const;

  llvm::Value* item(llvm::IRBuilderBase& builder, unsigned axis) const;
  llvm::Value* extent(llvm::IRBuilderBase& builder, unsigned axis) const;
  llvm::Value* groupId(llvm::IRBuilderBase& builder, unsigned axis) const;
  llvm::Value* localId(llvm::IRBuilderBase& builder, unsigned axis) const;
  llvm::Value* enqueuedSize(llvm::IRBuilderBase& builder, unsigned axis) const;
  llvm::Value* actualSize(llvm::IRBuilderBase& builder, unsigned axis) const;
  /// What an item of the range is in terms of blocks.
  llvm::Value* blockItem(llvm::IRBuilderBase& builder, unsigned axis) const;
  llvm::Value* linearId(llvm::IRBuilderBase& builder) const;
  /// How many work-items the group's state has room for.
  llvm::Value* capacity(llvm::IRBuilderBase& builder) const;

  /// Reads a number from the LaunchContext. Ids and sizes are `bounded` by smallIds.
  llvm::Value* field(llvm::IRBuilderBase& builder, size_t offset, unsigned axis = 0,
                     bool bounded = true) const;
};

/// Lays out what each work-item of a group keeps across barriers: an array for each value.
class GroupState {
 public:
  explicit GroupState(const Geometry& geometry) : geometry_(geometry) {}

  /// Returns the place of a new array whose elements have this size.
  uint64_t reserve(uint64_t size);
  /// The work-item's own element.
  llvm::Value* element(llvm::IRBuilderBase& builder, uint64_t place, uint64_t size) const;
  llvm::Value* array(llvm::IRBuilderBase& builder, uint64_t place) const;
  uint64_t bytesPerItem() const { return bytesPerItem_; }

 private:
  const Geometry& geometry_;
  uint64_t bytesPerItem_ = 0;
};

/// Says that an access touches one object, which no access with another name does.
void setObject(llvm::Instruction& access, const llvm::Twine& name);
/// Empty if the access could touch any.
llvm::StringRef objectOf(const llvm::Instruction& access);

}  // namespace poclstatic::cpu
