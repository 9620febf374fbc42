#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace poclstatic::cpu {

/// Remembers who has touched each part of local memory since the last barrier. One thread runs a whole
/// group, a region at a time, so it needs a finder of its own and no lock.
class RaceFinder {
 public:
  struct Witness {
    const char* site = nullptr;
    uint32_t subGroupBarriers = 0;  // that the work-item has passed
    uint16_t item = 0;              // the linear local id
    uint16_t subGroup = 0;
  };
  struct Access {
    Witness by;
    const char* object;  // its name, which no other object shares
    uint64_t objectSize;
    uint64_t offset;
    uint64_t bytes;
    uint64_t value;  // a digest of what is written
    uint32_t barriers;
  };
  struct Conflict {
    Witness earlier;
    uint64_t offset;
  };

  void beginGroup() { ++era_; }
  /// The access is within its object. The result lasts until the next call. Throws std::bad_alloc.
  const std::vector<Conflict>& note(const Access& access);

 private:
  struct Cell {
    uint64_t era = 0;
    uint64_t value = 0;
    /// By action, two accesses that nothing orders. Whatever races with any, races with one of these.
    std::array<std::array<Witness, 2>, 4> witnesses{};
  };
  struct Shadow {
    const char* object;
    unsigned grainBits;  // a cell is as large as the accesses so far allow
    std::vector<Cell> cells;
  };

  Shadow& shadowFor(const Access& access);
  void visit(Cell& cell, const Access& access, uint64_t offset);

  uint64_t era_ = 0;
  uint32_t barriers_ = 0;
  std::vector<Shadow> shadows_;
  std::vector<Conflict> conflicts_;
};

}  // namespace poclstatic::cpu
