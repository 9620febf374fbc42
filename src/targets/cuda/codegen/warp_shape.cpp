// Memory is served in sectors. Where the neighbours along a row reach different ones, and those down a column
// the same, a warp that spans several rows needs fewer.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cuda/codegen/evolution.hpp"
#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr double sectorSize = 32;
/// Stands for every unknown number, such as a pitch.
constexpr uint64_t typicalNumber = 101;
/// Whole rows are better for the caches, so the gain must be clear.
constexpr double worthwhileShare = 0.75;

/// Evaluates an address in the loops' first round, for a typical thread or its neighbour along an axis.
class Sample : public SCEVRewriteVisitor<Sample> {
 public:
  Sample(ScalarEvolution& values, std::optional<unsigned> axis) : SCEVRewriteVisitor(values), axis_(axis) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is how the visitor is customised
  const SCEV* visitAddRecExpr(const SCEVAddRecExpr* steps) { return visit(steps->getStart()); }
  const SCEV* visitUnknown(const SCEVUnknown* unknown) {
    if (!unknown->getType()->isIntegerTy()) return unknown;
    const auto* call = dyn_cast<CallInst>(unknown->getValue());
    const bool moves =
        call && axis_ && (call->getIntrinsicID() == threadIndex[*axis_] || (axis_ == 1 && isPosition(*call)));
    return SE.getConstant(
        APInt(64, typicalNumber + (moves ? 1 : 0)).zextOrTrunc(unknown->getType()->getIntegerBitWidth()));
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  std::optional<unsigned> axis_;
};

}  // namespace

size_t chooseWarpWidth(Function& entry) {
  Evolution evolution(entry);
  ScalarEvolution& values = evolution.values;
  constexpr std::array<size_t, 3> widths{warpSize, 16, 8};
  std::array<double, widths.size()> sectors{};
  Sample own(values, std::nullopt);
  std::array neighbours{Sample(values, 0), Sample(values, 1)};
  for (Instruction& access : instructions(entry)) {
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || getLoadStoreAddressSpace(&access) != globalSpace) continue;
    const SCEV* address = values.getSCEV(pointer);
    const auto span = [&](unsigned axis, size_t threads) {
      const auto* stride =
          dyn_cast<SCEVConstant>(values.getMinusSCEV(neighbours[axis].visit(address), own.visit(address)));
      const double bytes = stride ? std::min(stride->getAPInt().abs().roundToDouble(), sectorSize) : 0;
      return std::max(1.0, bytes * static_cast<double>(threads) / sectorSize);
    };
    for (const auto [width, total] : zip(widths, sectors))
      total += weightOf(access, evolution.loops) * span(0, width) * span(1, warpSize / width);
  }
  const auto* fewest = min_element(sectors);
  return *fewest < worthwhileShare * sectors.front() ? widths[fewest - sectors.begin()] : warpSize;
}

}  // namespace poclstatic::cuda
