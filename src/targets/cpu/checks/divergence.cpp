#include "targets/cpu/checks/divergence.hpp"

#include <llvm/IR/InstIterator.h>

#include "targets/cpu/checks/check_builder.hpp"
#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// It has the arguments of the report, but for the number that arrived.
constexpr StringLiteral arrivalMarker = "check.arrival";
constexpr unsigned arrivedOperand = 1;
constexpr unsigned expectedOperand = 2;

void checkSubGroup(Instruction& barrier, const KernelInfo& info) {
  CheckBuilder builder(&barrier);
  Value* present = callPrimitive(builder, Primitive::Ballot, 0, builder.getInt32Ty(), builder.getInt32(1));
  Value* arrived =
      builder.CreateZExt(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, present), builder.getInt64Ty());
  Value* size = builder.subGroupSize();
  Value* first = builder.CreateMul(builder.CreateUDiv(builder.linearLocalId(), size), size);
  Value* expected =
      builder.CreateBinaryIntrinsic(Intrinsic::umin, size, builder.CreateSub(builder.groupSize(), first));
  builder.enterIf(builder.CreateICmpNE(arrived, expected));
  SmallVector<Value*> arguments{builder.site(Site::SubGroupBarrier, info), arrived, expected};
  append_range(arguments, builder.globalId());
  builder.callOut(reportBarrierName, arguments);
}

/// The first to go on takes the count. The kernel's own barrier then keeps it from coming round again
/// before the rest have looked.
void countArrivals(CallInst& marker, uint64_t place) {
  CheckBuilder builder(&marker);
  const auto counter = [&] {
    return callPrimitive(builder, Primitive::LocalVariable, place, builder.getPtrTy(localSpace));
  };
  builder.CreateAtomicRMW(AtomicRMWInst::Add, counter(), builder.getInt32(1), {}, AtomicOrdering::Monotonic);
  callPrimitive(builder, Primitive::Barrier, 0, builder.getVoidTy());
  Value* arrived =
      builder.CreateZExt(builder.CreateLoad(builder.getInt32Ty(), counter()), builder.getInt64Ty());
  builder.CreateStore(builder.getInt32(0), counter());
  SmallVector<Value*> arguments(marker.args());
  arguments[arrivedOperand] = arrived;
  builder.enterIf(builder.CreateAnd(builder.CreateIsNotNull(arrived),
                                    builder.CreateICmpNE(arrived, arguments[expectedOperand])));
  builder.callOut(reportBarrierName, arguments);
}

}  // namespace

void checkSubGroupBarriers(llvm::Module& module, const KernelInfo& info) {
  for (const StringRef name : subGroupBarrierNames) {
    for (CallInst* barrier : callsOf(module, name)) checkSubGroup(*barrier, info);
  }
}

void markBarriers(Function& kernel, const KernelInfo& info) {
  for (Instruction* barrier : barriersOf(kernel)) {
    CheckBuilder builder(barrier);
    SmallVector<Value*> arguments{builder.site(Site::GroupBarrier, info), builder.getInt64(0),
                                  builder.groupSize()};
    append_range(arguments, builder.globalId());
    builder.callOut(arrivalMarker, arguments);
  }
}

void checkBarriers(Function& body, const Geometry& geometry, uint64_t& localVariableBytes) {
  if (callsOf(*body.getParent(), arrivalMarker).empty()) return;
  normaliseControlFlow(body);
  const auto markers = callsOf(*body.getParent(), arrivalMarker);
  SmallVector<CallInst*> doubtful;
  // Groups of one have been dissolved.
  if (geometry.walk != Geometry::Walk::Range) {
    const BlockOrder order(body);
    const GroupShapes shapes(order, geometry.axes());
    copy_if(markers, std::back_inserter(doubtful), [&](CallInst* marker) {
      return marker->getFunction() == &body && !shapes.allPass(order.positionOf(marker->getParent()));
    });
  }
  if (!doubtful.empty()) {
    CheckBuilder builder(body.getEntryBlock().getTerminator());
    builder.enterIf(builder.CreateIsNull(geometry.linearId(builder)));
    for (const auto& [index, marker] : enumerate(doubtful)) {
      const uint64_t place = localVariableBytes + index * sizeof(uint32_t);
      builder.CreateStore(builder.getInt32(0), callPrimitive(builder, Primitive::LocalVariable, place,
                                                             builder.getPtrTy(localSpace)));
      countArrivals(*marker, place);
    }
    localVariableBytes += roundUp(doubtful.size() * sizeof(uint32_t), arenaAlignment);
  }
  for (CallInst* marker : markers) marker->eraseFromParent();
}

}  // namespace poclstatic::cpu
