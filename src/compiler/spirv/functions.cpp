// Functions and their control flow.
#include <llvm/IR/CFG.h>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

llvm::AttrBuilder parameterAttributes(Translation& t, uint32_t id, const Type& type) {
  llvm::AttrBuilder attributes(t.context);
  if (type.ir->isIntegerTy()) {
    if (t.binary.has(id, spv::FunctionParameterAttributeZext)) {
      attributes.addAttribute(llvm::Attribute::ZExt);
    } else if (t.binary.has(id, spv::FunctionParameterAttributeSext)) {
      attributes.addAttribute(llvm::Attribute::SExt);
    }
  } else if (type.ir->isPointerTy()) {
    llvm::MaybeAlign alignment = t.decoratedAlignment(id);
    if (t.binary.has(id, spv::FunctionParameterAttributeByVal)) {
      llvm::Type* pointee = t.pointee(type).ir;
      attributes.addByValAttr(pointee);
      if (!alignment) alignment = t.module.getDataLayout().getABITypeAlign(pointee);
    } else if (t.binary.has(id, spv::FunctionParameterAttributeSret)) {
      attributes.addStructRetAttr(t.pointee(type).ir);
    }
    attributes.addAlignmentAttr(alignment);
    if (t.binary.has(id, spv::FunctionParameterAttributeNoAlias) ||
        t.binary.has(id, spv::DecorationRestrict)) {
      attributes.addAttribute(llvm::Attribute::NoAlias);
    }
  }
  return attributes;
}

llvm::FastMathFlags fastMathFlags(const Translation& t) {
  const Instruction* mode = t.decoration(spv::DecorationFPFastMathMode);
  const uint32_t mask = mode ? mode->word(2) : 0;
  if (mask & spv::FPFastMathModeFastMask) return llvm::FastMathFlags::getFast();
  llvm::FastMathFlags flags;
  flags.setNoNaNs(mask & spv::FPFastMathModeNotNaNMask);
  flags.setNoInfs(mask & spv::FPFastMathModeNotInfMask);
  flags.setNoSignedZeros(mask & spv::FPFastMathModeNSZMask);
  flags.setAllowReciprocal(mask & spv::FPFastMathModeAllowRecipMask);
  flags.setAllowContract(mask & spv::FPFastMathModeAllowContractFastINTELMask);
  flags.setAllowReassoc(mask & spv::FPFastMathModeAllowReassocINTELMask);
  return flags;
}

/// Each SPIR-V block becomes exactly one of LLVM's.
class Body {
 public:
  Body(Translation& translation, llvm::Function& function) : t_(translation), function_(function) {}

  void translate(std::span<const Instruction> instructions) {
    t_.prologue = llvm::BasicBlock::Create(t_.context, "", &function_);
    for (llvm::Argument& parameter : function_.args()) {
      t_.turnTo(instructions[parameter.getArgNo()]);
      t_.define(&parameter);
    }
    for (const Instruction& instruction : instructions.subspan(function_.arg_size())) {
      t_.turnTo(instruction);
      if (instruction.opcode == spv::OpLabel) {
        beginBlock();
      } else if (instruction.opcode == spv::OpFunctionEnd) {
        t_.expect(!t_.builder.GetInsertBlock(), "the last block has no terminator");
        t_.expect(blocks_.size() == begun_.size(), "a branch leads to no block of this function");
      } else {
        translateInstruction();
      }
    }
    for (const auto& [instruction, phi] : phis_) completePhi(*instruction, *phi);
    t_.builder.SetInsertPoint(t_.prologue);
    t_.builder.CreateBr(first_);
    t_.builder.ClearInsertionPoint();
    t_.prologue = nullptr;
    t_.locals.clear();
  }

 private:
  llvm::BasicBlock* block(uint32_t id) {
    llvm::BasicBlock*& entry = blocks_[id];
    if (!entry) entry = llvm::BasicBlock::Create(t_.context, "", &function_);
    return entry;
  }

  void beginBlock() {
    t_.expect(!t_.builder.GetInsertBlock(), "the block before has no terminator");
    llvm::BasicBlock* next = block(t_.instruction().resultId);
    if (next != &function_.back()) next->moveAfter(&function_.back());
    if (!first_) first_ = next;
    begun_.insert(next);
    t_.builder.SetInsertPoint(next);
  }

