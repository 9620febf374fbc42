#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "runtime/sync.hpp"
#include "targets/cpu/codegen/facts.hpp"
#include "targets/cpu/codegen/instruction_set.hpp"
#include "targets/cpu/codegen/loaded_code.hpp"

namespace poclstatic::cpu {

/// A variant, and how it has fared.
struct Runnable {
  explicit Runnable(Variant compiled) : variant(std::move(compiled)) {}

  void record(uint64_t elapsed, double items);
  double expectedNanoseconds(const LaunchContext& launch) const;

  const Variant variant;
  std::unique_ptr<LoadedCode> code;
  std::atomic<Entry> entry{nullptr};
  std::atomic<double> nanosecondsPerItem{0};
  /// Time spent since a better variant was last considered, in launches that all had this `signature`.
  std::atomic<uint64_t> nanoseconds{0};
  std::atomic<uint64_t> signature{0};
};

/// As a program binary and the disk cache hold them.
std::string packVariants(const std::vector<Variant>& variants);

/// The compilations of one kernel, its binary's among them. Decides when a launch has earned another.
/// Thread-safe.
class VariantSet {
 public:
  VariantSet(const Module& module, const KernelInfo& kernel);

  const InstructionSet& instructions() const { return instructions_; }
  /// Loaded and ready. Takes no lock and allocates nothing unless it must compile or load. Throws Error.
  Runnable& variantFor(const LaunchFacts& launch);
  /// False once a variant has shown that the kernel cannot tell one local size from another.
  bool observesGroups() const;
  /// The vectorisation reports of the variants that have been loaded.
  std::string report() const;

 private:
  static constexpr size_t capacity = 16;

  std::span<const std::unique_ptr<Runnable>> variants() const { return {variants_.data(), count_.load()}; }
  Runnable* bestMatch(const LaunchFacts& launch) const;
  bool deservesBetter(Runnable& current, const LaunchFacts& launch) const;
  std::vector<Fact> unstableFacts(const LaunchFacts& launch) const;
  bool tuningHasNotPaid(const LaunchFacts& launch) const;
  Runnable& prepare(const LaunchFacts& launch);
  Runnable& compile(const LaunchFacts& launch, Runnable* current);
  Runnable& add(Variant variant);
  std::string cacheKey(const KernelInfo& kernel) const;

  const Module& module_;
  InstructionSet instructions_;
  std::vector<std::unique_ptr<Runnable>> stored_;
  Lock lock_;
  std::array<std::unique_ptr<Runnable>, capacity> variants_;
  std::atomic<size_t> count_{0};
};

}  // namespace poclstatic::cpu
