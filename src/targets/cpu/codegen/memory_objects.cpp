#include "targets/cpu/codegen/memory_objects.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/geometry.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral unaliasedPrefix = "buffer";

/// Empty when the object could be any.
std::string nameOf(const Value* object, Assumptions& assumptions, bool tuned) {
  if (isa<GlobalVariable>(object)) return "constants";
  const auto primitive = primitiveOf(object);
  if (!primitive) return "";
  const std::string number = std::to_string(primitive->index);
  switch (primitive->kind) {
    case Primitive::LocalVariable: return "local" + number;
    case Primitive::GroupScratch: return "scratch";
    case Primitive::ContextField: return "global";
    case Primitive::Argument: break;
    default: return "";
  }
  const ArgumentKind kind = assumptions.launch.kernel.arguments[primitive->index].kind;
  if (kind == ArgumentKind::LocalPointer || kind == ArgumentKind::Value) return "argument" + number;
  const bool isBuffer = kind == ArgumentKind::GlobalPointer || kind == ArgumentKind::ConstantPointer;
  const uint64_t unaliased = tuned && isBuffer ? assumptions.assume(Fact::Kind::Unaliased).value_or(0) : 0;
  return primitive->index < 64 && (unaliased >> primitive->index & 1) ? unaliasedPrefix.str() + number
                                                                      : "global";
}

}  // namespace

void nameObjects(Function& body, Assumptions& assumptions, bool tuned) {
  for (Instruction& instruction : instructions(body)) {
    const Value* address = addressOf(instruction);
    if (!address) continue;
    SmallVector<const Value*, 4> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    const auto names =
        map_to_vector(objects, [&](const Value* object) { return nameOf(object, assumptions, tuned); });
    if (!names.empty() && !names.front().empty() && all_equal(names)) setObject(instruction, names.front());
  }
}

const Value* addressOf(const Instruction& access) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(0)
                                                       : getLoadStorePointerOperand(&access);
}

bool isInLocalMemory(const Value* address) {
  // The underlying object serves generic pointers, but for a local one it may be the arena.
  return address->getType()->getPointerAddressSpace() == localSpace ||
         getUnderlyingObject(address)->getType()->getPointerAddressSpace() == localSpace;
}

std::map<uint32_t, std::vector<Instruction*>> accessesByUnaliasedArgument(Function& body) {
  std::map<uint32_t, std::vector<Instruction*>> accesses;
  for (Instruction& instruction : instructions(body)) {
    if (!instruction.mayReadOrWriteMemory() || primitiveOf(&instruction)) continue;
    StringRef name = objectOf(instruction);
    if (uint32_t argument = 0; name.consume_front(unaliasedPrefix) && !name.getAsInteger(10, argument)) {
      accesses[argument].push_back(&instruction);
      continue;
    }
    const auto mayBeAnywhere = [](const Value* operand) {
      return operand->getType()->isPointerTy() && !isa<AllocaInst, GlobalValue>(getUnderlyingObject(operand));
    };
    if (objectOf(instruction).empty() && any_of(instruction.operands(), mayBeAnywhere)) return {};
  }
  return accesses;
}

void markStreamingStores(Function& body, Assumptions& assumptions) {
  // Such stores are not ordered by a release.
  if (any_of(instructions(body), [](const Instruction& instruction) { return instruction.isAtomic(); }))
    return;
  for (const auto& [argument, accesses] : accessesByUnaliasedArgument(body)) {
    if (!all_of(accesses, [](Instruction* access) { return isa<StoreInst>(access) && !access->isAtomic(); }))
      continue;
    if (assumptions.assumeFootprint() != Footprint::Memory) return;
    for (Instruction* store : accesses) markStreaming(*store);
  }
}

void markPixelsAndPackets(Function& body, const KernelInfo& kernel) {
  for (Instruction& access : instructions(body)) {
    // Looking costs more than it saves for vectors, and for slices, whose addresses are 64 bits a lane.
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreType(&access)->isVectorTy()) continue;
    const Value* pointer = getLoadStorePointerOperand(&access);
    const Value* object = getUnderlyingObject(pointer);
    const auto* address = dyn_cast<IntToPtrInst>(getUnderlyingObject(pointer, 1));
    const auto* field = address ? dyn_cast<LoadInst>(address->getOperand(0)) : nullptr;
    const bool isImage = field && field->hasMetadata(LLVMContext::MD_invariant_load);
    const auto source = primitiveOf(object);
    const bool isPipe = source && source->kind == Primitive::Argument &&
                        kernel.arguments[source->index].kind == ArgumentKind::Pipe;
    if (isImage || isPipe) markOftenContiguous(access);
  }
}

bool staysInKnownObjects(const Function& body) {
  return none_of(instructions(body), [](const Instruction& instruction) {
    if (isa<IntToPtrInst>(instruction)) {
      // Descriptors and the pixels that they point to belong to arguments.
      const auto* source = dyn_cast<Instruction>(instruction.getOperand(0));
      return source && !source->hasMetadata(LLVMContext::MD_invariant_load) &&
             any_of(instruction.users(), [](const User* user) {
               return !cast<Instruction>(user)->hasMetadata(LLVMContext::MD_invariant_load);
             });
    }
    return instruction.getType()->isPtrOrPtrVectorTy() &&
           isa<LoadInst, CallInst, ExtractValueInst, AtomicRMWInst>(instruction) &&
           !primitiveOf(&instruction) && !instruction.hasMetadata(LLVMContext::MD_invariant_load);
  });
}

void relaxAlignment(Function& function) {
  const Align word(sizeof(uint64_t));
  for (Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) parameter.removeAttr(Attribute::Alignment);
  }
  for (Instruction& instruction : instructions(function)) {
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.hasMetadata(LLVMContext::MD_nontemporal)) {
      setLoadStoreAlignment(&instruction, std::min(word, getLoadStoreAlignment(&instruction)));
    } else if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) {
      bulk->setDestAlignment(Align(1));
      if (auto* copy = dyn_cast<MemTransferInst>(bulk)) copy->setSourceAlignment(Align(1));
    }
  }
}

void unlockLocalAtomics(Function& driver) {
  for (Instruction& instruction : make_early_inc_range(instructions(driver))) {
    const Value* address = addressOf(instruction);
    if (!address || !instruction.isAtomic() || !isInLocalMemory(address)) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      lowerAtomicCmpXchgInst(exchange);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      store->setAtomic(AtomicOrdering::NotAtomic);
    }
  }
}

}  // namespace poclstatic::cpu
