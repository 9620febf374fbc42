// Work-group and sub-group instructions. In all but Intel's, operand 0 is the execution scope.

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

struct Reduction {
  spv::Op opcode;
  const char* name;
  bool isUnsigned = false;
};

constexpr auto uniformReductions = std::to_array<Reduction>({
    {spv::OpGroupIAdd, "add"},
    {spv::OpGroupFAdd, "add"},
    {spv::OpGroupSMin, "min"},
    {spv::OpGroupUMin, "min", true},
    {spv::OpGroupFMin, "min"},
    {spv::OpGroupSMax, "max"},
    {spv::OpGroupUMax, "max", true},
    {spv::OpGroupFMax, "max"},
    {spv::OpGroupIMulKHR, "mul"},
    {spv::OpGroupFMulKHR, "mul"},
    {spv::OpGroupBitwiseAndKHR, "and"},
    {spv::OpGroupBitwiseOrKHR, "or"},
    {spv::OpGroupBitwiseXorKHR, "xor"},
    {spv::OpGroupLogicalAndKHR, "logical_and"},
    {spv::OpGroupLogicalOrKHR, "logical_or"},
    {spv::OpGroupLogicalXorKHR, "logical_xor"},
});

constexpr auto nonUniformReductions = std::to_array<Reduction>({
    {spv::OpGroupNonUniformIAdd, "add"},
    {spv::OpGroupNonUniformFAdd, "add"},
    {spv::OpGroupNonUniformIMul, "mul"},
    {spv::OpGroupNonUniformFMul, "mul"},
    {spv::OpGroupNonUniformSMin, "min"},
    {spv::OpGroupNonUniformUMin, "min", true},
    {spv::OpGroupNonUniformFMin, "min"},
    {spv::OpGroupNonUniformSMax, "max"},
    {spv::OpGroupNonUniformUMax, "max", true},
    {spv::OpGroupNonUniformFMax, "max"},
    {spv::OpGroupNonUniformBitwiseAnd, "and"},
    {spv::OpGroupNonUniformBitwiseOr, "or"},
    {spv::OpGroupNonUniformBitwiseXor, "xor"},
    {spv::OpGroupNonUniformLogicalAnd, "logical_and"},
    {spv::OpGroupNonUniformLogicalOr, "logical_or"},
    {spv::OpGroupNonUniformLogicalXor, "logical_xor"},
});

/// Moves a value between work-items, given one unsigned index.
struct Exchange {
  spv::Op opcode;
  const char* name;
};

constexpr auto exchanges = std::to_array<Exchange>({
    {spv::OpGroupNonUniformBroadcast, "sub_group_non_uniform_broadcast"},
    {spv::OpGroupNonUniformShuffle, "sub_group_shuffle"},
    {spv::OpGroupNonUniformShuffleXor, "sub_group_shuffle_xor"},
    {spv::OpGroupNonUniformShuffleUp, "sub_group_shuffle_up"},
    {spv::OpGroupNonUniformShuffleDown, "sub_group_shuffle_down"},
});

// By spv::GroupOperation.
constexpr std::array scanNames{"reduce_", "scan_inclusive_", "scan_exclusive_"};
constexpr std::array bitCountNames{"sub_group_ballot_bit_count", "sub_group_ballot_inclusive_scan",
                                   "sub_group_ballot_exclusive_scan"};

size_t scanKind(Translation& t) {
  t.expect(t.word(1) < scanNames.size(), "the group operation is not supported here");
  return t.word(1);
}

std::string groupPrefix(Translation& t) { return t.isSubGroupScope(0) ? "sub_group_" : "work_group_"; }

/// OpenCL C passes truth values as int.
llvm::Value* boolAsInt(Translation& t, llvm::Value* value) {
  return value->getType()->isIntegerTy(1) ? t.builder.CreateZExt(value, t.builder.getInt32Ty()) : value;
}

llvm::Value* predicate(Translation& t) { return boolAsInt(t, t.operand(1, t.builder.getInt1Ty())); }

llvm::Value* ask(Translation& t, const llvm::Twine& name, llvm::ArrayRef<Argument> arguments) {
  return t.builder.CreateIsNotNull(t.builtin(name, t.builder.getInt32Ty(), arguments));
}

/// Applies a built-in to each component, as few of them take vectors. `rest` follows the value.
llvm::Value* perComponent(Translation& t, const llvm::Twine& name, const Argument& value,
                          llvm::ArrayRef<Argument> rest) {
  auto parts = t.components(value.value);
  for (llvm::Value*& part : parts) {
    llvm::SmallVector<Argument, 4> arguments{{boolAsInt(t, part), value.isUnsigned}};
    arguments.append(rest.begin(), rest.end());
    part = part->getType()->isIntegerTy(1) ? ask(t, name, arguments)
                                           : t.builtin(name, part->getType(), arguments);
  }
  return t.fromComponents(value.value->getType(), parts);
}

