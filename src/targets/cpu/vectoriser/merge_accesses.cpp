#include "targets/cpu/vectoriser/merge_accesses.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/linear_address.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr unsigned longestRun = 16;
constexpr unsigned largestUnrolledBody = 60;

bool isCandidate(const Instruction& instruction, const TileShapes& shapes) {
  if (!isa<LoadInst, StoreInst>(instruction) || synchronises(instruction)) return false;
  const Type* type = getLoadStoreType(&instruction);
  if (!(type->isIntegerTy() || type->isFloatingPointTy()) ||
      !is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits())) {
    return false;
  }
  const Access access(instruction, shapes.alongLanes(getLoadStorePointerOperand(&instruction)));
  return access.pattern >= Access::Pattern::Interleaved;
}

bool mayConflict(const Instruction& first, const Instruction& second) {
  const MDNode* firstObject = first.getMetadata(LLVMContext::MD_tbaa);
  const MDNode* secondObject = second.getMetadata(LLVMContext::MD_tbaa);
  return (first.mayWriteToMemory() || second.mayWriteToMemory()) &&
         (!firstObject || !secondObject || firstObject == secondObject);
}

/// Accesses of one kind and size at constant distances, with nothing between them that conflicts.
struct Family {
  Instruction* leader;
  LinearAddress address;
  std::map<int64_t, Instruction*> members;
};

void merge(ArrayRef<std::pair<int64_t, Instruction*>> run) {
  const auto inOrder = [](const auto& left, const auto& right) {
    return left.second->comesBefore(right.second);
  };
  const bool loads = isa<LoadInst>(run.front().second);
  const auto [distance, place] = loads ? *min_element(run, inOrder) : *max_element(run, inOrder);
  IRBuilder<> builder(place);
  Value* address = builder.CreateInBoundsPtrAdd(getLoadStorePointerOperand(place),
                                                builder.getInt64(run.front().first - distance));
  auto* type = FixedVectorType::get(getLoadStoreType(place), run.size());
  const Align alignment = getLoadStoreAlignment(run.front().second);
  Instruction* merged = loads ? builder.CreateAlignedLoad(type, address, alignment) : nullptr;
  Value* stored = PoisonValue::get(type);
  for (const auto& [index, member] : enumerate(make_second_range(run))) {
    if (loads) {
      member->replaceAllUsesWith(
          builder.CreateBitCast(builder.CreateExtractElement(merged, index), member->getType()));
    } else {
      stored = builder.CreateInsertElement(
          stored, builder.CreateBitCast(member->getOperand(0), type->getElementType()), index);
    }
  }
  if (!loads) merged = builder.CreateAlignedStore(stored, address, alignment);
  merged->copyMetadata(*place, {LLVMContext::MD_tbaa});
  if (isStreaming(*place)) markStreaming(*merged);
  for (Instruction* member : make_second_range(run)) member->eraseFromParent();
}

void mergeRuns(const Family& family, int64_t size) {
  SmallVector<std::pair<int64_t, Instruction*>> run;
  const auto flush = [&] {
    if (run.size() > 1) merge(run);
    run.clear();
  };
  for (const auto& member : family.members) {
    if (!run.empty() && (member.first != run.back().first + size || run.size() == longestRun)) flush();
    run.emplace_back(member);
  }
  flush();
}

unsigned sizeOf(const Instruction& access) { return getLoadStoreType(&access)->getScalarSizeInBits() / 8; }

}  // namespace

void mergeAccesses(Function& region, const Tile& tile, const MemoryTraits& memory) {
  const BlockOrder order(region);
  const TileShapes shapes(order, tile.narrowest());
  std::vector<Family> families;
  for (BasicBlock& block : region) {
    SmallVector<size_t> open;
    for (Instruction& instruction : block) {
      if (!instruction.mayReadOrWriteMemory()) continue;
      std::optional<LinearAddress> address;
      if (isCandidate(instruction, shapes)) address.emplace(instruction, memory);
      bool joined = false;
      erase_if(open, [&](size_t index) {
        Family& family = families[index];
        const bool isAlike = address && !joined && family.leader->getOpcode() == instruction.getOpcode() &&
                             sizeOf(*family.leader) == sizeOf(instruction);
        if (const auto distance = isAlike ? address->distanceFrom(family.address) : std::nullopt) {
          joined =
              *distance % sizeOf(instruction) == 0 && family.members.emplace(*distance, &instruction).second;
          if (joined) return false;
        }
        return mayConflict(*family.leader, instruction);
      });
      if (!address || joined) continue;
      constexpr size_t maxOpen = 32;
      if (open.size() == maxOpen) open.erase(open.begin());
      open.push_back(families.size());
      families.push_back({&instruction, *address, {{0, &instruction}}});
    }
  }
  for (const Family& family : families) mergeRuns(family, sizeOf(*family.leader));
}

bool requestRowUnrolling(Function& region, const Tile& tile, const MemoryTraits& memory) {
  const BlockOrder order(region);
  const TileShapes shapes(order, tile.narrowest());
  bool requested = false;
  for (Loop* loop : order.loops().getLoopsInPreorder()) {
    BasicBlock* body = loop->getHeader();
    if (loop->getNumBlocks() != 1 || body->size() > largestUnrolledBody ||
        shapes.varies(body->getTerminator()))
      continue;
    unsigned walkedSize = 0;
    for (Instruction& access : *body) {
      if (!isCandidate(access, shapes)) continue;
      const auto step = LinearAddress(access, memory).stepIn(*loop);
      if (step && std::abs(*step) == sizeOf(access)) walkedSize = std::max(walkedSize, sizeOf(access));
    }
    if (walkedSize == 0) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", std::min(8U, 32 / walkedSize));
    requested = true;
  }
  return requested;
}

}  // namespace poclstatic::cpu
