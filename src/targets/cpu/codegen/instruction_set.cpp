#include "targets/cpu/codegen/instruction_set.hpp"

#include <algorithm>
#include <array>

#include "architecture/architecture.hpp"
#include "runtime/hints.hpp"

namespace poclstatic::cpu {
namespace {

constexpr Family x86{"x86_64-unknown-linux-gnu", true, false};
constexpr Family arm{"aarch64-unknown-linux-gnu", false, true};

// Without fast-gather, a masked gather is a branch for each lane.
constexpr auto allLevels = std::to_array<Level>({
    {"x86-64-v4", &x86, "x86-64-v4", "-prefer-256-bit,+fast-gather", {64, 32, true, true}, true},
    {"x86-64-v3", &x86, "x86-64-v3", "-avx512f,+fast-gather", {32, 16, false, true}, true},
    {"x86-64-v2", &x86, "x86-64-v2", "-avx", {16, 16, false, false}, false},
    {"x86-64", &x86, "x86-64", "-avx", {16, 16, false, false}, true},
    {"aarch64", &arm, "generic", "+neon,-sve,-sme", {16, 32, false, true}, true},
});

const Level& hostLevelWithin(unsigned registerBytes) {
  return *std::ranges::find_if(allLevels, [&](const Level& level) {
    return level.unit.registerBytes <= registerBytes && architecture::runsLevel(level.name);
  });
}

unsigned registerLimit(const Module& module) {
  const auto limit = hintOf(module, "isa");
  return limit == "sse" ? 16 : limit == "avx2" ? 32 : UINT32_MAX;
}

}  // namespace

std::span<const Level> levels() { return allLevels; }

const Level& hostLevel() { return hostLevelWithin(UINT32_MAX); }

InstructionSet::InstructionSet(const Module& module)
    : level(&hostLevelWithin(registerLimit(module))), unit(level->unit), isHost(true) {}

std::string InstructionSet::identity() const {
  return level->name + (isHost ? ' ' + architecture::processorFingerprint() : "");
}

}  // namespace poclstatic::cpu