  void translateInstruction() {
    t_.expect(t_.builder.GetInsertBlock(), "the instruction is outside any block");
    const bool hasResult = t_.instruction().typeId != 0 && !t_.resultType()->isVoidTy();
    if (hasResult) t_.expectValueType(t_.sizedType(t_.instruction().typeId));
    t_.builder.setFastMathFlags(fastMathFlags(t_));
    constexpr std::array families{
        translateMemory, translateArithmetic, translateComposite, translateExtended, translateSynchronisation,
        translateGroup,  translateImage,      translatePipe,      translateEnqueue};
    Outcome outcome = translateControlFlow();
    for (const auto family : families) {
      if (!outcome) outcome = family(t_);
    }
    if (!outcome) t_.refuse("not supported within a function");
    if (hasResult && *outcome) t_.define(*outcome);
    t_.builder.clearFastMathFlags();
  }

  Outcome translateControlFlow() {
    switch (t_.opcode()) {
      case spv::OpNop:
      case spv::OpLoopControlINTEL:
      case spv::OpSelectionMerge: return nullptr;
      case spv::OpLoopMerge: noteLoopControl(); return nullptr;
      case spv::OpPhi: {
        llvm::PHINode* phi = t_.builder.CreatePHI(t_.sizedType(t_.instruction().typeId).ir, 2);
        phis_.emplace_back(&t_.instruction(), phi);
        return phi;
      }
      case spv::OpFunctionCall: return callFunction();
      case spv::OpBranch: return endBlock(t_.builder.CreateBr(block(t_.word(0))));
      case spv::OpBranchConditional: {
        llvm::Value* condition = t_.operand(0, t_.builder.getInt1Ty());
        llvm::BasicBlock* taken = block(t_.word(1));
        return endBlock(t_.builder.CreateCondBr(condition, taken, block(t_.word(2))));
      }
      case spv::OpSwitch: return endBlock(branchOnValue());
      case spv::OpReturn:
        t_.expect(function_.getReturnType()->isVoidTy(), "the function must return a value");
        return endBlock(t_.builder.CreateRetVoid());
      case spv::OpReturnValue:
        return endBlock(t_.builder.CreateRet(t_.operand(0, function_.getReturnType())));
      case spv::OpUnreachable:
        // Compilers put it after a failed bounds check, where it is reached. LLVM's own would delete the
        // check and the report of the failure.
        if (function_.getReturnType()->isVoidTy()) return endBlock(t_.builder.CreateRetVoid());
        return endBlock(t_.builder.CreateRet(llvm::Constant::getNullValue(function_.getReturnType())));
      default: return std::nullopt;
    }
  }

  llvm::Value* callFunction() {
    llvm::Function* callee = t_.function(0);
    t_.expect(t_.wordCount() == callee->arg_size() + 1, "the number of arguments is wrong");
    llvm::SmallVector<llvm::Value*> arguments;
    for (const llvm::Argument& parameter : callee->args()) {
      arguments.push_back(t_.operand(parameter.getArgNo() + 1, parameter.getType()));
    }
    return t_.call(callee, arguments);
  }

  llvm::Instruction* branchOnValue() {
    llvm::Value* selector = t_.operand(0);
    t_.expect(selector->getType()->isIntegerTy(), "the selector must be a scalar integer");
    const unsigned bits = selector->getType()->getIntegerBitWidth();
    const size_t literalWords = t_.instruction().caseWords;
    llvm::SwitchInst* branch = t_.builder.CreateSwitch(selector, block(t_.word(1)));
    for (size_t next = 2; next < t_.wordCount(); next += literalWords + 1) {
      llvm::APInt literal(literalWords * 32, 0);
      for (size_t i = 0; i < literalWords; ++i) literal.insertBits(t_.word(next + i), i * 32, 32);
      branch->addCase(t_.builder.getInt(literal.zextOrTrunc(bits)), block(t_.word(next + literalWords)));
    }
    return branch;
  }

