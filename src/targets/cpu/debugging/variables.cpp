#include "targets/cpu/debugging/variables.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/source_marks.hpp"
#include "targets/cpu/checks/check_builder.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral markerName = "debug.variable";
constexpr StringLiteral lineMarkerName = "debug.line";
constexpr std::pair<StringLiteral, Primitive> idFields[] = {
    {"global_id", Primitive::GlobalId}, {"local_id", Primitive::LocalId}, {"group_id", Primitive::GroupId}};

bool isMarker(const Instruction& instruction, StringRef name = markerName) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == name;
}

void callMarker(IRBuilderBase& builder, Value* address, size_t index) {
  FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      markerName, builder.getVoidTy(), builder.getPtrTy(), builder.getInt64Ty());
  cast<Function>(marker.getCallee())->addFnAttr(Attribute::NoMerge);
  builder.CreateCall(marker,
                     {builder.CreateAddrSpaceCast(address, builder.getPtrTy()), builder.getInt64(index)});
}

/// So that every line has an instruction to stop at, even `break;`.
void markLines(Function& function) {
  for (BasicBlock& block : function) {
    unsigned line = 0;
    for (Instruction& instruction : make_range(block.getFirstInsertionPt(), block.end())) {
      const DebugLoc& location = instruction.getDebugLoc();
      if (location && location.getLine() != 0 &&
          std::exchange(line, location.getLine()) != location.getLine())
        CheckBuilder(&instruction).callOut(lineMarkerName, {});
    }
  }
}

void announceIds(Function& kernel) {
  CheckBuilder builder(&kernel.getEntryBlock().front());
  Value* ids = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), 3 * std::size(idFields)));
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  for (unsigned index = 0; index < 3 * std::size(idFields); ++index) {
    builder.CreateStore(builder.query(idFields[index / 3].second, index % 3),
                        builder.CreateConstGEP1_32(builder.getInt64Ty(), ids, index), true);
  }
  callMarker(builder, ids, 0);
}

DIType* typeOfIds(DIBuilder& builder) {
  constexpr uint64_t bits = 3 * 64;
  DIType* triple =
      builder.createArrayType(bits, 0, builder.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned),
                              builder.getOrCreateArray(builder.getOrCreateSubrange(0, 3)));
  SmallVector<Metadata*> members;
  for (const auto& [name, primitive] : idFields) {
    members.push_back(builder.createMemberType(nullptr, name, nullptr, 0, bits, 0, members.size() * bits,
                                               DINode::FlagZero, triple));
  }
  return builder.createStructType(nullptr, "", nullptr, 0, members.size() * bits, 0, DINode::FlagZero,
                                  nullptr, builder.getOrCreateArray(members));
}

/// Every read and write then happens, and in the order of the source.
void makeVolatile(Value* address) {
  for (User* user : address->users()) {
    if (auto* load = dyn_cast<LoadInst>(user)) load->setVolatile(true);
    if (auto* store = dyn_cast<StoreInst>(user)) store->setVolatile(true);
    if (isa<GetElementPtrInst>(user)) makeVolatile(user);
  }
}

AllocaInst* copyOf(AllocaInst& variable) {
  auto* copy = cast<AllocaInst>(variable.clone());
  copy->insertBefore(variable.getIterator());
  for (User* user : variable.users()) {
    if (auto* store = dyn_cast<StoreInst>(user))
      IRBuilder<>(store).CreateStore(store->getValueOperand(), copy);
  }
  return copy;
}

/// Whether `inner` is in the function call that `outer` is in, or in one that it has made.
bool isInCall(const DILocation* inner, const DILocation* outer) {
  for (; inner; inner = inner->getInlinedAt()) {
    if (inner->getInlinedAt() == outer->getInlinedAt()) return true;
  }
  return false;
}

}  // namespace

void DebugVariables::announce(Function& function, Value* address, DILocalVariable* variable) {
  auto* definition = dyn_cast<Instruction>(address);
  IRBuilder<> builder(definition && !isa<AllocaInst>(definition)
                          ? definition->getNextNode()
                          : &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), 0, 0, function.getSubprogram()));
  callMarker(builder, address, variables_.size());
  variables_.push_back(variable);
}

void DebugVariables::pinVariables(Function& function, bool copiesPointers) {
  SmallVector<std::pair<Value*, DILocalVariable*>> declared;
  for (Instruction& instruction : instructions(function)) {
    for (const DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgDeclare() && isa_and_nonnull<AllocaInst, Argument>(record.getAddress()))
        declared.emplace_back(record.getAddress(), record.getVariable());
    }
  }
  for (auto [address, variable] : declared) {
    auto* slot = dyn_cast<AllocaInst>(address);
    if (copiesPointers && slot && slot->getAllocatedType()->isPointerTy() && isAllocaPromotable(slot))
      address = copyOf(*slot);
    makeVolatile(address);
    announce(function, address, variable);
  }
}

/// `local` and program-scope variables have no fixed address, so each function that uses one declares it.
void DebugVariables::adoptGlobals(Function& function) {
  DISubprogram* scope = function.getSubprogram();
  DIBuilder builder(*function.getParent());
  const auto adopt = [&](Value* address, const DIGlobalVariable& global) {
    announce(function, address,
             builder.createAutoVariable(scope, global.getName(), global.getFile(), global.getLine(),
                                        global.getType()));
  };
  References references;
  for (GlobalValue* value : references.of(function)) {
    SmallVector<DIGlobalVariableExpression*, 1> descriptions;
    if (auto* variable = dyn_cast<GlobalVariable>(value)) variable->getDebugInfo(descriptions);
    if (!descriptions.empty() && !descriptions[0]->getVariable()->getName().empty())
      adopt(value, *descriptions[0]->getVariable());
  }
  for (Instruction& address : function.getEntryBlock()) {
    const auto variable = programVariableAt(address);
    if (!variable) continue;
    for (const DIGlobalVariableExpression* global : scope->getUnit()->getGlobalVariables()) {
      if (global->getVariable()->getName() == variable->name) adopt(&address, *global->getVariable());
    }
  }
}

