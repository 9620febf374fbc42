#include "targets/cpu/codegen/generate.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/array_uses.hpp"
#include "compiler/kernel_module.hpp"
#include "compiler/retry_loops.hpp"
#include "compiler/source_marks.hpp"
#include "runtime/error.hpp"
#include "runtime/hints.hpp"
#include "targets/cpu/codegen/atomic_extremes.hpp"
#include "targets/cpu/codegen/entry.hpp"
#include "targets/cpu/codegen/group_ids.hpp"
#include "targets/cpu/codegen/half_intrinsics.hpp"
#include "targets/cpu/codegen/kernel_body.hpp"
#include "targets/cpu/codegen/lone_stores.hpp"
#include "targets/cpu/codegen/machine.hpp"
#include "targets/cpu/codegen/memory_objects.hpp"
#include "targets/cpu/codegen/specialise.hpp"
#include "targets/cpu/codegen/tallies.hpp"
#include "targets/cpu/codegen/workload.hpp"
#include "targets/cpu/debugging/instruments.hpp"
#include "targets/cpu/vectoriser/driver.hpp"
#include "targets/cpu/vectoriser/extra_barriers.hpp"
#include "targets/cpu/vectoriser/idle_barriers.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/narrow_counters.hpp"
#include "targets/cpu/vectoriser/prefetch.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/private_memory.hpp"
#include "targets/cpu/vectoriser/scalarise.hpp"
#include "targets/cpu/vectoriser/short_arrays.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// A launch of this many operations takes about a millisecond without tuning.
constexpr double operationsWorthTuning = 2e7;
/// In instructions. Tuning a larger one would take minutes.
constexpr unsigned largestTunedKernel = 100'000;

/// LLVM's time grows faster than a kernel's size. One of more instructions than this is not optimised at all
/// until it has earned that, which takes as long for each instruction as so many operations do to run.
constexpr unsigned hugeSize = 12'000;
constexpr double operationsPerInstructionBuilt = 3e4;

/// In instructions, with those that the driver will have for each region.
unsigned sizeOf(const Function& body) {
  constexpr unsigned regionSize = 24;
  return body.getInstructionCount() + regionSize * count_if(instructions(body), isBarrier);
}

bool shouldTune(const Module& module, const LaunchContext& launch, const Workload& workload, unsigned size,
                Tuning tuning) {
  if (const auto tier = hintOf(module, "tier")) return *tier == "tuned";
  double operations = static_cast<double>(workload.operations);
  for (const size_t extent : launch.globalSize) operations *= static_cast<double>(extent);
  const double worthwhile = size > hugeSize ? size * operationsPerInstructionBuilt : operationsWorthTuning;
  return tuning == Tuning::Earned || (tuning == Tuning::IfLong && operations >= worthwhile);
}

/// A call is made once for each lane, which costs far more than `noinline` saves.
void allowInlining(llvm::Module& module) {
  for (Function& function : module) {
    if (function.hasFnAttribute(ownFunctionAttribute)) function.removeFnAttr(Attribute::NoInline);
  }
}

/// Removes what only the optimiser had a use for.
void dropHints(Function& body) {
  for (Instruction& instruction : make_early_inc_range(instructions(body))) {
    if (isa<AssumeInst, NoAliasScopeDeclInst>(instruction)) instruction.eraseFromParent();
  }
}

/// Variables, and a register's worth of spill space for every few instructions.
uint64_t estimateStack(const llvm::Module& module, const VectorUnit& unit) {
  uint64_t bytes = 0;
  for (const Function& function : module) {
    const uint64_t spills = uint64_t{function.getInstructionCount()} * unit.registerBytes / 2;
    bytes += function.hasOptNone() ? spills : std::min(spills, uint64_t{1} << 20);
    for (const Instruction& instruction : instructions(function)) {
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) {
        bytes += bytesOf(*variable) + variable->getAlign().value();
      }
    }
  }
  return bytes;
}

class Generator {
 public:
  Generator(const Module& program, const InstructionSet& instructions, Assumptions& assumptions)
      : program_(program),
        assumptions_(assumptions),
        launch_(assumptions.launch),
        instructions_(instructions),
        machine_(instructions_),
        instruments_(program, launch_) {}

