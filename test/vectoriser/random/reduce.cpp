#include <utility>

#include "grammar.hpp"
#include "kernel.hpp"

namespace test::random {
namespace {

/// The outermost derivations of a rule within another.
void findInner(const Derivation& outer, const std::string& rule, std::vector<Derivation>& found) {
  for (const Derivation& part : outer.parts) {
    if (part.rule == rule) {
      found.push_back(part);
    } else {
      findInner(part, rule, found);
    }
  }
}

class Reducer {
 public:
  Reducer(RandomKernel& kernel, const std::function<bool(const RandomKernel&)>& isInteresting)
      : kernel_(kernel), isInteresting_(isInteresting) {}

  bool makesProgress() {
    progressed_ = false;
    for (Derivation& part : kernel_.derivation.parts) simplify(part);
    for (auto& [name, choice] : kernel_.traits) {
      if (choice != rules().at(name).simplest) attempt(choice, rules().at(name).simplest);
    }
    const Range range = kernel_.range;
    if (!range.offset.empty()) attempt(kernel_.range.offset, {});
    if (range.global.size() > 1) attempt(kernel_.range, {{range.global[0]}, {range.local[0]}});
    if (kernel_.range.global != kernel_.range.local) attempt(kernel_.range.global, kernel_.range.local);
    return progressed_;
  }

 private:
  template <class T>
  bool attempt(T& place, T simpler) {
    std::swap(place, simpler);
    if (isInteresting_(kernel_)) return progressed_ = true;
    std::swap(place, simpler);
    return false;
  }

  void simplify(Derivation& derivation) {
    const std::string rule = derivation.rule;
    const std::string& simplest = rules().at(rule).simplest;
    if (derivation.choice == simplest || attempt(derivation, {rule, simplest, {}})) return;
    std::vector<Derivation> inner;
    findInner(derivation, rule, inner);
    // A simple statement may stand for any other.
    if (rule == "statement" || rule == "together" || rule == "body") findInner(derivation, "simple", inner);
    for (const Derivation& candidate : inner) {
      if (attempt(derivation, candidate)) return simplify(derivation);
    }
    for (Derivation& part : derivation.parts) simplify(part);
  }

  RandomKernel& kernel_;
  const std::function<bool(const RandomKernel&)>& isInteresting_;
  bool progressed_ = false;
};

}  // namespace

RandomKernel reduce(RandomKernel kernel, const std::function<bool(const RandomKernel&)>& isInteresting) {
  for (Reducer reducer(kernel, isInteresting); reducer.makesProgress();) {
  }
  return kernel;
}

}  // namespace test::random