void DebugVariables::pin(Function& kernel, bool copiesPointers) {
  for (Function& function : *kernel.getParent()) {
    if (function.isDeclaration() || !function.getSubprogram()) continue;
    function.getSubprogram()->replaceLinkageName(nullptr);
    markLines(function);
    adoptGlobals(function);
    pinVariables(function, copiesPointers);
  }
  announceIds(kernel);
}

void DebugVariables::announceAfterBarriers(Function& body) {
  const DominatorTree dominators(body);
  SmallVector<Instruction*> markers;
  for (Instruction& instruction : instructions(body)) {
    if (isMarker(instruction)) markers.push_back(&instruction);
  }
  for (Instruction* barrier : barriersOf(body)) {
    for (const Instruction* marker : markers) {
      const DILocation* here = barrier->getDebugLoc();
      const DILocation* home = marker->getDebugLoc();
      if ((!here || !home || isInCall(here, home)) && dominators.dominates(marker, barrier))
        marker->clone()->insertAfter(barrier);
    }
  }
}

void DebugVariables::inlineRegions(const Regions& regions, const KernelInfo& kernel) {
  llvm::Module& module = *regions.list.front().body->getParent();
  LLVMContext& context = module.getContext();
  DICompileUnit* unit = *module.debug_compile_units_begin();
  DIBuilder builder(module, true, unit);
  driver_ = builder.createFunction(unit, "work_items_of_" + kernel.name, "", unit->getFile(), 0,
                                   builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
                                   DINode::FlagArtificial, DISubprogram::SPFlagDefinition);
  builder.finalizeSubprogram(driver_);
  for (const Region& region : regions.list) {
    DILocation* call = DILocation::getDistinct(context, 0, 0, driver_);
    DenseMap<const MDNode*, MDNode*> known;
    for (Instruction& instruction : instructions(*region.body)) {
      const DebugLoc location = instruction.getDebugLoc();
      if (location && instruction.mayReadOrWriteMemory()) {
        instruction.setDebugLoc(DILocation::get(context, location.getLine(), location.getCol(),
                                                location.getScope(),
                                                DebugLoc::appendInlinedAt(location, call, context, known)));
      } else {
        // Arithmetic may have moved far from its line.
        instruction.setDebugLoc(isa<CallInst>(instruction) ? DebugLoc(DILocation::get(context, 0, 0, driver_))
                                                           : DebugLoc());
      }
    }
  }
}

void DebugVariables::describe(Function& entry) const {
  llvm::Module& module = *entry.getParent();
  LLVMContext& context = module.getContext();
  entry.setSubprogram(driver_);
  for (GlobalVariable& variable : module.globals()) variable.eraseMetadata(LLVMContext::MD_dbg);
  for (DICompileUnit* unit : module.debug_compile_units()) unit->replaceGlobalVariables(nullptr);
  DIBuilder builder(module);
  DIType* idsType = typeOfIds(builder);
  DenseMap<DISubprogram*, DILocalVariable*> idVariables;
  for (Function& function : module) {
    if (function.isDeclaration() || !function.getSubprogram()) continue;
    // The back end would otherwise interleave the lines.
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::OptimizeNone);
    function.addFnAttr("frame-pointer", "all");

    Value* scratch = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(Type::getInt1Ty(context));
    DenseMap<std::pair<DILocalVariable*, DILocation*>, AllocaInst*> slots;
    const auto slotOf = [&](DILocalVariable* variable, DILocation* call, AllocaInst* shared = nullptr) {
      AllocaInst*& slot = slots[{variable, call}];
      if (slot) return slot;
      IRBuilder<> start(&function.getEntryBlock(), function.getEntryBlock().begin());
      slot = shared ? shared : start.CreateAlloca(start.getPtrTy());
      if (variable) {
        builder.insertDeclare(slot, variable, builder.createExpression(dwarf::DW_OP_deref),
                              DILocation::get(context, variable->getLine(), 0, variable->getScope(), call),
                              std::next(slot->getIterator()));
      }
      return slot;
    };
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      const DILocation* location = instruction.getDebugLoc();
      if (&function == &entry && location && location->getInlinedAt()) {
        DISubprogram* scope = location->getScope()->getSubprogram();
        DILocalVariable*& ids = idVariables[scope];
        if (!ids)
          ids = builder.createAutoVariable(scope, "work_item", scope->getFile(), scope->getLine(), idsType);
        slotOf(ids, location->getInlinedAt(), slotOf(nullptr, nullptr));
      }
      if (isMarker(instruction, lineMarkerName)) {
        IRBuilder<>(&instruction).CreateStore(ConstantInt::getTrue(context), scratch, true);
        instruction.eraseFromParent();
        continue;
      }
      if (!isMarker(instruction)) continue;
      DILocalVariable* variable = variables_[cast<ConstantInt>(instruction.getOperand(1))->getZExtValue()];
      if (location || !variable) {
        AllocaInst* slot = slotOf(variable, variable ? location->getInlinedAt() : nullptr);
        IRBuilder<>(&instruction).CreateStore(instruction.getOperand(0), slot, true)->setDebugLoc({});
      }
      instruction.eraseFromParent();
    }
  }
}

}  // namespace poclstatic::cpu
