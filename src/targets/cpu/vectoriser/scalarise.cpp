#include "targets/cpu/vectoriser/scalarise.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

using Components = SmallVector<Value*, 16>;

bool involvesVectors(const Instruction& instruction) {
  return instruction.getType()->isVectorTy() || any_of(instruction.operands(), [](const Value* operand) {
           return operand->getType()->isVectorTy();
         });
}

/// A split value is put together again at once, and each later use looks through that.
class Scalariser {
 public:
  explicit Scalariser(Function& function) : builder_(function.getContext()) {}

  void split(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    Value* replacement = replacementFor(instruction);
    if (!replacement) return;
    instruction.replaceAllUsesWith(replacement);
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      phis_.back().original = phi;
    } else {
      instruction.eraseFromParent();
    }
  }

  void finishPhis() {
    for (const auto& [original, components] : phis_) {
      for (const auto& [incoming, block] : zip(original->incoming_values(), original->blocks())) {
        builder_.SetInsertPoint(block->getTerminator());
        for (const auto& [index, phi] : enumerate(components)) {
          cast<PHINode>(phi)->addIncoming(component(incoming, index), block);
        }
      }
      original->eraseFromParent();
    }
  }

 private:
  struct SplitPhi {
    PHINode* original;
    Components components;
  };

  Value* component(Value* value, unsigned index) {
    if (!value->getType()->isVectorTy()) return value;
    if (Value* known = findScalarElement(value, index)) return known;
    return builder_.Insert(ExtractElementInst::Create(value, builder_.getInt64(index)));
  }

  Value* join(Type* type, function_ref<Value*(unsigned)> componentAt) {
    if (!type->isVectorTy()) return componentAt(0);
    Value* whole = PoisonValue::get(type);
    for (unsigned index = 0; index < componentsOf(type); ++index) {
      whole = builder_.Insert(InsertElementInst::Create(whole, componentAt(index), builder_.getInt64(index)));
    }
    return whole;
  }

  Value* reinterpret(Value* value, Type* type) {
    const unsigned from = value->getType()->getScalarSizeInBits();
    const unsigned to = type->getScalarSizeInBits();
    // Poison in one component must not spoil the others that share its word.
    const auto bitsAt = [&](unsigned index) {
      return builder_.CreateBitCast(component(value, index), builder_.getIntNTy(from));
    };
    return join(type, [&](unsigned index) {
      Type* word = builder_.getIntNTy(to);
      Value* bits = Constant::getNullValue(word);
      for (unsigned source = index * to / from; source * from < (index + 1) * to; ++source) {
        const int offset = static_cast<int>(source * from) - static_cast<int>(index * to);
        Value* piece = from < to ? builder_.CreateFreeze(bitsAt(source)) : bitsAt(source);
        piece = builder_.CreateZExtOrTrunc(builder_.CreateLShr(piece, std::max(0, -offset)), word);
        bits = builder_.CreateOr(bits, builder_.CreateShl(piece, std::max(0, offset)));
      }
      return builder_.CreateBitCast(bits, type->getScalarType());
    });
  }

  /// Narrow components are cheaper to shift out of words than to shuffle.
  Type* wordsFor(Type* type) {
    const unsigned bits = type->getPrimitiveSizeInBits();
    if (type->getScalarSizeInBits() % 8 != 0 || type->getScalarSizeInBits() >= 32 || bits == 0)
      return nullptr;
    if (bits == 16 || bits == 32) return builder_.getIntNTy(bits);
    return bits % 32 == 0 ? FixedVectorType::get(builder_.getInt32Ty(), bits / 32) : nullptr;
  }

  Value* splitAccess(Instruction& access) {
    Type* type = getLoadStoreType(&access);
    Type* words = wordsFor(type);
    if (!words) return nullptr;
    if (isa<StoreInst>(access)) {
      access.setOperand(0, reinterpret(access.getOperand(0), words));
      return nullptr;
    }
    Instruction* load = access.clone();
    load->mutateType(words);
    return reinterpret(builder_.Insert(load), type);
  }

  Value* splitIntrinsic(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const IRBuilderBase::FastMathFlagGuard guard(builder_);
    if (isa<FPMathOperator>(call)) builder_.setFastMathFlags(call.getFastMathFlags());
    if (isTriviallyVectorizable(id) && call.getType()->isVectorTy()) {
      return join(call.getType(), [&](unsigned index) {
        const auto operands =
            map_to_vector(call.args(), [&](Value* operand) { return component(operand, index); });
        return builder_.CreateIntrinsic(call.getType()->getScalarType(), id, operands);
      });
    }
    if (!Intrinsic::getBaseName(id).starts_with("llvm.vector.reduce.")) return nullptr;
    Value* vector = call.getArgOperand(call.arg_size() - 1);
    const unsigned opcode = getArithmeticReductionInstruction(id);
    const bool compares = opcode == Instruction::ICmp || opcode == Instruction::FCmp;
    Value* total = call.arg_size() == 2 ? call.getArgOperand(0) : nullptr;
    for (unsigned index = 0; index < componentsOf(vector->getType()); ++index) {
      Value* next = component(vector, index);
      total = !total     ? next
              : compares ? builder_.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), total, next)
                         : builder_.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), total, next);
    }
    return total;
  }

  Value* isIndex(Value* index, unsigned number) {
    return builder_.CreateICmpEQ(index, ConstantInt::get(index->getType(), number));
  }

  Value* replacementFor(Instruction& instruction) {
    Type* type = instruction.getType();
    if (isa<LoadInst, StoreInst>(instruction)) return splitAccess(instruction);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) return splitIntrinsic(*call);
    if (isa<BitCastInst>(instruction)) return reinterpret(instruction.getOperand(0), type);
    if (isa<PHINode>(instruction)) {
      Components& components = phis_.emplace_back().components;
      for (unsigned index = 0; index < componentsOf(type); ++index)
        components.push_back(builder_.CreatePHI(type->getScalarType(), 2));
      builder_.SetInsertPoint(instruction.getParent()->getFirstNonPHIIt());
      return join(type, [&](unsigned index) { return components[index]; });
    }
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      const int count = static_cast<int>(componentsOf(shuffle->getOperand(0)->getType()));
      return join(type, [&](unsigned index) -> Value* {
        const int source = shuffle->getMaskValue(index);
        if (source < 0) return PoisonValue::get(type->getScalarType());
        return component(shuffle->getOperand(source / count), source % count);
      });
    }
    if (auto* extract = dyn_cast<ExtractElementInst>(&instruction)) {
      Value* vector = extract->getVectorOperand();
      if (auto* index = dyn_cast<ConstantInt>(extract->getIndexOperand()))
        return findScalarElement(vector, index->getZExtValue());
      Value* chosen = component(vector, 0);
      for (unsigned index = 1; index < componentsOf(vector->getType()); ++index) {
        chosen = builder_.CreateSelect(isIndex(extract->getIndexOperand(), index), component(vector, index),
                                       chosen);
      }
      return chosen;
    }
    if (isa<InsertElementInst>(instruction)) {
      if (isa<ConstantInt>(instruction.getOperand(2))) return nullptr;
      return join(type, [&](unsigned index) {
        return builder_.CreateSelect(isIndex(instruction.getOperand(2), index), instruction.getOperand(1),
                                     component(instruction.getOperand(0), index));
      });
    }
    if (!isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, FreezeInst>(instruction))
      return nullptr;
    return join(type, [&](unsigned index) {
      Instruction* copy = instruction.clone();
      for (Use& operand : copy->operands()) operand.set(component(operand, index));
      copy->mutateType(type->getScalarType());
      return builder_.Insert(copy);
    });
  }

  IRBuilder<> builder_;
  std::vector<SplitPhi> phis_;
};

}  // namespace

void scalarise(Function& function, unsigned axes) {
  if (none_of(instructions(function), involvesVectors)) return;
  normaliseControlFlow(function);
  const BlockOrder order(function);
  const GroupShapes shapes(order, axes);

  SmallVector<Instruction*> varying;
  for (BasicBlock* block : order.blocks()) {
    for (Instruction& instruction : *block) {
      if (involvesVectors(instruction) && shapes.varies(&instruction)) varying.push_back(&instruction);
    }
  }
  Scalariser scalariser(function);
  for (Instruction* instruction : varying) scalariser.split(*instruction);
  scalariser.finishPhis();
}

}  // namespace poclstatic::cpu
