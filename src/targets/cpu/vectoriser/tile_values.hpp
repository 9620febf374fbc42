#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "targets/cpu/vectoriser/shapes.hpp"
#include "targets/cpu/vectoriser/tile.hpp"

namespace poclstatic::cpu {

using Builder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

/// The shapes of a region's values along both axes of a tile.
class TileShapes {
 public:
  TileShapes(const BlockOrder& order, const Tile& tile);

  Shape alongLanes(const llvm::Value* value) const { return lanes_ ? (*lanes_)[value] : Shape::uniform(); }
  Shape alongRows(const llvm::Value* value) const { return rows_ ? (*rows_)[value] : Shape::uniform(); }
  bool variesByLane(const llvm::Value* value) const { return !alongLanes(value).isUniform(); }
  bool variesByRow(const llvm::Value* value) const { return !alongRows(value).isUniform(); }
  bool varies(const llvm::Value* value) const { return variesByLane(value) || variesByRow(value); }

 private:
  std::optional<Shapes> lanes_;
  std::optional<Shapes> rows_;
};

/// Which of a tile's work-items are at a block.
struct Mask {
  llvm::SmallVector<llvm::Value*, 4> parts;  // by row, then register; one row when all are alike
  bool full = false;
  bool leads = false;  // the first lane of every row is on
  bool occupied = true;
};

/// What a region's values become in a tile. A value has one copy, or one per row. Each copy has a lead,
/// its first lane, if it is affine; and parts, one per register, unless the lead says it all. The part
/// of a vector or an aggregate is an aggregate of the parts of its elements.
class TileValues {
 public:
  TileValues(Builder& builder, const Tile& tile, const TileShapes& shapes)
      : builder(builder), tile(tile), shapes(shapes) {}

  unsigned rowsOf(const llvm::Value* value) const { return shapes.variesByRow(value) ? tile.rows : 1; }
  bool hasLead(const llvm::Value* value) const { return shapes.alongLanes(value).isAffine(); }
  bool hasParts(const llvm::Value* value) const { return !shapes.alongLanes(value).isExact(); }

  llvm::Value* lead(llvm::Value* value, unsigned row);
  llvm::Value* part(llvm::Value* value, unsigned row, unsigned reg);
  void setLead(const llvm::Value* value, unsigned row, llvm::Value* lead) { leads_[{value, row}] = lead; }
  void setPart(const llvm::Value* value, unsigned row, unsigned reg, llvm::Value* part) {
    parts_[{value, row * tile.registers + reg}] = part;
  }

  /// The lanes that need one part of `user`: where that has one copy, those of any row.
  llvm::Value* active(const Mask& mask, const llvm::Value* user, unsigned row, unsigned reg);
  /// Whether any lane needs one row of `user`, or with no user whether any is on at all.
  llvm::Value* anyActive(const Mask& mask, const llvm::Value* user = nullptr, unsigned row = 0);

  llvm::Type* partType(llvm::Type* type) const;
  llvm::Value* splat(llvm::Value* scalar);
  /// The numbers `first`, `first + step`, and so on, one per lane.
  llvm::Constant* steps(llvm::Type* type, int64_t first, int64_t step) const;
  llvm::Value* extractLane(llvm::Value* part, llvm::Type* type, llvm::Value* lane);
  llvm::Value* insertLane(llvm::Value* part, llvm::Value* scalar, llvm::Value* lane);
  llvm::Value* blend(llvm::Value* lanes, llvm::Value* on, llvm::Value* off);
  /// Gives each lane the element of `source` that its index names.
  llvm::Value* permute(llvm::Value* source, llvm::Value* indices);
  /// A mask's part as an integer.
  llvm::Value* bitsOf(llvm::Value* lanes) {
    return builder.CreateBitCast(lanes, builder.getIntNTy(tile.width));
  }

  /// Branches on a condition and joins the two results, which may be null.
  llvm::Value* choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> usual,
                      llvm::function_ref<llvm::Value*()> otherwise);
  llvm::BasicBlock* newBlock();
  /// The builder simplifies as it goes, so it must never see an unfinished phi. Loops use variables.
  llvm::AllocaInst* newVariable(llvm::Type* type);
  llvm::Value* read(llvm::AllocaInst* variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

  Builder& builder;
  const Tile tile;
  const TileShapes& shapes;

 private:
  llvm::Value* element(llvm::Value* whole, unsigned index);
  llvm::Value* assemble(llvm::Type* type, llvm::function_ref<llvm::Value*(unsigned)> elementAt);

  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> leads_;
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> parts_;
};

}  // namespace poclstatic::cpu
