#pragma once

#include <optional>
#include <span>

#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

/// Everything that a variant could know of one launch.
struct LaunchFacts {
  const KernelInfo& kernel;
  const LaunchContext& context;
  uint64_t unaliasedArguments;
  size_t footprint;
  unsigned workerCount = 2;

  uint64_t valueOf(Fact::Kind kind, uint32_t index = 0) const;
  bool holds(const Fact& fact) const;
  bool hasLocalArguments() const;
};

/// Answers the code generator's questions about a launch, and notes the answers that it relies on.
class Assumptions {
 public:
  /// The values of the `unstable` facts are ignored: nothing of their kind and index is assumed.
  Assumptions(const LaunchFacts& launch, std::span<const Fact> unstable, bool assumesNothing)
      : launch(launch),
        footprint(static_cast<Footprint>(launch.valueOf(Fact::Kind::Footprint))),
        unstable_(unstable),
        assumesNothing_(assumesNothing) {}

  std::optional<uint64_t> assume(Fact::Kind kind, uint32_t index = 0);
  /// Relies on a yes-or-no fact only if it is true.
  bool assumeTrue(Fact::Kind kind);
  Footprint assumeFootprint() { return assume(Fact::Kind::Footprint) ? footprint : Footprint::NearCache; }

  const LaunchFacts& launch;
  Footprint footprint;  // to plan for; only speed depends on it
  std::vector<Fact> made;
  std::vector<Fact> declined;

 private:
  std::span<const Fact> unstable_;
  bool assumesNothing_;
};

}  // namespace poclstatic::cpu
