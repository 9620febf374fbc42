// Atomics, barriers and fences. A scope or an order that is not a constant is taken at its strongest.
// So is the scope of every atomic, because producers write Workgroup for OpenCL C 1.x's global atomics.

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

using Order = llvm::AtomicOrdering;
using Rmw = llvm::AtomicRMWInst;

struct Update {
  spv::Op opcode;
  Rmw::BinOp operation;
};

constexpr auto updates = std::to_array<Update>({
    {spv::OpAtomicExchange, Rmw::Xchg},
    {spv::OpAtomicIIncrement, Rmw::Add},
    {spv::OpAtomicIDecrement, Rmw::Sub},
    {spv::OpAtomicIAdd, Rmw::Add},
    {spv::OpAtomicISub, Rmw::Sub},
    {spv::OpAtomicSMin, Rmw::Min},
    {spv::OpAtomicUMin, Rmw::UMin},
    {spv::OpAtomicSMax, Rmw::Max},
    {spv::OpAtomicUMax, Rmw::UMax},
    {spv::OpAtomicAnd, Rmw::And},
    {spv::OpAtomicOr, Rmw::Or},
    {spv::OpAtomicXor, Rmw::Xor},
    {spv::OpAtomicFAddEXT, Rmw::FAdd},
    {spv::OpAtomicFMinEXT, Rmw::FMin},
    {spv::OpAtomicFMaxEXT, Rmw::FMax},
});

uint64_t semantics(Translation& t, size_t index) { return t.constantOrNone(index).value_or(UINT64_MAX); }

Order order(Translation& t, size_t index) {
  const uint64_t mask = semantics(t, index);
  if (mask & spv::MemorySemanticsSequentiallyConsistentMask) return Order::SequentiallyConsistent;
  const bool acquires = mask & (spv::MemorySemanticsAcquireMask | spv::MemorySemanticsAcquireReleaseMask);
  const bool releases = mask & (spv::MemorySemanticsReleaseMask | spv::MemorySemanticsAcquireReleaseMask);
  if (acquires) return releases ? Order::AcquireRelease : Order::Acquire;
  return releases ? Order::Release : Order::Monotonic;
}

/// As in OpenCL C, the exchanges order other accesses too, since programs build locks from them.
Order exchangeOrder(Translation& t) {
  return llvm::getMergedAtomicOrdering(order(t, 2), Order::AcquireRelease);
}

/// What remains of an order for an access that only reads, or only writes.
Order readOrder(Order order) {
  if (order == Order::Release) return Order::Monotonic;
  return order == Order::AcquireRelease ? Order::Acquire : order;
}

Order writeOrder(Order order) {
  if (order == Order::Acquire) return Order::Monotonic;
  return order == Order::AcquireRelease ? Order::Release : order;
}

llvm::Align atomicAlignment(Translation& t, llvm::Type* type) {
  t.expect(isStandardNumber(type) && !type->isVectorTy(),
           "the type must be a scalar of 8, 16, 32 or 64 bits");
  return llvm::Align(type->getScalarSizeInBits() / 8);
}

llvm::Value* atomicLoad(Translation& t) {
  const llvm::Align alignment = atomicAlignment(t, t.resultType());
  llvm::LoadInst* load = t.builder.CreateAlignedLoad(t.resultType(), t.pointer(0).ir, alignment);
  load->setAtomic(readOrder(order(t, 2)));
  return load;
}

llvm::Value* atomicStore(Translation& t, llvm::Value* value) {
  llvm::StoreInst* store =
      t.builder.CreateAlignedStore(value, t.pointer(0).ir, atomicAlignment(t, value->getType()));
  store->setAtomic(writeOrder(order(t, 2)));
  return store;
}

llvm::Value* atomicUpdate(Translation& t, Rmw::BinOp operation, llvm::Value* value) {
  t.expect(operation == Rmw::Xchg || Rmw::isFPOperation(operation) == value->getType()->isFloatingPointTy(),
           "the operation does not suit the type");
  return t.builder.CreateAtomicRMW(operation, t.pointer(0).ir, value, atomicAlignment(t, value->getType()),
                                   operation == Rmw::Xchg ? exchangeOrder(t) : order(t, 2));
}

llvm::Value* compareExchange(Translation& t) {
  llvm::Type* type = t.integerResult();
  const llvm::Align alignment = atomicAlignment(t, type);
  llvm::Value* pair = t.builder.CreateAtomicCmpXchg(t.pointer(0).ir, t.operand(5, type), t.operand(4, type),
                                                    alignment, exchangeOrder(t), readOrder(exchangeOrder(t)));
  return t.builder.CreateExtractValue(pair, 0);
}

/// The CLK_*_MEM_FENCE bits.
Argument fenceFlags(Translation& t, size_t index) {
  const uint64_t mask = semantics(t, index);
  return asUnsigned(t.builder.getInt32((mask & spv::MemorySemanticsWorkgroupMemoryMask ? 1 : 0) |
                                       (mask & spv::MemorySemanticsCrossWorkgroupMemoryMask ? 2 : 0) |
                                       (mask & spv::MemorySemanticsImageMemoryMask ? 4 : 0)));
}

Argument enumerator(Translation& t, const char* enumeration, uint32_t value) {
  Argument argument(t.builder.getInt32(value));
  argument.enumeration = enumeration;
  return argument;
}

Argument memoryScope(Translation& t, size_t index) {
  // OpenCL C's numbers for CrossDevice, Device, Workgroup, Subgroup and Invocation.
  constexpr std::array scopes{3U, 2U, 1U, 4U, 0U};
  const uint64_t scope = t.constantOrNone(index).value_or(spv::ScopeCrossDevice);
  t.expect(scope < scopes.size(), "the memory scope is not supported");
  return enumerator(t, "memory_scope", scopes[scope]);
}

}  // namespace

Outcome translateSynchronisation(Translation& t) {
  llvm::Type* none = t.builder.getVoidTy();
  if (const auto* update = lookUp(updates, t.opcode())) {
    const bool steps = t.opcode() == spv::OpAtomicIIncrement || t.opcode() == spv::OpAtomicIDecrement;
    return atomicUpdate(t, update->operation,
                        steps ? llvm::ConstantInt::get(t.integerResult(), 1) : t.operand(3, t.resultType()));
  }
  switch (t.opcode()) {
    case spv::OpAtomicLoad: return atomicLoad(t);
    case spv::OpAtomicStore: return atomicStore(t, t.operand(3));
    case spv::OpAtomicCompareExchange:
    case spv::OpAtomicCompareExchangeWeak: return compareExchange(t);
    case spv::OpAtomicFlagTestAndSet:
      return t.builder.CreateIsNotNull(atomicUpdate(t, Rmw::Xchg, t.builder.getInt32(1)));
    case spv::OpAtomicFlagClear: return atomicStore(t, t.builder.getInt32(0));
    case spv::OpControlBarrier:
      return t.builtin(t.isSubGroupScope(0) ? "sub_group_barrier" : "work_group_barrier", none,
                       {fenceFlags(t, 2), memoryScope(t, 1)});
    case spv::OpMemoryBarrier: {
      // Khronos's translator writes mem_fence with no order, so none is taken as that fence's.
      const Order stated = order(t, 1);
      const Order fence = stated == Order::Monotonic ? Order::AcquireRelease : stated;
      return t.builtin(
          "atomic_work_item_fence", none,
          {fenceFlags(t, 1), enumerator(t, "memory_order", static_cast<uint32_t>(llvm::toCABI(fence))),
           memoryScope(t, 0)});
    }
    default: return std::nullopt;
  }
}

}  // namespace poclstatic::spirv