  Variant generate(Tuning tuning) {
    if (hintOf(program_, "beyond-cache")) assumptions_.footprint = Footprint::Memory;
    context_.setDiscardValueNames(true);
    module_ = extractKernel(program_, launch_.kernel, context_, instruments_.needDebugInfo());
    machine_.adopt(*module_);
    const PassScope passes(machine_.target());

    if (!hintOf(program_, "noinline")) allowInlining(*module_);
    instruments_.beforeInlining(*module_);
    const auto [body, localVariableBytes] =
        makeKernelBody(*module_, launch_.kernel, instructions_.unit.fusedMultiplyAdd);
    const Workload workload = estimateWorkload(*body, launch_);
    const unsigned size = sizeOf(*body);
    const bool isEarned = shouldTune(program_, launch_.context, workload, size, tuning);
    variant_.tooLargeToTune = isEarned && body->getInstructionCount() > largestTunedKernel;
    variant_.tuned = isEarned && !variant_.tooLargeToTune;
    isPlain_ = wantsReference(program_) || (!isEarned && size > hugeSize);
    variant_.bounded = workload.bounded;
    variant_.operationsPerItem = workload.operations;
    variant_.localVariableBytes = localVariableBytes;
    inspect("inlined");

    PlanRequest request = requestPlans(*body, specialise(*body));
    inspect("optimised");
    Function* entry = vectorise(*body, request);
    bindLaunch(*entry, launch_.kernel, variant_.localVariableBytes);
    keepOnly(*module_, References().from({entry}));
    inspect("widened");

    unlockLocalAtomics(*entry);
    skipIdleExtremes(*entry);
    if (!isPlain_) optimiseDriver(*entry, variant_.tuned);
    if (variant_.tuned && hasScalarLoops_) vectoriseInnerLoops(*entry);
    unmaskLoneStores(*entry);
    for (Function& function : *module_) relaxAlignment(function);
    for (Function& function : *module_) widenHalfIntrinsics(function);
    instruments_.beforeEmitting(*entry);
    inspect("final");

    if (isPlain_) entry->addFnAttr(Attribute::OptimizeNone);
    variant_.stackBytes = estimateStack(*module_, instructions_.unit);
    if (hintOf(program_, "dump") == "assembly")
      errs() << machine_.emit(*CloneModule(*module_), variant_.tuned, true);
    variant_.object = machine_.emit(*module_, variant_.tuned, instructions_.asAssembly);
    variant_.facts = assumptions_.made;
    variant_.ignored = assumptions_.declined;
    return variant_;
  }

 private:
  /// Optimises one work-item's code for what is known of the launch.
  Geometry specialise(Function& body) {
    const bool tuned = variant_.tuned;
    variant_.usesScratch =
        usesPrimitive(body, [](Primitive kind) { return kind == Primitive::GroupScratch; });
    const bool namesGroups = usesPrimitive(body, [](Primitive kind) {
      return is_contained(
          {Primitive::LocalId, Primitive::GroupId, Primitive::LocalSize, Primitive::EnqueuedLocalSize,
           Primitive::GroupCount, Primitive::Barrier, Primitive::LocalVariable},
          kind);
    });
    if (tuned) dissolveGroups(body, assumptions_, variant_.localVariableBytes);
    foldArguments(body, assumptions_, tuned);
    const Geometry geometry =
        lowerWorkItemFunctions(body, assumptions_, instructions_.subGroupSizeOf(launch_.kernel), tuned);
    variant_.walksRange = geometry.walk == Geometry::Walk::Range;
    variant_.observesGroups = namesGroups || !variant_.walksRange;
    nameObjects(body, assumptions_, tuned);
    if (!isPlain_) optimise(body);
    dropHints(body);
    if (tuned) {
      variant_.tallies = keepTallies(body, variant_.localVariableBytes);
      markPixelsAndPackets(body, launch_.kernel);
      markStreamingStores(body, assumptions_);
    }
    return geometry;
  }

  void optimise(Function& body) {
    for (Function& function : make_early_inc_range(*module_)) {
      const bool isUsed = &function == &body || !function.use_empty();
      if (isUsed && !function.isDeclaration()) optimiseWorkItem(function, variant_.tuned);
    }
    if (collapseRetryLoops(body)) optimiseWorkItem(body, variant_.tuned);
    narrowCounters(body);
  }

  PlanRequest requestPlans(const Function& body, const Geometry& geometry) {
    PlanRequest request;
    request.geometry = geometry;
    request.tuned = variant_.tuned;
    request.hasSubGroups = geometry.walk == Geometry::Walk::FlatGroup;
    request.typicalExtent = typicalExtent(geometry);
    request.memory.unit = instructions_.unit;
    request.memory.beyondCache = request.tuned && assumptions_.footprint != Footprint::NearCache;
    request.memory.smallObjects =
        staysInKnownObjects(body) && assumptions_.assumeTrue(Fact::Kind::SmallObjects);
    request.forced = {numberHint(program_, "width", 1, 64), numberHint(program_, "registers", 1, 8),
                      numberHint(program_, "rows", 1, 16), numberHint(program_, "axis", 0, 2)};
    if (isPlain_) request.forced.width = 1;
    if (request.hasSubGroups) request.forced.width = instructions_.subGroupSizeOf(launch_.kernel);
    return request;
  }

