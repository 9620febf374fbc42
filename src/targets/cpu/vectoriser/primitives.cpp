#include "targets/cpu/vectoriser/primitives.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral prefix = "__poclstatic_";
constexpr StringLiteral markName = "poclstatic.primitive";

/// A name comes before any that is a prefix of it.
constexpr std::pair<StringLiteral, Primitive> libraryNames[] = {
    {"global_id_", Primitive::GlobalId},
    {"local_id_", Primitive::LocalId},
    {"group_id_", Primitive::GroupId},
    {"global_size_", Primitive::GlobalSize},
    {"local_size_", Primitive::LocalSize},
    {"enqueued_local_size_", Primitive::EnqueuedLocalSize},
    {"group_count_", Primitive::GroupCount},
    {"global_offset_", Primitive::GlobalOffset},
    {"work_dim", Primitive::WorkDim},
    {"group_scratch", Primitive::GroupScratch},
    {"sub_group_max_size", Primitive::SubGroupMaxSize},
    {"sub_group_local_id", Primitive::SubGroupLocalId},
    {"is_local", Primitive::IsLocal},
    {"is_private", Primitive::IsPrivate},
    {"invariant_load", Primitive::InvariantLoad},
    {"image_format", Primitive::ImageFormat},
    {"program_data", Primitive::ProgramData},
    {"printf_buffer", Primitive::PrintfBuffer},
    {"enqueue_context", Primitive::EnqueueContext},
    {"barrier", Primitive::Barrier},
    {"sub_group_barrier", Primitive::SubGroupBarrier},
    {"sub_group_ballot", Primitive::Ballot},
    {"sub_group_shuffle_", Primitive::Shuffle},
    {"sub_group_reduce_", Primitive::Reduce},
    {"sub_group_scan_", Primitive::Scan},
};

/// In the order of Combine.
constexpr StringLiteral combineNames[] = {"add", "mul", "min", "max", "umin", "umax", "and", "or", "xor"};

std::optional<PrimitiveCall> recognise(StringRef name) {
  if (name.consume_front("_Z")) name = name.drop_while(isDigit);
  if (!name.consume_front(prefix)) return std::nullopt;
  for (const auto& [text, kind] : libraryNames) {
    if (!name.consume_front(text)) continue;
    uint32_t index = 0;
    if (kind == Primitive::Reduce || kind == Primitive::Scan) {
      index =
          find_if(combineNames, [&](StringRef combine) { return name.starts_with(combine); }) - combineNames;
    } else {
      name.consumeInteger(10, index);
    }
    return PrimitiveCall{kind, index};
  }
  return std::nullopt;
}

void mark(Function& function, PrimitiveCall primitive) {
  LLVMContext& context = function.getContext();
  const uint64_t code = uint64_t{primitive.index} << 8 | static_cast<uint8_t>(primitive.kind);
  function.setMetadata(
      markName,
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), code))));
  function.setAttributes({});
  function.setDoesNotThrow();
  function.setWillReturn();
  if (primitive.kind == Primitive::Barrier || isCrossLane(primitive.kind)) {
    function.setConvergent();
    function.addFnAttr(Attribute::NoMerge);
    if (primitive.kind == Primitive::Barrier) {
      function.setCannotDuplicate();
    } else if (primitive.kind != Primitive::SubGroupBarrier) {
      function.setOnlyAccessesInaccessibleMemory();
    }
  } else if (primitive.kind == Primitive::Expect) {
    function.setOnlyAccessesInaccessibleMemory();
  } else {
    function.setDoesNotAccessMemory();
    function.setNoSync();
    if (function.arg_empty() || primitive.kind == Primitive::First) function.setSpeculatable();
  }
}

}  // namespace

void markPrimitives(llvm::Module& module) {
  for (Function& function : module) {
    const auto primitive = function.isDeclaration() ? recognise(function.getName()) : std::nullopt;
    if (!primitive) continue;
    mark(function, *primitive);
    for (User* user : function.users()) cast<CallInst>(user)->setAttributes({});
  }
}

std::optional<PrimitiveCall> asPrimitive(const Function& function) {
  const MDNode* node = function.hasMetadata() ? function.getMetadata(markName) : nullptr;
  if (!node) return std::nullopt;
  const uint64_t code = mdconst::extract<ConstantInt>(node->getOperand(0))->getZExtValue();
  return PrimitiveCall{static_cast<Primitive>(code & 0xff), static_cast<uint32_t>(code >> 8)};
}

std::optional<PrimitiveCall> primitiveOf(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee ? asPrimitive(*callee) : std::nullopt;
}

bool isPrimitive(const Value* value, Primitive kind) {
  const auto primitive = primitiveOf(value);
  return primitive && primitive->kind == kind;
}

bool isBarrier(const Instruction& instruction) { return isPrimitive(&instruction, Primitive::Barrier); }

SmallVector<Instruction*> barriersOf(Function& function) {
  return to_vector(make_pointer_range(make_filter_range(instructions(function), isBarrier)));
}

bool isPause(const Instruction& instruction) {
  const auto primitive = primitiveOf(&instruction);
  return primitive && primitive->kind == Primitive::Barrier && primitive->index == pauseIndex;
}

bool isCrossLane(Primitive kind) { return kind >= Primitive::SubGroupBarrier && kind <= Primitive::Scan; }

CallInst* callPrimitive(IRBuilderBase& builder, Primitive kind, uint32_t index, Type* result,
                        ArrayRef<Value*> operands) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  SmallString<48> name;
  raw_svector_ostream(name) << "primitive." << static_cast<unsigned>(kind) << '.' << index << '.' << *result;
  Function* function = module.getFunction(name);
  if (!function) {
    const auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
    function =
        Function::Create(FunctionType::get(result, types, false), Function::ExternalLinkage, name, module);
    mark(*function, {kind, index});
  }
  return builder.CreateCall(function, operands);
}

void lowerPrimitives(Function& function,
                     function_ref<Value*(PrimitiveCall, CallInst&, IRBuilderBase&)> lower) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto primitive = primitiveOf(&instruction);
    if (!primitive) continue;
    IRBuilder<> builder(&instruction);
    if (Value* replacement = lower(*primitive, cast<CallInst>(instruction), builder)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

bool usesPrimitive(const Function& function, function_ref<bool(Primitive)> matches) {
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const auto primitive = primitiveOf(&instruction);
    return primitive && matches(primitive->kind);
  });
}

}  // namespace poclstatic::cpu
