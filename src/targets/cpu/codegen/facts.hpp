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

  uint64_t valueOf(Fact::Kind kind, uint32_t index = 0) const;
  bool holds(const Fact& fact) const;
  bool hasLocalArguments() const;
  Footprint footprintClass() const { return static_cast<Footprint>(valueOf(Fact::Kind::Footprint)); }
};

/// Answers the code generator's questions about a launch, and notes the answers that it relies on.
class Assumptions {
 public:
  /// The values of the `unstable` facts are ignored: nothing of their kind and index is assumed.
  Assumptions(const LaunchFacts& launch, std::span<const Fact> unstable, bool assumesNothing)
      : launch(launch), unstable_(unstable), assumesNothing_(assumesNothing) {}

  std::optional<uint64_t> assume(Fact::Kind kind, uint32_t index = 0);
  /// Relies on a yes-or-no fact only if it is true.
  bool assumeTrue(Fact::Kind kind);
  Footprint assumeFootprint() { return static_cast<Footprint>(assume(Fact::Kind::Footprint).value_or(0)); }

  const LaunchFacts& launch;
  std::vector<Fact> made;
  std::vector<Fact> declined;

 private:
  std::span<const Fact> unstable_;
  bool assumesNothing_;
};

}  // namespace poclstatic::cpu
