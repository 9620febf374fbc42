// The atomic functions of OpenCL C 1.x and of C11, as LLVM's atomic instructions.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/builtins/expansion.hpp"

namespace poclstatic::builtins {
namespace {

using llvm::AtomicOrdering;
using llvm::Value;
using Operation = llvm::AtomicRMWInst::BinOp;

std::optional<uint64_t> constantAt(const Site& site, unsigned index) {
  if (index >= site.argumentCount()) return std::nullopt;
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(site.argument(index));
  return constant ? std::optional(constant->getLimitedValue()) : std::nullopt;
}

/// An order that is left out, or is known only at run time, is the strongest.
AtomicOrdering orderAt(const Site& site, unsigned index) {
  using Order = llvm::AtomicOrderingCABI;
  switch (constantAt(site, index).value_or(static_cast<uint64_t>(Order::seq_cst))) {
    case static_cast<uint64_t>(Order::relaxed): return AtomicOrdering::Monotonic;
    case static_cast<uint64_t>(Order::acquire): return AtomicOrdering::Acquire;
    case static_cast<uint64_t>(Order::release): return AtomicOrdering::Release;
    case static_cast<uint64_t>(Order::acq_rel): return AtomicOrdering::AcquireRelease;
    default: return AtomicOrdering::SequentiallyConsistent;
  }
}

/// A load cannot release and a store cannot acquire.
AtomicOrdering oneWay(AtomicOrdering order, AtomicOrdering allowed) {
  return order == AtomicOrdering::Monotonic || order == allowed ? order
                                                                : AtomicOrdering::SequentiallyConsistent;
}

/// The device's scope is LLVM's widest, since x86 takes any other to mean one thread.
llvm::SyncScope::ID scopeAt(const Site& site, unsigned index) {
  constexpr uint64_t workItem = 0;
  constexpr uint64_t workGroup = 1;
  constexpr uint64_t subGroup = 4;
  const auto scope = constantAt(site, index);
  const bool withinGroup = scope == workItem || scope == workGroup || scope == subGroup;
  if (!withinGroup) return llvm::SyncScope::System;
  return site.getContext().getOrInsertSyncScopeID("workgroup");
}

std::optional<Operation> operationNamed(std::string_view name, Kind kind) {
  llvm::StringSwitch<std::optional<Operation>> operation(name);
  if (kind == Kind::Float) {
    operation.Case("add", Operation::FAdd).Case("sub", Operation::FSub);
    operation.Case("min", Operation::FMin).Case("max", Operation::FMax);
  } else {
    operation.Case("add", Operation::Add).Case("sub", Operation::Sub);
    operation.Case("min", kind == Kind::Signed ? Operation::Min : Operation::UMin);
    operation.Case("max", kind == Kind::Signed ? Operation::Max : Operation::UMax);
    operation.Case("and", Operation::And).Case("or", Operation::Or).Case("xor", Operation::Xor);
  }
  return operation.Default(std::nullopt);
}

/// A call's object, and where its other arguments are.
class Atomic {
 public:
  explicit Atomic(const std::vector<Parameter>& parameters)
      : parameters_(parameters), object_{parameters[0].kind, parameters[0].bits} {}

  Expansion legacy(std::string_view name) const {
    if ((name == "inc" || name == "dec") && object_.isInteger() && parameters_.size() == 1) {
      return [object = object_, step = name == "inc" ? 1 : -1](Site& site) {
        Value* amount = llvm::ConstantInt::getSigned(typeOf(site.getContext(), object), step);
        return site.CreateAtomicRMW(Operation::Add, site.argument(0), amount, {}, AtomicOrdering::Monotonic);
      };
    }
    if (!isValue(1)) return {};
    // Programs build locks from the two exchanges, so those order other accesses as well.
    if (name == "cmpxchg" && object_.isInteger() && isValue(2)) {
      return [](Site& site) {
        Value* pair = site.CreateAtomicCmpXchg(site.argument(0), site.argument(1), site.argument(2), {},
                                               AtomicOrdering::AcquireRelease, AtomicOrdering::Acquire);
        return site.CreateExtractValue(pair, 0);
      };
    }
    const auto operation = name == "xchg" ? Operation::Xchg : operationNamed(name, object_.kind);
    if (!operation) return {};
    return [operation = *operation](Site& site) {
      const auto order =
          operation == Operation::Xchg ? AtomicOrdering::AcquireRelease : AtomicOrdering::Monotonic;
      return site.CreateAtomicRMW(operation, site.argument(0), site.argument(1), {}, order);
    };
  }

