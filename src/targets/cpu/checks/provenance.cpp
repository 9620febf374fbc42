#include "targets/cpu/checks/provenance.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "compiler/array_uses.hpp"
#include "compiler/source_marks.hpp"
#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

using Origin = Provenance::Origin;

constexpr StringLiteral nameKind = "poclstatic.name";
constexpr StringLiteral variableMarker = "check.variable";
constexpr std::array originFields{&Origin::offset, &Origin::size, &Origin::writableSize, &Origin::name,
                                  &Origin::isLocal};

std::string variableName(StringRef space, StringRef name) {
  return (name.empty() ? "a " + space + " variable" : space + " '" + name + "'").str();
}

std::string nameOf(const GlobalVariable& variable) {
  SmallVector<DIGlobalVariableExpression*, 1> descriptions;
  variable.getDebugInfo(descriptions);
  return variableName(
      variable.getAddressSpace() == localSpace ? "local" : "constant",
      descriptions.empty() ? variable.getName().rtrim('.') : descriptions[0]->getVariable()->getName());
}

Origin select(IRBuilderBase& builder, Value* condition, const Origin& first, const Origin& second) {
  Origin chosen = first;
  for (const auto field : originFields) {
    if (first.*field != second.*field)
      chosen.*field = builder.CreateSelect(condition, first.*field, second.*field);
  }
  return chosen;
}

CheckBuilder& moveAfter(CheckBuilder& builder, Instruction& definition) {
  builder.SetInsertPoint(definition.getInsertionPointAfterDef().value_or(definition.getIterator()));
  return builder;
}

/// The one pointer that an integer was made from, by adding to it or rounding it.
PtrToIntOperator* pointerIn(Value* integer, unsigned depth = 0) {
  constexpr unsigned maxDepth = 6;
  if (auto* cast = dyn_cast<PtrToIntOperator>(integer)) return cast;
  const unsigned opcode = Operator::getOpcode(integer);
  if (depth == maxDepth ||
      !is_contained({Instruction::Add, Instruction::Sub, Instruction::And, Instruction::Or}, opcode))
    return nullptr;
  PtrToIntOperator* left = pointerIn(cast<User>(integer)->getOperand(0), depth + 1);
  PtrToIntOperator* right = pointerIn(cast<User>(integer)->getOperand(1), depth + 1);
  return !right ? left : !left && opcode == Instruction::Add ? right : nullptr;
}

}  // namespace

Value* Provenance::Place::offset(IRBuilderBase& builder) const {
  Value* sum = origin.offset;
  for (const auto& [index, scale] : terms) {
    sum = builder.CreateAdd(sum, builder.CreateMul(builder.CreateSExtOrTrunc(index, builder.getInt64Ty()),
                                                   builder.getInt(scale)));
  }
  return sum;
}

void Provenance::markVariables(llvm::Module& module) {
  for (Function& function : module) {
    for (Instruction& address : make_early_inc_range(instructions(function))) {
      if (isa<AllocaInst>(address)) {
        for (const DbgVariableRecord* record : findDVRDeclares(&address)) {
          address.setMetadata(nameKind,
                              MDNode::get(module.getContext(), record->getVariable()->getRawName()));
        }
      } else if (const auto variable = programVariableAt(address)) {
        CheckBuilder builder(address.getNextNode());
        CallInst* marker = builder.callOut(variableMarker,
                                           {&address, builder.getInt64(variable->size),
                                            builder.text(variableName("global", variable->name))},
                                           address.getType());
        address.replaceUsesWithIf(marker, [&](Use& use) { return use.getUser() != marker; });
      }
    }
  }
}

void Provenance::unmarkVariables(llvm::Module& module) {
  for (CallInst* marker : callsOf(module, variableMarker)) {
    marker->replaceAllUsesWith(marker->getArgOperand(0));
    marker->eraseFromParent();
  }
}

Provenance::Provenance(Function& kernel, const KernelInfo& info)
    : kernel_(kernel), info_(info), entry_(kernel.getContext()) {
  // A block of its own, which no check will split.
  BasicBlock& first = kernel.getEntryBlock();
  for (AllocaInst* variable : arraysOf(kernel)) {
    if (variable->isStaticAlloca() && variable != &first.front()) variable->moveBefore(first.begin());
  }
  first.splitBasicBlock(first.getFirstNonPHIOrDbgOrAlloca());
  entry_.SetInsertPoint(first.getTerminator());
  entry_.SetCurrentDebugLocation({});
}

