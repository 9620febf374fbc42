#include "targets/cpu/debugging/report.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <set>

#include "compiler/source_marks.hpp"
#include "runtime/text.hpp"
#include "targets/cpu/checks/check_builder.hpp"
#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/waiting.hpp"
#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

unsigned lineOf(const Instruction& instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
}

std::string at(const Instruction& instruction) {
  return lineOf(instruction) != 0 ? " at " + sourceLine(instruction.getDebugLoc()) : "";
}

std::string axisName(unsigned axis) { return {static_cast<char>('x' + axis)}; }

std::string tileText(const Tile& tile) {
  if (tile.width == 1)
    return tile.rows == 1 ? "width 1"
                          : "width 1, with " + std::to_string(tile.rows) + " work-items interleaved";
  std::string text = "width " + std::to_string(tile.width) + " along " + axisName(tile.laneAxis);
  if (tile.registers > 1) text += ", " + std::to_string(tile.registers) + " vectors at a time";
  if (tile.rows > 1) text += ", " + std::to_string(tile.rows) + " rows along " + axisName(tile.rowAxis);
  return text;
}

std::string calleeName(const CallInst& call) {
  const std::string name = demangle(call.getCalledOperand()->getName().rtrim('.'));
  return "'" + name.substr(0, name.find('(')) + "'";
}

/// The remarks on one version of a region, as it would run in `tile`.
class Remarks {
 public:
  Remarks(Function& body, const Tile& tile) : order_(body), shapes_(order_, tile), tile_(tile) {}

  void addTo(std::set<std::pair<unsigned, std::string>>& lines, const std::string& prefix) const {
    for (BasicBlock* block : order_.blocks()) {
      const bool isRare = order_.nodes()[order_.positionOf(block)].isRare;
      for (Instruction& instruction : *block) {
        const std::string remark = shapes_.variesByLane(&instruction) ? remarkOn(instruction) : "";
        if (remark.empty()) continue;
        const std::string place =
            lineOf(instruction) != 0 ? sourceLine(instruction.getDebugLoc()) + ": " : "";
        lines.emplace(lineOf(instruction),
                      (Twine(place) + prefix + remark + (isRare ? " (on a rare path)" : "")).str());
      }
    }
  }

 private:
  std::string remarkOn(Instruction& instruction) const {
    if (primitiveOf(&instruction) || isa<PHINode>(instruction) || instruction.isTerminator()) return "";
    if (isa<LoadInst, StoreInst>(instruction) && hasVectorForm(instruction))
      return remarkOnAccess(instruction);
    if (instruction.isAtomic()) {
      const bool isJoined =
          isa<AtomicRMWInst>(instruction) && !shapes_.variesByLane(instruction.getOperand(0));
      return isJoined ? "" : "scalarised atomic: no vector instruction is atomic";
    }
    if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() > 32)
      return isa<Constant>(instruction.getOperand(1)) ? "" : "scalarised division: the integers have 64 bits";
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || hasVectorForm(instruction) || call->getIntrinsicID() == Intrinsic::prefetch) return "";
    if (isa<MemIntrinsic>(call)) return "scalarised copy: it moves a whole struct or array";
    const Function* callee = call->getCalledFunction();
    const char* reason = isa<IntrinsicInst>(call)             ? "it has no vector form"
                         : !callee || callee->isDeclaration() ? "it is the runtime's"
                         : !callee->hasFnAttribute(ownFunctionAttribute)
                             ? "this part of a built-in is kept out of line"
                         : callee->hasFnAttribute(Attribute::NoInline) ? "it is marked noinline"
                                                                       : "it is too large to inline";
    return "scalarised call of " + calleeName(*call) + ": " + reason;
  }

  std::string remarkOnAccess(Instruction& instruction) const {
    const Value* address = getLoadStorePointerOperand(&instruction);
    const Shape shape = shapes_.alongLanes(address);
    const Access access(instruction, shape);
    const Access::Pattern pattern = access.pattern;
    if (pattern != Access::Pattern::Strided && pattern != Access::Pattern::Scattered) return "";
    if (isLookup(instruction) || transposes(instruction, shapes_, {{}, true})) return "";
    const std::string kind =
        (isa<LoadInst>(instruction) ? "gather" : "scatter") +
        (access.components > 1 ? " of " + std::to_string(access.components) + " elements at a time: " : ": ");
    if (pattern == Access::Pattern::Strided) {
      return kind + "neighbours along " + axisName(tile_.laneAxis) + " are " +
             std::to_string(std::abs(shape.stride)) + " bytes apart";
    }
    if (address->getType()->getPointerAddressSpace() == privateSpace)
      return kind + "the work-items have different indices into a private array";
    return kind + "the address " + causeOf(*cast<Instruction>(address)) +
           (isOftenContiguous(instruction) ? "; where it is contiguous, a plain move is used" : "");
  }

  /// The step at which a value stops changing by a constant from each work-item to the next.
  std::string causeOf(const Instruction& value) const {
    const Instruction* step = &value;
    while (!isa<PHINode, LoadInst>(step) && !step->isAtomic()) {
      const auto* source = find_if(step->operands(), [&](const Value* operand) {
        return !shapes_.alongLanes(operand).isAffine() && !operand->getType()->isIntegerTy(1);
      });
      if (source == step->op_end()) break;
      step = cast<Instruction>(*source);
    }
    const std::string where = at(*step);
    if (step->isAtomic()) return "depends on the atomic operation" + where;
    if (isa<LoadInst>(step)) {
      return step->getOperand(0)->getType()->getPointerAddressSpace() == privateSpace
                 ? "depends on a value from a private array, or from before a barrier"
                 : "depends on the value loaded" + where;
    }
    if (isa<PHINode>(step))
      return "depends on the path that each work-item took through a branch or a loop" + where;
    if (isa<SelectInst, MinMaxIntrinsic>(step)) return "is chosen or clamped" + where;
    if (isa<CallInst>(step)) return "depends on the call" + where;
    if (step->getType()->isFPOrFPVectorTy()) return "is computed in floating point" + where;
    if (step->isIntDivRem()) return "comes from the division" + where;
    const auto varies = [&](const Value* operand) { return shapes_.variesByLane(operand); };
    if (step->getOpcode() == Instruction::Mul && all_of(step->operands(), varies))
      return "comes from the product of two values that vary" + where;
    if (is_contained({Instruction::Mul, Instruction::Shl}, step->getOpcode()))
      return "has a stride that is not known when compiling" +
             (where.empty() ? "" : ", from the product" + where);
    if (isa<CastInst>(step)) return "passes through fewer than 32 bits" + where;
    return "comes from the shift, mask or remainder" + where;
  }

  const BlockOrder order_;
  const TileShapes shapes_;
  const Tile tile_;
};

