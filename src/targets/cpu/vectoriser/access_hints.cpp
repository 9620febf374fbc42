#include "targets/cpu/vectoriser/access_hints.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Looking at the addresses costs a fraction of a gather, and is lost on a lookup in a short table and on a
/// row that was computed in floating point.
bool mayBeConsecutive(GetElementPtrInst& element, const TileShapes& shapes,
                      const DenseSet<const Value*>& fromSlopes) {
  constexpr unsigned tableIndexBits = 8;
  const auto isShort = [&](const Value* index) {
    return shapes.variesByLane(index) &&
           computeKnownBits(index, element.getDataLayout()).countMaxActiveBits() <= tableIndexBits;
  };
  const bool isTable = element.getAddressSpace() != localSpace && any_of(element.indices(), isShort);
  return element.getAddressSpace() != privateSpace && !isTable && !fromSlopes.contains(&element);
}

}  // namespace

void hintAccesses(Function& region, const Tile& tile, const VectorUnit& unit) {
  const BlockOrder order(region);
  const TileShapes shapes(order, tile);
  const auto fromFloats = dependentsOf(region, [&](const Instruction& source) {
    return source.getType()->isFloatingPointTy() && shapes.variesByLane(&source);
  });
  const auto fromSlopes = dependentsOf(region, [&](const Instruction& source) {
    return is_contained({Instruction::Mul, Instruction::Shl}, source.getOpcode()) &&
           fromFloats.contains(&source);
  });
  SmallVector<Instruction*> uniformLoads;
  SmallVector<Instruction*> irregular;
  const auto isInLoop = [&](const Instruction& access) {
    return order.loops().getLoopFor(access.getParent());
  };
  for (Instruction& access : instructions(region)) {
    const Value* address = getLoadStorePointerOperand(&access);
    if (isa<LoadInst>(access) && !shapes.varies(&access) && !isInLoop(access))
      uniformLoads.push_back(&access);
    if (isa_and_present<GetElementPtrInst>(address) && !shapes.alongLanes(address).isAffine())
      irregular.push_back(&access);
  }
  // Each mark multiplies the code of its access.
  constexpr size_t mostMarks = 256;
  if (irregular.size() * tile.registers * tile.rows > mostMarks) irregular.clear();
  for (Instruction* access : irregular) {
    auto& element = *cast<GetElementPtrInst>(getLoadStorePointerOperand(access));
    if (tableOf(*access, shapes, unit)) markLookup(*access);
    if (!isInLoop(*access) && mayBeConsecutive(element, shapes, fromSlopes)) markOftenContiguous(*access);
  }

  // Loads that all tiles share are moved out of the loop over tiles, but only as far as the stack if they are
  // many. Without the names of their objects they stay.
  if (uniformLoads.size() <= unit.registerCount) return;
  for (Instruction* load : uniformLoads) load->setMetadata(LLVMContext::MD_tbaa, nullptr);
}

}  // namespace poclstatic::cpu