Provenance::Place Provenance::locate(IRBuilderBase& builder, Value* pointer) {
  constexpr unsigned maxSteps = 8;
  Place place{};
  APInt constant(64, 0);
  for (unsigned step = 0; step < maxSteps && isa<GEPOperator, AddrSpaceCastOperator>(pointer); ++step) {
    if (auto* element = dyn_cast<GEPOperator>(pointer))
      element->collectOffset(kernel_.getDataLayout(), 64, place.terms, constant);
    pointer = cast<User>(pointer)->getOperand(0);
  }
  place.origin = of(pointer);
  if (!constant.isZero())
    place.origin.offset = builder.CreateAdd(place.origin.offset, builder.getInt(constant));
  return place;
}

void Provenance::replace(Value* pointer, Value* result) {
  if (!origins_.contains(pointer)) return;
  const Origin origin = of(pointer);
  origins_[result] = origin;
}

Origin Provenance::of(Value* pointer) {
  if (const auto known = origins_.find(pointer); known != origins_.end()) return known->second;
  const Origin origin = derive(pointer);
  return origins_[pointer] = origin;
}

Origin Provenance::derive(Value* pointer) {
  const DataLayout& layout = kernel_.getDataLayout();
  if (auto* argument = dyn_cast<Argument>(pointer)) return ofArgument(*argument);
  if (isa<ConstantPointerNull>(pointer)) return whole(entry_.getInt64(0), "the null pointer", globalSpace);
  if (auto* variable = dyn_cast<GlobalVariable>(pointer)) {
    return whole(entry_.getInt64(layout.getTypeAllocSize(variable->getValueType())), nameOf(*variable),
                 variable->isConstant() ? constantSpace : variable->getAddressSpace());
  }
  auto* instruction = dyn_cast<Instruction>(pointer);
  CheckBuilder builder(&*entry_.GetInsertPoint());
  if (instruction) moveAfter(builder, *instruction);
  if (isa<GEPOperator, AddrSpaceCastOperator>(pointer)) {
    Place place = locate(builder, pointer);
    place.origin.offset = place.offset(builder);
    return place.origin;
  }
  if (auto* variable = dyn_cast<AllocaInst>(pointer)) {
    const auto size = variable->getAllocationSize(layout);
    if (!size) return unknown();
    const MDNode* name = variable->getMetadata(nameKind);
    const auto* text = name ? dyn_cast_or_null<MDString>(name->getOperand(0)) : nullptr;
    return whole(entry_.getInt64(*size), variableName("private", text ? text->getString() : ""),
                 privateSpace);
  }
  if (auto* phi = dyn_cast<PHINode>(pointer)) return ofPhi(*phi);
  if (auto* choice = dyn_cast<SelectInst>(pointer)) {
    const Origin whenTrue = of(choice->getTrueValue());
    return select(builder, choice->getCondition(), whenTrue, of(choice->getFalseValue()));
  }
  if (isa<FreezeInst>(pointer)) return of(instruction->getOperand(0));
  if (isa<IntToPtrInst>(pointer)) return ofInteger(*instruction);
  if (auto* call = dyn_cast<CallInst>(pointer);
      call && call->getCalledOperand()->getName() == variableMarker) {
    Value* size = call->getArgOperand(1);
    return {builder.getInt64(0), size, size, call->getArgOperand(2), builder.getFalse()};
  }
  return instruction && !primitiveOf(instruction) ? search(*instruction) : unknown();
}