  void noteLoopControl() {
    const uint32_t control = t_.word(2);
    if (!(control & (spv::LoopControlUnrollMask | spv::LoopControlDontUnrollMask))) return;
    const char* hint =
        control & spv::LoopControlUnrollMask ? "llvm.loop.unroll.enable" : "llvm.loop.unroll.disable";
    llvm::MDNode* loop = llvm::MDNode::getDistinct(
        t_.context, {nullptr, llvm::MDNode::get(t_.context, llvm::MDString::get(t_.context, hint))});
    loop->replaceOperandWith(0, loop);
    loopHints_[t_.builder.GetInsertBlock()] = loop;
  }

  llvm::Value* endBlock(llvm::Instruction* terminator) {
    for (llvm::BasicBlock* successor : llvm::successors(terminator)) {
      t_.expect(successor != first_, "no branch may lead to a function's first block");
      if (llvm::MDNode* hint = loopHints_.lookup(successor)) {
        terminator->setMetadata(llvm::LLVMContext::MD_loop, hint);
      }
    }
    t_.builder.ClearInsertionPoint();
    return nullptr;
  }

  /// SPIR-V lists each predecessor once, and LLVM once for each of its edges.
  void completePhi(const Instruction& instruction, llvm::PHINode& phi) {
    t_.turnTo(instruction);
    llvm::DenseMap<llvm::BasicBlock*, llvm::Value*> incoming;
    for (size_t i = 0; i < t_.wordCount(); i += 2) {
      const auto source = blocks_.find(t_.word(i + 1));
      t_.expect(source != blocks_.end(), "a parent is not a block of this function");
      incoming[source->second] = t_.operand(i, phi.getType());
    }
    for (llvm::BasicBlock* predecessor : llvm::predecessors(phi.getParent())) {
      t_.expect(incoming.contains(predecessor), "a predecessor has no value");
      phi.addIncoming(incoming[predecessor], predecessor);
    }
  }

  Translation& t_;
  llvm::Function& function_;
  llvm::BasicBlock* first_ = nullptr;
  std::unordered_map<uint32_t, llvm::BasicBlock*> blocks_;
  llvm::DenseSet<llvm::BasicBlock*> begun_;
  llvm::DenseMap<llvm::BasicBlock*, llvm::MDNode*> loopHints_;
  std::vector<std::pair<const Instruction*, llvm::PHINode*>> phis_;
};

/// Only OpFunction, the parameters and OpFunctionEnd.
bool isImport(const llvm::Function& function, std::span<const Instruction> instructions) {
  return instructions.size() == function.arg_size() + 2;
}

}  // namespace

void declareFunction(Translation& t, std::span<const Instruction> instructions) {
  t.turnTo(instructions[0]);
  const uint32_t id = t.instruction().resultId;
  const Type& type = t.type(t.word(1));
  auto* signature = llvm::dyn_cast<llvm::FunctionType>(type.ir);
  t.expect(signature && signature->getReturnType() == t.resultType(), "the function type is wrong");
  t.expect(instructions.size() >= signature->getNumParams() + 2, "parameters are missing");

  llvm::Function* function = t.createFunction(signature, llvm::GlobalValue::ExternalLinkage, "");
  t.functions[id] = function;
  t.link(*function, !isImport(*function, instructions));
  if (t.resultType()->isIntegerTy()) function->addRetAttrs(parameterAttributes(t, id, *type.members[0]));
  for (llvm::Argument& parameter : function->args()) {
    t.turnTo(instructions[parameter.getArgNo() + 1]);
    t.expect(t.opcode() == spv::OpFunctionParameter && t.resultType() == parameter.getType(),
             "expected an OpFunctionParameter that matches the function type");
    llvm::AttrBuilder attributes =
        parameterAttributes(t, t.instruction().resultId, t.type(t.instruction().typeId));
    parameter.addAttrs(attributes);
  }
}

void defineFunction(Translation& t, std::span<const Instruction> instructions) {
  llvm::Function& function = *t.functions.at(instructions[0].resultId);
  if (!isImport(function, instructions)) Body(t, function).translate(instructions.subspan(1));
}

}  // namespace poclstatic::spirv
