#include "targets/cpu/checks/race_finder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "targets/cpu/checks/contract.hpp"

namespace poclstatic::cpu {
namespace {

using Witness = RaceFinder::Witness;

constexpr uint64_t largestGrain = 16;

bool precedes(const Witness& earlier, const Witness& later) {
  return earlier.site == nullptr || earlier.item == later.item ||
         (earlier.subGroup == later.subGroup && earlier.subGroupBarriers != later.subGroupBarriers);
}

bool mayRace(Site::Action first, Site::Action second) {
  return (Site::writes(first) || Site::writes(second)) && std::min(first, second) < Site::AtomicRead;
}

}  // namespace

RaceFinder::Shadow& RaceFinder::shadowFor(const Access& access) {
  const unsigned grainBits = std::countr_zero(access.offset | access.bytes | largestGrain);
  auto shadow = std::ranges::find(shadows_, access.object, &Shadow::object);
  if (shadow == shadows_.end()) shadow = shadows_.insert(shadow, {access.object, grainBits, {}});
  if (grainBits < shadow->grainBits) {
    std::vector<Cell> finer;
    for (const Cell& cell : shadow->cells)
      finer.insert(finer.end(), size_t{1} << (shadow->grainBits - grainBits), cell);
    *shadow = {access.object, grainBits, std::move(finer)};
  }
  shadow->cells.resize(std::max(shadow->cells.size(), access.objectSize >> shadow->grainBits));
  return *shadow;
}

void RaceFinder::visit(Cell& cell, const Access& access, uint64_t offset) {
  if (cell.era != era_) cell = {.era = era_};
  const Site::Action action = Site::actionOf(access.by.site);
  for (const Site::Action other : {Site::Read, Site::Write, Site::AtomicRead, Site::AtomicWrite}) {
    // Setting a flag from many work-items is an idiom, and has only one outcome.
    const bool agrees = action == Site::Write && other == Site::Write && cell.value == access.value;
    if (agrees || !mayRace(action, other)) continue;
    for (const Witness& earlier : cell.witnesses[other]) {
      const auto isKnown = [&](const Conflict& known) { return known.earlier.site == earlier.site; };
      if (!precedes(earlier, access.by) && std::ranges::none_of(conflicts_, isKnown))
        conflicts_.push_back({earlier, offset});
    }
  }
  if (action == Site::Write) cell.value = access.value;
  auto& [first, second] = cell.witnesses[action];
  if (precedes(first, access.by)) {
    first = access.by;
  } else if (precedes(second, access.by) || second.subGroup == first.subGroup) {
    second = access.by;
  }
}

const std::vector<RaceFinder::Conflict>& RaceFinder::note(const Access& access) {
  if (std::exchange(barriers_, access.barriers) != access.barriers) ++era_;
  conflicts_.clear();
  Shadow& shadow = shadowFor(access);
  for (uint64_t done = 0; done < access.bytes; done += uint64_t{1} << shadow.grainBits)
    visit(shadow.cells[(access.offset + done) >> shadow.grainBits], access, access.offset + done);
  return conflicts_;
}

}  // namespace poclstatic::cpu