Origin Provenance::ofArgument(Argument& argument) {
  const unsigned index = argument.getArgNo();
  const ArgumentInfo& info = info_.arguments[index];
  const std::string name = nameOfArgument(info_, index);
  const auto inLaunch = [&](size_t field, size_t offset) {
    Value* table = callPrimitive(entry_, Primitive::ContextField, field, entry_.getPtrTy(globalSpace));
    return entry_.CreatePtrAdd(table, entry_.getInt64(offset));
  };
  if (info.kind == ArgumentKind::Value) return whole(entry_.getInt64(info.size), name, privateSpace);
  if (info.kind == ArgumentKind::LocalPointer) {
    LoadInst* size =
        entry_.CreateLoad(entry_.getInt64Ty(), inLaunch(offsetof(LaunchContext, arguments), info.offset));
    size->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel_.getContext(), {}));
    return whole(size, name, localSpace);
  }
  // The extents are those of the host's launch, and not of a block that it enqueues.
  if (info_.hidden ||
      (info.kind != ArgumentKind::GlobalPointer && info.kind != ArgumentKind::ConstantPointer))
    return unknown();
  Origin origin =
      ofExtent(entry_, inLaunch(offsetof(LaunchContext, extents), index * sizeof(Extent)), &argument);
  origin.name = entry_.text(name);
  return origin;
}

Origin Provenance::ofExtent(CheckBuilder& builder, Value* extent, Value* pointer) {
  const auto field = [&](size_t offset) {
    LoadInst* load =
        builder.CreateLoad(builder.getInt64Ty(), builder.CreatePtrAdd(extent, builder.getInt64(offset)));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel_.getContext(), {}));
    return load;
  };
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return {builder.CreateSub(address, field(offsetof(Extent, begin))), field(offsetof(Extent, size)),
          field(offsetof(Extent, writableSize)), field(offsetof(Extent, name)), builder.getFalse()};
}

Origin Provenance::ofPhi(PHINode& phi) {
  Origin merged = unknown();
  IRBuilder<> builder(&phi);
  for (const auto field : originFields) merged.*field = builder.CreatePHI((merged.*field)->getType(), 2);
  origins_[&phi] = merged;
  for (const auto& [value, block] : zip(phi.incoming_values(), phi.blocks())) {
    const Origin incoming = of(value);
    for (const auto field : originFields) cast<PHINode>(merged.*field)->addIncoming(incoming.*field, block);
  }
  return merged;
}

Origin Provenance::ofInteger(Instruction& cast) {
  PtrToIntOperator* source = pointerIn(cast.getOperand(0));
  if (!source || !source->getType()->isIntegerTy(64)) return unknown();
  Origin origin = of(source->getPointerOperand());
  IRBuilder<> builder(&cast);
  origin.offset = builder.CreateAdd(origin.offset, builder.CreateSub(cast.getOperand(0), source));
  return origin;
}

/// A pointer that has been through memory belongs to the one object that it points into, or just past.
Origin Provenance::search(Instruction& pointer) {
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  Origin found = unknown();
  if (space == privateSpace) return found;
  CheckBuilder builder(pointer.getContext());
  Value* address = moveAfter(builder, pointer).CreatePtrToInt(&pointer, builder.getInt64Ty());
  if (space != localSpace) {
    found = ofExtent(builder, builder.callOut(findExtentName, {address}, builder.getPtrTy(globalSpace)),
                     &pointer);
    if (space != genericSpace) return found;
  }

  SmallVector<Value*> objects;
  append_range(objects, make_pointer_range(kernel_.args()));
  append_range(objects, make_pointer_range(kernel_.getParent()->globals()));
  const Origin otherwise = found;
  Value* matched = builder.getFalse();
  for (Value* object : objects) {
    if (object->getType() != builder.getPtrTy(localSpace)) continue;
    Origin candidate = of(object);
    candidate.offset = builder.CreateSub(address, builder.CreatePtrToInt(object, builder.getInt64Ty()));
    Value* matches = builder.CreateICmpULE(candidate.offset, candidate.size);
    found = select(builder, matches, select(builder, matched, otherwise, candidate), found);
    matched = builder.CreateOr(matched, matches);
  }
  return found;
}

Origin Provenance::whole(Value* size, const Twine& name, unsigned space) {
  return {entry_.getInt64(0), size, space == constantSpace ? entry_.getInt64(0) : size,
          entry_.text(name.str()), entry_.getInt1(space == localSpace)};
}

Origin Provenance::unknown() {
  Value* size = entry_.getInt64(Extent::endless);
  return {entry_.getInt64(Extent::endless / 2), size, size, entry_.getInt64(0), entry_.getFalse()};
}

}  // namespace poclstatic::cpu
