#include "targets/cpu/codegen/specialise.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// A loop with a known bound this small may be unrolled.
constexpr uint64_t shortLoop = 32;

Constant* constantOf(Type* type, uint64_t bits) {
  if (type->isIntegerTy())
    return ConstantInt::get(type, APInt(64, bits).zextOrTrunc(type->getIntegerBitWidth()));
  return ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(type->getContext()), bits), type);
}

/// Follows an integer through the arithmetic that depends on it.
class Influence {
 public:
  explicit Influence(Function& body)
      : dominators_(body), loops_(dominators_), inAddress_(sourcesOfAddresses(body)) {}

  bool isWorthFolding(Instruction& source, uint64_t value) const {
    constexpr size_t maxSteps = 24;
    SetVector<Instruction*> derived;
    derived.insert(&source);
    for (size_t next = 0; next < derived.size() && next < maxSteps; ++next) {
      for (const Use& use : derived[next]->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        const bool isSecond = use.getOperandNo() == 1;
        if (user->isIntDivRem() && isSecond) return true;
        const bool scales =
            (user->getOpcode() == Instruction::Mul && !any_of(user->operands(), IsaPred<Constant>)) ||
            (user->isShift() && isSecond);
        if (scales && inAddress_.contains(user) && !isOffsetOnly(*user)) return true;
        if (isa<ICmpInst>(user) && value <= shortLoop && endsLoop(*user)) return true;
        const bool guardsDivisor = isa<SelectInst, FreezeInst>(user);
        if (isa<CastInst>(user) || guardsDivisor || (isa<BinaryOperator>(user) && isOffsetOnly(*user)))
          derived.insert(user);
      }
    }
    return false;
  }

 private:
  /// Computed from arguments alone.
  static bool isOffsetOnly(const Instruction& instruction, unsigned depth = 0) {
    constexpr unsigned maxDepth = 4;
    if (const auto primitive = primitiveOf(&instruction)) return primitive->kind == Primitive::Argument;
    return depth < maxDepth && isa<BinaryOperator, CastInst>(instruction) &&
           all_of(
               instruction.operands(),
               [&](const Value* operand) {
                 return isa<Constant>(operand) || isOffsetOnly(*cast<Instruction>(operand), depth + 1);
               });
  }

  bool endsLoop(const Instruction& comparison) const {
    return any_of(comparison.users(), [&](const User* user) {
      const BasicBlock* block = cast<Instruction>(user)->getParent();
      const Loop* loop = loops_.getLoopFor(block);
      return isa<BranchInst>(user) && loop && loop->isLoopExiting(block);
    });
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  DenseSet<Instruction*> inAddress_;
};

Geometry chooseGeometry(Function& body, Assumptions& assumptions, bool hasSubGroups, bool tuned) {
  Geometry geometry;
  geometry.dimensions = assumptions.assume(Fact::Kind::Dimensions).value_or(3);
  geometry.smallIds = assumptions.assumeTrue(Fact::Kind::SmallIds);
  const bool seesGroups =
      hasSubGroups || assumptions.launch.hasLocalArguments() || usesPrimitive(body, [](Primitive kind) {
        return is_contained({Primitive::LocalId, Primitive::GroupId, Primitive::Barrier,
                             Primitive::LocalVariable, Primitive::GroupScratch},
                            kind);
      });
  const bool seesSize =
      seesGroups || usesPrimitive(body, [](Primitive kind) { return kind == Primitive::LocalSize; });
  geometry.uniformGroups = seesSize && assumptions.assumeTrue(Fact::Kind::UniformGroups);
  if (!seesGroups && (!seesSize || geometry.uniformGroups)) geometry.walk = Geometry::Walk::Range;
  if (hasSubGroups) geometry.walk = Geometry::Walk::FlatGroup;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axis >= geometry.dimensions) {
      geometry.localSize[axis] = 1;
    } else if (seesSize && (tuned || assumptions.launch.context.localSize == Size3{1, 1, 1})) {
      geometry.localSize[axis] = assumptions.assume(Fact::Kind::LocalSize, axis).value_or(0);
    }
  }
  return geometry;
}

}  // namespace