  Expansion standard(std::string_view name) const {
    if (name == "load") return [object = object_](Site& site) { return load(site, object); };
    if (name == "flag_test_and_set") return testAndSet;
    if (name == "flag_clear") return [](Site& site) { return store(site, site.getInt32(0), 1); };
    if (name == "compare_exchange_strong" || name == "compare_exchange_weak") {
      return isValue(2) && parameters_[1].pointer ? compareExchange : Expansion{};
    }
    if (!isValue(1)) return {};
    if (name == "init")
      return [](Site& site) { return site.CreateStore(site.argument(1), site.argument(0)); };
    if (name == "store") return [](Site& site) { return store(site, site.argument(1), 2); };
    std::optional<Operation> operation;
    if (name == "exchange") operation = Operation::Xchg;
    if (consume(name, "fetch_")) operation = operationNamed(name, object_.kind);
    if (!operation) return {};
    return [operation = *operation](Site& site) { return modify(site, operation, site.argument(1), 2); };
  }

 private:
  /// Signedness may differ, as when a ptrdiff_t is added to an atomic_uintptr_t.
  bool isValue(size_t index) const {
    if (index >= parameters_.size()) return false;
    const Parameter& value = parameters_[index];
    return value.isNumber() && value.width == 1 && value.bits == object_.bits &&
           value.isFloat() == object_.isFloat();
  }

  // In all of these, the order is at `orderIndex` and the scope follows it.
  static Value* modify(Site& site, Operation operation, Value* value, unsigned orderIndex) {
    return site.CreateAtomicRMW(operation, site.argument(0), value, {}, orderAt(site, orderIndex),
                                scopeAt(site, orderIndex + 1));
  }

  static Value* store(Site& site, Value* value, unsigned orderIndex) {
    site.CreateStore(value, site.argument(0))
        ->setAtomic(oneWay(orderAt(site, orderIndex), AtomicOrdering::Release),
                    scopeAt(site, orderIndex + 1));
    return nullptr;
  }

  static Value* load(Site& site, const Parameter& object) {
    llvm::LoadInst* value = site.CreateLoad(typeOf(site.getContext(), object), site.argument(0));
    value->setAtomic(oneWay(orderAt(site, 1), AtomicOrdering::Acquire), scopeAt(site, 2));
    return value;
  }

  static Value* testAndSet(Site& site) {
    return site.CreateIsNotNull(modify(site, Operation::Xchg, site.getInt32(1), 1));
  }

  static Value* compareExchange(Site& site) {
    Value* desired = site.bitsOf(site.argument(2));
    Value* expected = site.CreateLoad(desired->getType(), site.argument(1));
    Value* pair =
        site.CreateAtomicCmpXchg(site.argument(0), expected, desired, {}, orderAt(site, 3),
                                 oneWay(orderAt(site, 4), AtomicOrdering::Acquire), scopeAt(site, 5));
    Value* found = site.CreateExtractValue(pair, 0);
    Value* exchanged = site.CreateExtractValue(pair, 1);
    // After a success the expected value may already belong to another work-item, so it is left alone.
    site.SetInsertPoint(llvm::SplitBlockAndInsertIfElse(exchanged, site.GetInsertPoint(), false));
    site.CreateStore(found, site.argument(1));
    return exchanged;
  }

  const std::vector<Parameter>& parameters_;
  Parameter object_;
};

Value* fence(Site& site) {
  const AtomicOrdering order = orderAt(site, 1);
  return order == AtomicOrdering::Monotonic ? nullptr : site.CreateFence(order, scopeAt(site, 2));
}

}  // namespace

Expansion findAtomic(const Signature& signature) {
  std::string_view name = signature.name;
  const auto& parameters = signature.parameters;
  if (name == "atomic_work_item_fence") return fence;
  if (!consume(name, "atomic_") && !consume(name, "atom_")) return {};
  if (parameters.empty() || !parameters[0].pointsToNumber() || parameters[0].width != 1) return {};
  const Atomic atomic(parameters);
  if (Expansion expansion = atomic.legacy(name)) return expansion;
  constexpr std::string_view suffix = "_explicit";
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  return atomic.standard(name);
}

}  // namespace poclstatic::builtins
