#include <llvm/ADT/StringSwitch.h>

#include <spirv/unified1/spirv.hpp>

#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

/// The end of the instruction's name.
StringRef instructionFor(StringRef operation, bool real) {
  return StringSwitch<StringRef>(operation)
      .StartsWith("add", real ? "FAdd" : "IAdd")
      .StartsWith("mul", real ? "FMul" : "IMul")
      .StartsWith("min", real ? "FMin" : "SMin")
      .StartsWith("max", real ? "FMax" : "SMax")
      .StartsWith("umin", "UMin")
      .StartsWith("umax", "UMax")
      .StartsWith("and", "BitwiseAnd")
      .StartsWith("or", "BitwiseOr")
      .Default("BitwiseXor");
}

class SubGroup {
 public:
  SubGroup(IRBuilderBase& builder, bool nonUniform)
      : builder_(builder), nonUniform_(nonUniform), scope_(builder.getInt32(spv::ScopeSubgroup)) {}

  Value* lane() const {
    return callSpirv(builder_, "BuiltInSubgroupLocalInvocationId", builder_.getInt32Ty());
  }

  Value* ballot(Value* condition) const {
    Type* word = builder_.getInt32Ty();
    if (!nonUniform_) {
      Value* bit = builder_.CreateZExt(condition, word);
      return combine("IAdd", spv::GroupOperationReduce, builder_.CreateShl(bit, lane()), nullptr);
    }
    return builder_.CreateExtractElement(
        callSpirv(builder_, "GroupNonUniformBallot", FixedVectorType::get(word, 4), {scope_, condition}),
        uint64_t{0});
  }

  Value* combine(StringRef instruction, spv::GroupOperation how, Value* value, Value* identity,
                 unsigned clusterSize = 0) const {
    SmallVector<Value*> operands{scope_, builder_.getInt32(how), value};
    if (clusterSize != 0) operands.push_back(builder_.getInt32(clusterSize));
    Type* type = value->getType();
    if (nonUniform_) return callSpirv(builder_, "GroupNonUniform" + instruction, type, operands);

    if (clusterSize != 0 || instruction.ends_with("Mul") || instruction.starts_with("Bitwise"))
      refuse("non-uniform sub-group functions");
    // The uniform instructions take nothing narrower, and the wider type's identity is not this one's.
    if (type->getScalarSizeInBits() >= 32) return callSpirv(builder_, "Group" + instruction, type, operands);
    Value* wide = builder_.CreateIntCast(value, builder_.getInt32Ty(), instruction.starts_with("S"));
    Value* result = builder_.CreateTrunc(combine(instruction, how, wide, nullptr), type);
    if (how != spv::GroupOperationExclusiveScan) return result;
    return builder_.CreateSelect(builder_.CreateIsNull(lane()), identity, result);
  }

 private:
  IRBuilderBase& builder_;
  bool nonUniform_;
  Value* scope_;
};

}  // namespace

Value* lowerSubGroupCall(IRBuilderBase& builder, StringRef name, CallInst& call, unsigned size,
                         bool nonUniformGroups) {
  const SubGroup group(builder, nonUniformGroups);
  if (name == "max_size") return builder.getInt32(size);
  if (name == "local_id") return group.lane();
  Value* value = call.getArgOperand(0);
  if (name == "ballot") return group.ballot(builder.CreateIsNotNull(value));
  if (name.starts_with("shuffle_")) {
    return callSpirv(builder, "SubgroupShuffleINTEL", call.getType(),
                     {value, builder.CreateAnd(call.getArgOperand(1), size - 1)});
  }

  const auto* last = dyn_cast<ConstantInt>(call.getArgOperand(2));
  if (!last) refuse("clusters whose size is not a constant");
  const auto [kind, operation] = name.split('_');
  const StringRef instruction = instructionFor(operation, value->getType()->isFloatingPointTy());
  Value* identity = call.getArgOperand(1);
  if (kind == "scan") {
    return group.combine(instruction,
                         last->isZero() ? spv::GroupOperationExclusiveScan : spv::GroupOperationInclusiveScan,
                         value, identity);
  }
  const unsigned cluster = last->getZExtValue() < size ? last->getZExtValue() : 0;
  return group.combine(instruction,
                       cluster != 0 ? spv::GroupOperationClusteredReduce : spv::GroupOperationReduce, value,
                       identity, cluster);
}

}  // namespace poclstatic::level_zero
