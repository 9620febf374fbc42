#include "targets/cpu/codegen/specialise.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr double unknownRounds = 32;
constexpr double callOperations = 200;
/// A loop with a known bound this small may be unrolled.
constexpr uint64_t shortLoop = 32;

/// The value that a primitive has for the launch's first work-item.
std::optional<uint64_t> sampleOf(const Instruction& call, const LaunchFacts& launch) {
  const auto primitive = primitiveOf(&call);
  if (!primitive || !call.getType()->isIntegerTy()) return std::nullopt;
  switch (primitive->kind) {
    case Primitive::Argument: return launch.valueOf(Fact::Kind::Argument, primitive->index);
    case Primitive::GlobalSize: return launch.context.globalSize[primitive->index];
    case Primitive::LocalSize: return launch.context.localSize[primitive->index];
    case Primitive::GroupCount: return launch.context.groupCount[primitive->index];
    case Primitive::GlobalId:
    case Primitive::LocalId:
    case Primitive::GroupId: return 0;
    default: return std::nullopt;
  }
}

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

Workload estimateWorkload(Function& body, const LaunchFacts& launch) {
  DominatorTree dominators(body);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl libraries(body.getParent()->getTargetTriple());
  TargetLibraryInfo library(libraries);
  AssumptionCache assumptions(body);
  ScalarEvolution evolution(body, library, assumptions, dominators, loops);
  ValueToSCEVMapTy samples;
  for (Instruction& instruction : instructions(body)) {
    if (const auto sample = sampleOf(instruction, launch)) {
      samples[&instruction] = evolution.getSCEV(constantOf(instruction.getType(), *sample));
    } else if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() && !loops.empty()) {
      // The analysis does not see through signed division, with which kernels split off a remainder.
      const auto sampled = [&](unsigned operand) -> Constant* {
        const auto* value = dyn_cast<SCEVConstant>(SCEVParameterRewriter::rewrite(
            evolution.getSCEV(instruction.getOperand(operand)), evolution, samples));
        return value ? value->getValue() : nullptr;
      };
      Constant* left = sampled(0);
      Constant* right = sampled(1);
      if (left && right)
        samples[&instruction] =
            evolution.getSCEV(ConstantFoldBinaryInstruction(instruction.getOpcode(), left, right));
    }
  }

  // A cycle that is no loop has no known end.
  ReversePostOrderTraversal<Function*> order(&body);
  Workload workload{0, !containsIrreducibleCFG<const BasicBlock*>(order, loops)};
  DenseMap<const Loop*, double> rounds{{nullptr, 1}};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    // The analysis of each loop looks at the conditions of all before it.
    constexpr unsigned analysedLoops = 64;
    const SCEV* count = rounds.size() <= analysedLoops ? evolution.getSymbolicMaxBackedgeTakenCount(loop)
                                                       : evolution.getCouldNotCompute();
    // Where the true bound is loaded, the analysis gives that of the counter's type.
    constexpr uint64_t vacuousBound = 1 << 24;
    if (isa<SCEVConstant>(count) && cast<SCEVConstant>(count)->getAPInt().uge(vacuousBound))
      count = evolution.getCouldNotCompute();
    workload.bounded &= isa<SCEVConstant>(count);
    if (!isa<SCEVCouldNotCompute>(count)) count = SCEVParameterRewriter::rewrite(count, evolution, samples);
    const auto* known = dyn_cast<SCEVConstant>(count);
    const double outer = rounds.lookup(loop->getParentLoop());
    rounds[loop] = outer * (known ? known->getAPInt().roundToDouble() + 1 : unknownRounds);
  }
  double operations = 0;
  for (BasicBlock& block : body) {
    for (Instruction& instruction : block) {
      const bool calls = isRealCall(instruction);
      const auto* bulk = dyn_cast<MemIntrinsic>(&instruction);
      workload.bounded &= !calls && (!bulk || isa<Constant>(bulk->getLength()));
      const bool isRare = calls && cast<CallInst>(instruction).isNoInline();
      operations += rounds.lookup(loops.getLoopFor(&block)) *
                    (calls && !isRare ? callOperations : componentsOf(instruction.getType()));
    }
  }
  constexpr double most = 1e15;
  workload.operations = static_cast<uint64_t>(std::min(operations, most));
  return workload;
}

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

}  // namespace poclstatic::cpu