  Size3 typicalExtent(const Geometry& geometry) {
    const Size3& local = launch_.context.localSize;
    if (geometry.walk == Geometry::Walk::FlatGroup) return {local[0] * local[1] * local[2], 1, 1};
    if (geometry.walk != Geometry::Walk::Range) return local;
    // A plan for a short range would be a poor one for a long range.
    constexpr size_t longRange = 1024;
    Size3 extent = launch_.context.globalSize;
    for (const unsigned axis : {0, 1, 2}) {
      if (variant_.tuned && axis < geometry.dimensions && !assumptions_.assume(Fact::Kind::Extent, axis))
        extent[axis] = longRange;
    }
    // A few long work-items must not all land in one worker's tile.
    if (extent[1] == 1 && extent[2] == 1) extent[0] = divideCeil(extent[0], launch_.workerCount);
    return extent;
  }

  void chooseLoopOrder(Function& body, PlanRequest& request) {
    BasicBlock* header = findLeapingLoop(body, request);
    if (!header) return;
    // It pays once the leaps leave the nearer caches, and if there are blocks enough for the workers.
    const bool isWide = !variant_.walksRange || launch_.context.globalSize[0] >= 4 * blockSize ||
                        hintOf(program_, "beyond-cache");
    if (!isWide || assumptions_.assumeFootprint() == Footprint::NearCache) return;
    runBreadthFirst(*header, request.geometry);
    variant_.walksBlocks = std::exchange(variant_.walksRange, false);
    if (variant_.walksBlocks) request.typicalExtent = {blockSize, 1, 1};
  }

  Function* vectorise(Function& body, PlanRequest& request) {
    instruments_.beforePlanning(body, request.geometry, variant_);
    planKernel(body, request);
    variant_.reversesAxes = request.geometry.reversesAxes;
    if (request.tuned && !request.keepsVectors) unrollShortArrays(body, request.geometry.axes());
    if (request.tuned) removeIdleBarriers(body, request.geometry.axes());
    addBarriersAtJoins(body, request.geometry.axes());
    if (request.tuned && !variant_.reversesAxes) chooseLoopOrder(body, request);
    if (request.memory.beyondCache) addPrefetches(body, request);
    instruments_.beforePlacingMemory(body);
    GroupState state(request.geometry);
    request.tileBytesPerItem = placePrivateMemory(body, request.geometry, state, !request.keepsVectors);
    if (!request.keepsVectors) scalarise(body, request.geometry.axes());
    if (request.keepsVectors && request.tuned && !request.forced.width) packComponents(body);
    tidyRegion(body);
    const Regions regions = cutAtBarriers(body, request.geometry, state);
    variant_.stateBytesPerItem = state.bytesPerItem();

    std::vector<Plan> plans;
    for (const Region& region : regions.list) {
      if (region.body != &body) tidyRegion(*region.body);
      const Plan& plan = plans.emplace_back(planRegion(*region.body, request));
      const Tile tile = plan.tile();
      variant_.tileBytes = std::max(variant_.tileBytes, request.tileBytesPerItem * tile.size());
      variant_.tile = {tile.extent(0), tile.extent(1), 1};
      hasScalarLoops_ |= plan.hasScalarLoops;
      variant_.laneAxis = tile.laneAxis;
      variant_.prefersColumns = plan.rowsShareLoads;
      if (hintOf(program_, "dump") == "plans") {
        errs() << launch_.kernel.name << ": region " << plans.size() - 1 << ": axis " << tile.laneAxis
               << ", width " << tile.width << ", registers " << tile.registers << ", rows " << tile.rows
               << (plan.fast ? ", fast" : "") << (plan.careful ? ", careful\n" : "\n");
      }
    }
    instruments_.afterPlanning(regions, plans, request, variant_);
    inspect("planned");
    Function* entry = declareEntry(*module_);
    emitDriver(*entry, regions, plans, request);
    return entry;
  }

  void inspect(const char* stage) const {
    if (hintOf(program_, "dump") == stage) errs() << *module_;
    std::string problems;
    raw_string_ostream stream(problems);
    if (hintOf(program_, "verify") && verifyModule(*module_, &stream)) {
      fail(CL_INVALID_PROGRAM_EXECUTABLE, std::string("the ") + stage + " code is malformed: " + problems);
    }
  }

  const Module& program_;
  Assumptions& assumptions_;
  const LaunchFacts& launch_;
  const InstructionSet instructions_;
  const Machine machine_;
  Instruments instruments_;
  LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  Variant variant_;
  bool isPlain_ = false;  // no optimiser, and one work-item at a time
  bool hasScalarLoops_ = false;
};

}  // namespace

Variant generateVariant(const Module& module, const InstructionSet& instructions, Assumptions& assumptions,
                        Tuning tuning) {
  return Generator(module, instructions, assumptions).generate(tuning);
}

}  // namespace poclstatic::cpu