Geometry lowerWorkItemFunctions(Function& body, Assumptions& assumptions, unsigned subGroupSize, bool tuned) {
  const bool hasSubGroups = usesPrimitive(
      body, [](Primitive kind) { return isCrossLane(kind) || kind == Primitive::SubGroupLocalId; });
  const Geometry geometry = chooseGeometry(body, assumptions, hasSubGroups, tuned);
  const Influence influence(body);
  // Decided first, for the rewriting below leaves the analysis behind.
  std::array<std::optional<uint64_t>, 3> globalSize;
  for (Instruction& instruction : instructions(body)) {
    const auto primitive = primitiveOf(&instruction);
    if (tuned && primitive && primitive->kind == Primitive::GlobalSize &&
        influence.isWorthFolding(instruction, UINT64_MAX)) {
      globalSize[primitive->index] = assumptions.assume(Fact::Kind::GlobalSize, primitive->index);
    }
  }

  lowerPrimitives(body, [&](PrimitiveCall primitive, CallInst& call, IRBuilderBase& builder) -> Value* {
    const unsigned axis = primitive.index;
    const auto field = [&](size_t offset, uint64_t pastTheEnd) {
      return axis < geometry.dimensions ? geometry.field(builder, offset, axis)
                                        : builder.getInt64(pastTheEnd);
    };
    const auto offset = [&] {
      return assumptions.assumeTrue(Fact::Kind::ZeroOffset) ? builder.getInt64(0)
                                                            : field(offsetof(LaunchContext, offset), 0);
    };
    const auto pointer = [&](size_t at) {
      return callPrimitive(builder, Primitive::ContextField, at, call.getType());
    };
    const auto inArena = [&](Value* begin, Value* end) {
      Value* arena = builder.CreatePtrToInt(callPrimitive(builder, Primitive::Arena, 0, builder.getPtrTy()),
                                            builder.getInt64Ty());
      Value* place = builder.CreateSub(call.getArgOperand(0), arena);
      return builder.CreateZExt(
          builder.CreateICmpULT(builder.CreateSub(place, begin), builder.CreateSub(end, begin)),
          call.getType());
    };
    const auto arenaField = [&](size_t at) { return geometry.field(builder, at, 0, false); };
    switch (primitive.kind) {
      case Primitive::GlobalId: {
        Value* id = geometry.localId(builder, axis);
        if (geometry.walk != Geometry::Walk::Range) {
          id = builder.CreateNUWAdd(
              builder.CreateNUWMul(geometry.groupId(builder, axis), geometry.enqueuedSize(builder, axis)),
              id);
        }
        return builder.CreateNUWAdd(id, offset());
      }
      case Primitive::LocalId: return geometry.localId(builder, axis);
      case Primitive::GroupId: return geometry.groupId(builder, axis);
      case Primitive::LocalSize: return geometry.actualSize(builder, axis);
      case Primitive::EnqueuedLocalSize: return geometry.enqueuedSize(builder, axis);
      case Primitive::GlobalSize:
        return globalSize[axis] ? builder.getInt64(*globalSize[axis])
                                : field(offsetof(LaunchContext, globalSize), 1);
      case Primitive::GroupCount: return field(offsetof(LaunchContext, groupCount), 1);
      case Primitive::GlobalOffset: return offset();
      case Primitive::WorkDim:
        return builder.CreateTrunc(geometry.field(builder, offsetof(LaunchContext, dimensions)),
                                   call.getType());
      case Primitive::SubGroupMaxSize: return builder.getInt32(subGroupSize);
      case Primitive::SubGroupLocalId: {
        CallInst* lane = callPrimitive(builder, Primitive::TileLane, 0, builder.getInt64Ty());
        lane->addRangeRetAttr({APInt(64, 0), APInt(64, subGroupSize)});
        return builder.CreateTrunc(lane, call.getType());
      }
      case Primitive::IsLocal:
        return inArena(arenaField(offsetof(LaunchContext, localOffset)),
                       arenaField(offsetof(LaunchContext, arenaSize)));
      case Primitive::IsPrivate:
        return inArena(builder.getInt64(0), arenaField(offsetof(LaunchContext, localOffset)));
      case Primitive::ProgramData: return pointer(offsetof(LaunchContext, programData));
      case Primitive::PrintfBuffer: return pointer(offsetof(LaunchContext, printfBuffer));
      case Primitive::EnqueueContext: return pointer(offsetof(LaunchContext, enqueueContext));
      default: return nullptr;
    }
  });
  return geometry;
}

void foldArguments(Function& body, Assumptions& assumptions, bool tuned) {
  const KernelInfo& kernel = assumptions.launch.kernel;
  const auto formatOf = [&](Value* address) -> std::optional<uint64_t> {
    while (auto* cast = dyn_cast<CastInst>(address)) address = cast->getOperand(0);
    const auto source = primitiveOf(address);
    if (!source || source->kind != Primitive::Argument ||
        kernel.arguments[source->index].kind != ArgumentKind::Image)
      return std::nullopt;
    return assumptions.assume(Fact::Kind::ImageFormat, source->index);
  };
  const Influence influence(body);
  SetVector<User*> givenFormat;
  lowerPrimitives(body, [&](PrimitiveCall primitive, CallInst& call, IRBuilderBase& builder) -> Value* {
    switch (primitive.kind) {
      case Primitive::Argument: {
        std::optional<uint64_t> value;
        if (kernel.arguments[primitive.index].kind == ArgumentKind::Sampler) {
          value = assumptions.assume(Fact::Kind::Sampler, primitive.index);
        } else if (tuned && call.getType()->isIntegerTy() &&
                   influence.isWorthFolding(
                       call, assumptions.launch.valueOf(Fact::Kind::Argument, primitive.index))) {
          value = assumptions.assume(Fact::Kind::Argument, primitive.index);
        }
        return value ? constantOf(call.getType(), *value) : nullptr;
      }
      case Primitive::ImageFormat:
        if (const auto format = formatOf(call.getArgOperand(0))) {
          givenFormat.insert_range(call.users());
          return builder.getInt64(*format);
        }
        [[fallthrough]];
      case Primitive::InvariantLoad: {
        LoadInst* load = builder.CreateLoad(
            call.getType(), builder.CreateIntToPtr(call.getArgOperand(0), builder.getPtrTy(globalSpace)));
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(body.getContext(), {}));
        return load;
      }
      default: return nullptr;
    }
  });
  // Inlining copies only the code that a constant leaves reachable.
  for (User* user : givenFormat) {
    InlineFunctionInfo info;
    if (auto* call = dyn_cast<CallInst>(user)) InlineFunction(*call, info);
  }
}

}  // namespace poclstatic::cpu
