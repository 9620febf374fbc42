#include "targets/cpu/variant_set.hpp"

#include <algorithm>
#include <ctime>
#include <mutex>

#include "compiler/cache.hpp"
#include "compiler/isolation.hpp"
#include "compiler/native_code.hpp"
#include "compiler/serialise.hpp"
#include "runtime/compiler.hpp"
#include "runtime/trace.hpp"
#include "targets/cpu/codegen/generate.hpp"
#include "targets/cpu/stored_code.hpp"

namespace poclstatic::cpu {

void fields(auto& archive, Any<Fact> auto& fact) { archive(fact.kind, fact.index, fact.value); }

void fields(auto& archive, Any<Tally> auto& tally) { archive(tally.argument, tally.wide, tally.place); }

void fields(auto& archive, Any<Variant> auto& variant) {
  archive(variant.facts, variant.ignored, variant.tallies, variant.object, variant.report, variant.tuned,
          variant.tooLargeToTune, variant.walksRange, variant.reversesAxes, variant.walksBlocks,
          variant.observesGroups, variant.bounded, variant.usesScratch, variant.prefersColumns,
          variant.laneAxis, variant.tile, variant.operationsPerItem, variant.tileBytes,
          variant.stateBytesPerItem, variant.localVariableBytes, variant.stackBytes,
          variant.buildNanoseconds);
}

namespace {

/// The run time that earns a tuned variant, and one for values that have been seen to change.
constexpr double tuningNanoseconds = 3e6;
constexpr double refoldingNanoseconds = 60e6;
constexpr double slowBuildNanoseconds = 30e6;
constexpr double nanosecondsPerOperation = 0.05;

/// Processor time, which a busy machine does not stretch.
uint64_t threadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

bool isValue(const Fact& fact) {
  return fact.kind == Fact::Kind::Argument || fact.kind == Fact::Kind::GlobalSize;
}

Runnable* bestAmong(std::span<const std::unique_ptr<Runnable>> candidates, const LaunchFacts& launch) {
  const auto rank = [](const Variant& variant) {
    return std::pair(variant.tuned || variant.tooLargeToTune, variant.facts.size());
  };
  Runnable* best = nullptr;
  for (const auto& candidate : candidates) {
    if (best && rank(candidate->variant) < rank(best->variant)) continue;
    if (std::ranges::all_of(candidate->variant.facts, [&](const Fact& fact) { return launch.holds(fact); })) {
      best = candidate.get();
    }
  }
  return best;
}

std::vector<Variant> unpackVariants(std::string_view bytes) {
  std::vector<Variant> variants;
  Reader{bytes}(variants);
  return variants;
}

}  // namespace

std::string packVariants(const std::vector<Variant>& variants) { return serialise(variants); }

void Runnable::record(uint64_t elapsed, double items) {
  constexpr auto relaxed = std::memory_order_relaxed;
  nanosecondsPerItem.store(static_cast<double>(elapsed) / items, relaxed);
  // Threads may lose each other's updates, which only delays a compilation.
  nanoseconds.store(nanoseconds.load(relaxed) + elapsed, relaxed);
}

double Runnable::expectedNanoseconds(const LaunchContext& launch) const {
  double time = nanosecondsPerItem.load(std::memory_order_relaxed);
  if (time == 0) time = static_cast<double>(variant.operationsPerItem) * nanosecondsPerOperation;
  for (const size_t size : launch.globalSize) time *= static_cast<double>(size);
  return time;
}

VariantSet::VariantSet(const Module& module, const KernelInfo& kernel)
    : module_(module), instructions_(module) {
  const Level* level = usableLevel(module);
  if (level == nullptr) return;
  if (!compiler().isAvailable()) instructions_ = InstructionSet(*level);
  for (Variant& variant : unpackVariants(*findNativeCode(module, level->name, kernel)))
    stored_.push_back(std::make_unique<Runnable>(std::move(variant)));
}

Runnable& VariantSet::variantFor(const LaunchFacts& launch) {
  Runnable* best = bestMatch(launch);
  return best && best->entry.load() && !deservesBetter(*best, launch) ? *best : prepare(launch);
}

bool VariantSet::observesGroups() const {
  const std::span known = stored_.empty() ? variants() : stored_;
  return known.empty() || known.front()->variant.observesGroups;
}

std::string VariantSet::report() const {
  std::string text;
  for (const auto& runnable : variants()) {
    if (runnable->entry.load() != nullptr) text += runnable->variant.report;
  }
  return text;
}

Runnable* VariantSet::bestMatch(const LaunchFacts& launch) const {
  Runnable* compiled = bestAmong(variants(), launch);
  if (stored_.empty() || (compiled && compiled->variant.tuned)) return compiled;
  Runnable* stored = bestAmong(stored_, launch);
  return stored ? stored : compiled;
}

bool VariantSet::deservesBetter(Runnable& current, const LaunchFacts& launch) const {
  const Variant& variant = current.variant;
  // The last place is kept for a variant that suits every launch.
  if ((variant.tuned && variant.ignored.empty()) || variant.tooLargeToTune || count_.load() + 1 >= capacity ||
      module_.hints.contains("tier") || !compiler().isAvailable())
    return false;
  uint64_t signature = 0;
  for (const Fact& fact : variant.ignored)
    signature = signature * 0x9e3779b97f4a7c15 + launch.valueOf(fact.kind, fact.index);
  if (variant.tuned && current.signature.load(std::memory_order_relaxed) != signature) {
    current.signature = signature;
    current.nanoseconds = 0;
  }
  const double spent = static_cast<double>(current.nanoseconds.load(std::memory_order_relaxed));
  // The next variant will take at least as long to build as this one did.
  const auto building = static_cast<double>(variant.buildNanoseconds);
  return spent + current.expectedNanoseconds(launch.context) >
         (variant.tuned ? std::max(refoldingNanoseconds, 3 * building)
                        : std::max(tuningNanoseconds, building / 2));
}

/// Values that have changed once will probably change again. Other facts get a few variants first.
std::vector<Fact> VariantSet::unstableFacts(const LaunchFacts& launch) const {
  const bool crowded = count_.load() >= capacity / 2;
  std::vector<Fact> unstable;
  for (const auto& other : variants()) {
    unstable.insert(unstable.end(), other->variant.ignored.begin(), other->variant.ignored.end());
    for (const Fact& fact : other->variant.facts) {
      if ((crowded || isValue(fact)) && !launch.holds(fact)) unstable.push_back(fact);
    }
  }
  return unstable;
}

bool VariantSet::tuningHasNotPaid(const LaunchFacts& launch) const {
  return std::ranges::any_of(variants(), [&](const auto& other) {
    const auto building = static_cast<double>(other->variant.buildNanoseconds);
    return building > slowBuildNanoseconds &&
           static_cast<double>(other->nanoseconds.load()) + other->expectedNanoseconds(launch.context) <
               building / 2;
  });
}

Runnable& VariantSet::prepare(const LaunchFacts& launch) {
  const std::scoped_lock lock(lock_);
  if (variants().empty() && !module_.hints.contains("dump")) {
    if (const auto bytes = cache::load(cacheKey(launch.kernel))) {
      trace::noteCacheHit(launch.kernel.name);
      for (Variant& variant : unpackVariants(*bytes)) add(std::move(variant));
    }
  }
  Runnable* best = bestMatch(launch);
  if (!best || deservesBetter(*best, launch)) best = &compile(launch, best);
  if (!best->code) {
    best->code = std::make_unique<LoadedCode>(best->variant.object, launch.kernel.name, module_.debug);
    best->entry = best->code->entry();
  }
  return *best;
}

Runnable& VariantSet::compile(const LaunchFacts& launch, Runnable* current) {
  const bool isLast = count_.load() + 1 == capacity;
  const bool refolds = current && current->variant.tuned;
  const std::vector<Fact> unstable = refolds ? std::vector<Fact>() : unstableFacts(launch);
  Assumptions assumptions(launch, unstable, isLast);
  Variant variant;
  const Tuning tuning = current || isLast          ? Tuning::Earned
                        : tuningHasNotPaid(launch) ? Tuning::Refused
                                                   : Tuning::IfLong;
  runIsolated([&] {
    const trace::Span span("build", "compile " + launch.kernel.name);
    const uint64_t start = threadNanoseconds();
    variant = generateVariant(module_, instructions_, assumptions, tuning);
    variant.buildNanoseconds = threadNanoseconds() - start;
  });
  if (current) current->nanoseconds = 0;
  Runnable& added = add(std::move(variant));

  Writer writer;
  writer(variants().size());
  for (const auto& runnable : variants()) writer(runnable->variant);
  cache::store(cacheKey(launch.kernel), writer.bytes);
  return added;
}

Runnable& VariantSet::add(Variant variant) {
  auto& place = variants_.at(count_.load());
  place = std::make_unique<Runnable>(std::move(variant));
  // What any variant has measured is better than a guess.
  if (!variants().empty()) place->nanosecondsPerItem = variants().back()->nanosecondsPerItem.load();
  ++count_;
  return *place;
}

std::string VariantSet::cacheKey(const KernelInfo& kernel) const {
  return serialise("cpu", module_.digest, kernel.name, instructions_.identity());
}

}  // namespace poclstatic::cpu