/// Empty if vectors were possible, but judged to be slower.
std::string whyNoVectors(Function& body, const PlanRequest& request) {
  if (request.forced.width == 1) return "the build options ask for it";
  if (request.mayWait && request.keepsVectors) {
    const Instruction* awaited = findWaiting(body).lock;
    return awaited ? "a loop ends on the atomic or volatile access" + at(*awaited) +
                         ", so it may wait for another work-item"
                   : "a loop in the kernel may wait for another work-item";
  }
  const Size3& extent = request.typicalExtent;
  if (extent[0] == 1 && extent[1] == 1) return "there is only one work-item in a row";
  return request.keepsVectors ? "the kernel's own vector types are estimated to be faster whole" : "";
}

std::string reportRegion(const Plan& plan, const PlanRequest& request) {
  Function& body = *(plan.fast ? plan.fast : plan.careful).body;
  std::string text = tileText(plan.tile());
  std::set<std::pair<unsigned, std::string>> lines;
  if (plan.tile().width > 1) {
    Remarks(body, plan.tile()).addTo(lines, "");
  } else if (const std::string reason = whyNoVectors(body, request); !reason.empty()) {
    text += ", because " + reason;
  } else {
    text += ", because vectors are estimated to be slower";
    Remarks(body, {0, request.memory.unit.naturalWidth()}).addTo(lines, "vectors would need a ");
  }
  for (const auto& [line, remark] : lines) text += "\n    " + printable(remark);
  return text;
}

/// A region ends by storing the number of the next, where the barrier was.
std::map<uint64_t, const Instruction*> findBarriers(ArrayRef<Plan> plans) {
  std::map<uint64_t, const Instruction*> barriers;
  for (const Plan& plan : plans) {
    for (const Instruction& store : instructions((plan.careful ? plan.careful : plan.fast).body)) {
      const auto slot = isa<StoreInst>(store) ? primitiveOf(store.getOperand(1)) : std::nullopt;
      if (!slot || slot->kind != Primitive::Slot || slot->index > pausedRegionSlot) continue;
      if (const auto* region = dyn_cast<ConstantInt>(store.getOperand(0)))
        barriers[region->getZExtValue()] = &store;
    }
  }
  return barriers;
}

}  // namespace

std::string reportPlans(const Regions& regions, ArrayRef<Plan> plans, const PlanRequest& request) {
  const auto barriers = findBarriers(plans);
  std::multimap<unsigned, std::string> byLine;
  for (const auto& [index, region] : enumerate(regions.list)) {
    const auto found = barriers.find(index);
    const Instruction* barrier = found != barriers.end() ? found->second : nullptr;
    const std::string start = index == 0       ? "from the start"
                              : region.resumes ? "in each round, taken breadth-first, of the loop"
                                               : "after the barrier";
    byLine.emplace(barrier ? lineOf(*barrier) : 0, "  " + printable(start + (barrier ? at(*barrier) : "")) +
                                                       ": " + reportRegion(plans[index], request) + '\n');
  }
  std::string report;
  for (const auto& [line, text] : byLine) report += text;
  return report;
}

}  // namespace poclstatic::cpu