llvm::Value* reduce(Translation& t, const Reduction& reduction, bool isUniform) {
  const Argument value(t.operand(2), reduction.isUnsigned);
  if (t.word(1) == spv::GroupOperationClusteredReduce && !isUniform) {
    return perComponent(t, llvm::Twine("sub_group_clustered_reduce_") + reduction.name, value,
                        asUnsigned(t.builder.getInt32(t.constant(3))));
  }
  // OpenCL C's uniform sub-group functions stop at add, min and max.
  const bool isBasic = isUniform && t.opcode() <= spv::OpGroupSMax;
  const std::string prefix = groupPrefix(t) + (t.isSubGroupScope(0) && !isBasic ? "non_uniform_" : "");
  return perComponent(t, prefix + scanNames[scanKind(t)] + reduction.name, value, {});
}

llvm::Value* broadcast(Translation& t) {
  llvm::SmallVector<Argument, 3> id;
  llvm::Type* type = t.builder.getIntNTy(t.isSubGroupScope(0) ? 32 : 64);
  for (llvm::Value* axis : t.components(t.integers(2)))
    id.push_back(asUnsigned(t.builder.CreateZExtOrTrunc(axis, type)));
  return perComponent(t, groupPrefix(t) + "broadcast", t.operand(1), id);
}

llvm::Value* allEqual(Translation& t) {
  llvm::Value* equal = nullptr;
  for (llvm::Value* part : t.components(t.operand(1))) {
    llvm::Value* answer = ask(t, "sub_group_non_uniform_all_equal", {boolAsInt(t, part)});
    equal = equal ? t.builder.CreateAnd(equal, answer) : answer;
  }
  return equal;
}

llvm::Value* rotate(Translation& t) {
  llvm::Value* delta = t.integer(2, 32);
  if (t.wordCount() == 3) return perComponent(t, "sub_group_rotate", t.operand(1), {delta});
  return perComponent(t, "sub_group_clustered_rotate", t.operand(1),
                      {delta, asUnsigned(t.builder.getInt32(t.constant(3)))});
}

llvm::Type* ballotType(Translation& t) { return llvm::FixedVectorType::get(t.builder.getInt32Ty(), 4); }

Argument ballot(Translation& t, size_t index) { return asUnsigned(t.operand(index, ballotType(t))); }

llvm::Value* countInBallot(Translation& t, const char* name, size_t index) {
  t.expect(t.resultType()->isIntegerTy(), "the result must be a scalar integer");
  return t.builder.CreateZExtOrTrunc(t.builtin(name, t.builder.getInt32Ty(), ballot(t, index)),
                                     t.resultType());
}

llvm::Value* copyAsynchronously(Translation& t) {
  const Value target = t.pointer(1);
  const Value source = t.pointer(2);
  const unsigned to = target.ir->getType()->getPointerAddressSpace();
  const unsigned from = source.ir->getType()->getPointerAddressSpace();
  t.expect((to == localSpace && from == globalSpace) || (to == globalSpace && from == localSpace),
           "the copy must be between Workgroup and CrossWorkgroup memory");
  llvm::Type* element = t.pointee(*target.type).ir;
  llvm::SmallVector<Argument, 5> arguments{pointerTo(element, target.ir), pointerTo(element, source.ir, true),
                                           asUnsigned(t.integer(3, 64))};
  const bool isStrided = t.constantOrNone(4) != 1;
  if (isStrided) arguments.push_back(asUnsigned(t.integer(4, 64)));
  llvm::Type* event = t.opaqueType("spirv.Event");
  arguments.push_back(t.operand(5, event));
  return t.builtin(isStrided ? "async_work_group_strided_copy" : "async_work_group_copy", event, arguments);
}

llvm::Value* shuffleAcrossTwo(Translation& t, const char* name) {
  auto parts = t.components(t.operand(0));
  const auto others = t.components(t.operand(1, t.operand(0)->getType()));
  const Argument delta = asUnsigned(t.integer(2, 32));
  for (auto [part, other] : llvm::zip(parts, others))
    part = t.builtin(name, part->getType(), {part, other, delta});
  return t.fromComponents(t.resultType(), parts);
}

Argument blockAddress(Translation& t, bool isConst) {
  Argument address =
      pointerTo(t.builder.getInt32Ty(), t.operand(0, t.builder.getPtrTy(globalSpace)), isConst);
  address.isUnsigned = true;
  return address;
}

