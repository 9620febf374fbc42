#pragma once

#include <memory>
#include <string>
#include <vector>

#include "process.hpp"
#include "results.hpp"
#include "rows.hpp"

namespace bench {

/// The first argument of a process that is to call serve.
inline constexpr std::string_view workerFlag = "--worker";

/// Answers a Worker's requests until it hangs up.
void serve(const Rows& rows, const Options& options);

/// One runtime, in a process of its own, so that a crash costs one row. The process is stopped between
/// requests, since a runtime's idle threads may spin.
class Worker {
 public:
  Worker(std::vector<std::string> command, Environment environment, double timeoutSeconds);

  /// The platform's name and the driver's version. Throws if the runtime does not start.
  std::string describe();

  // Each of these records a failure in the cell, and does nothing to a cell that has failed.
  void prepare(size_t row, Cell& cell, Demand& demand);
  void sample(Cell& cell);
  void finish(Cell& cell);

 private:
  std::string ask(const std::string& request);
  std::string attempt(const std::string& request, Cell& cell);

  std::vector<std::string> command_;
  Environment environment_;
  double timeoutSeconds_;
  std::unique_ptr<Child> child_;
};

}  // namespace bench
