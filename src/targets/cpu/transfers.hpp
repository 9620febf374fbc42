// Copies and fills as tasks. Each task is a stretch of the box's bytes, counted row after row.
#pragma once

#include <array>

#include "runtime/operation.hpp"
#include "targets/cpu/job.hpp"

namespace poclstatic::cpu {

class CopyTasks final : public Tasks {
 public:
  explicit CopyTasks(const Copy& copy, Staging staging = Staging::None);
  void run(size_t first, size_t last, std::byte* arena) noexcept override;

 private:
  const Copy& copy_;
  Size3 extent_;
  bool bypassesCache_;
};

class FillTasks final : public Tasks {
 public:
  explicit FillTasks(const Fill& fill);
  void run(size_t first, size_t last, std::byte* arena) noexcept override;

 private:
  void fillSpan(std::byte* target, size_t size) const;

  const Fill& fill_;
  Size3 extent_;
  bool bypassesCache_;
  bool oneByte_;
  /// Long enough to read a whole period from any phase.
  std::array<std::byte, 2 * Fill::maxPatternSize> repeated_;
};

}  // namespace poclstatic::cpu