std::string blockFunction(Translation& t, const char* action, llvm::Type* type) {
  const unsigned count = componentCount(type);
  t.expect(type->isIntOrIntVectorTy(32) && count != 3 && count <= 8,
           "a block holds 1, 2, 4 or 8 32-bit integers");
  return std::string("intel_sub_group_block_") + action + (count == 1 ? "" : std::to_string(count));
}

Outcome translateNonUniform(Translation& t) {
  if (const auto* entry = lookUp(nonUniformReductions, t.opcode())) return reduce(t, *entry, false);
  if (const auto* entry = lookUp(exchanges, t.opcode())) {
    return perComponent(t, entry->name, t.operand(1), asUnsigned(t.integer(2, 32)));
  }
  switch (t.opcode()) {
    case spv::OpGroupNonUniformElect: return ask(t, "sub_group_elect", {});
    case spv::OpGroupNonUniformAll: return ask(t, "sub_group_non_uniform_all", {predicate(t)});
    case spv::OpGroupNonUniformAny: return ask(t, "sub_group_non_uniform_any", {predicate(t)});
    case spv::OpGroupNonUniformAllEqual: return allEqual(t);
    case spv::OpGroupNonUniformBroadcastFirst:
      return perComponent(t, "sub_group_broadcast_first", t.operand(1), {});
    case spv::OpGroupNonUniformRotateKHR: return rotate(t);
    case spv::OpGroupNonUniformBallot: return t.builtin("sub_group_ballot", ballotType(t), {predicate(t)});
    case spv::OpGroupNonUniformInverseBallot: return ask(t, "sub_group_inverse_ballot", ballot(t, 1));
    case spv::OpGroupNonUniformBallotBitExtract:
      return ask(t, "sub_group_ballot_bit_extract", {ballot(t, 1), asUnsigned(t.integer(2, 32))});
    case spv::OpGroupNonUniformBallotBitCount: return countInBallot(t, bitCountNames[scanKind(t)], 2);
    case spv::OpGroupNonUniformBallotFindLSB: return countInBallot(t, "sub_group_ballot_find_lsb", 1);
    case spv::OpGroupNonUniformBallotFindMSB: return countInBallot(t, "sub_group_ballot_find_msb", 1);
    default: return std::nullopt;
  }
}

}  // namespace

Outcome translateGroup(Translation& t) {
  if (const auto* entry = lookUp(uniformReductions, t.opcode())) return reduce(t, *entry, true);
  switch (t.opcode()) {
    case spv::OpGroupAll: return ask(t, groupPrefix(t) + "all", {predicate(t)});
    case spv::OpGroupAny: return ask(t, groupPrefix(t) + "any", {predicate(t)});
    case spv::OpGroupBroadcast: return broadcast(t);
    case spv::OpGroupAsyncCopy:
      t.expect(!t.isSubGroupScope(0), "the execution scope must be Workgroup");
      return copyAsynchronously(t);
    case spv::OpGroupWaitEvents:
      t.expect(!t.isSubGroupScope(0), "the execution scope must be Workgroup");
      return t.builtin("wait_group_events", t.builder.getVoidTy(),
                       {t.integer(1, 32), pointerTo(t.opaqueType("spirv.Event"), t.genericPointer(2))});
    case spv::OpSubgroupShuffleINTEL:
      return perComponent(t, "sub_group_shuffle", t.operand(0), asUnsigned(t.integer(1, 32)));
    case spv::OpSubgroupShuffleXorINTEL:
      return perComponent(t, "sub_group_shuffle_xor", t.operand(0), asUnsigned(t.integer(1, 32)));
    case spv::OpSubgroupShuffleDownINTEL: return shuffleAcrossTwo(t, "intel_sub_group_shuffle_down");
    case spv::OpSubgroupShuffleUpINTEL: return shuffleAcrossTwo(t, "intel_sub_group_shuffle_up");
    case spv::OpSubgroupBlockReadINTEL:
      return t.builtin(blockFunction(t, "read", t.resultType()), t.resultType(), blockAddress(t, true));
    case spv::OpSubgroupBlockWriteINTEL:
      return t.builtin(blockFunction(t, "write", t.operand(1)->getType()), t.builder.getVoidTy(),
                       {blockAddress(t, false), asUnsigned(t.operand(1))});
    default: break;
  }
  const Outcome outcome = translateNonUniform(t);
  t.expect(!outcome || t.isSubGroupScope(0), "the execution scope must be Subgroup");
  return outcome;
}

}  // namespace poclstatic::spirv
