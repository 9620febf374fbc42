// The runtime's side of checked code.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "runtime/operation.hpp"
#include "targets/cpu/checks/contract.hpp"
#include "targets/cpu/job.hpp"

namespace poclstatic::cpu {

/// The module that the CPU compiles: this one, or a copy that says what POCLSTATIC_CHECK asks for and has
/// a digest of its own.
std::shared_ptr<const Module> withChosenChecks(std::shared_ptr<const Module> module);

/// The faults of a program that have been reported. Thread-safe.
class KnownFaults {
 public:
  /// False if it was known.
  bool add(std::string fault) {
    const std::scoped_lock lock(mutex_);
    return faults_.insert(std::move(fault)).second;
  }

 private:
  std::mutex mutex_;
  std::set<std::string> faults_;
};

/// Watches one launch of a checked kernel, and its descendants.
class Inspection final : public Tasks {
 public:
  Inspection(const KernelLaunch& launch, KnownFaults& known);

  const std::vector<Extent>& extents() const { return extents_; }
  /// Stands in for `tasks`, until the next call.
  Tasks& watching(Tasks& tasks);
  /// Fails the command if there was a fault, and tells its context of the new ones.
  void conclude(Command& command);

  /// Prints the message unless a fault with this key is known. Thread-safe.
  void report(std::string key, const std::string& message);

 private:
  void run(size_t first, size_t last, std::byte* arena) noexcept override;

  KnownFaults& known_;
  std::vector<std::string> names_;
  std::vector<Extent> extents_;
  Tasks* watched_ = nullptr;
  std::atomic<bool> isFaulty_{false};
  std::atomic<bool> isAbandoned_{false};
  std::mutex mutex_;
  std::vector<std::string> messages_;
};

}  // namespace poclstatic::cpu
