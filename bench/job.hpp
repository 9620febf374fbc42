#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ceilings.hpp"
#include "data.hpp"
#include "options.hpp"
#include "support/client.hpp"

namespace bench {

using test::check;
using test::create;
using test::Local;

/// The runtime lacks a feature that the row needs.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void need(bool present, const std::string& feature) {
  if (!present) throw Unsupported(feature);
}

struct Tolerance {
  /// For floating-point values: relative above 1, and absolute below. Integers must be equal.
  double error = 1e-4;
  /// The share of values that may differ, where one rounding can change a branch.
  double outliers = 0;
};

/// Throws, naming the first difference.
template <typename T>
void compare(const T* actual, const std::vector<T>& expected, Tolerance tolerance = {}) {
  size_t wrong = 0;
  size_t first = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    if constexpr (std::is_floating_point_v<T>) {
      if (std::abs(actual[i] - expected[i]) <= tolerance.error * std::max<T>(1, std::abs(expected[i])))
        continue;
    }
    if (wrong++ == 0) first = i;
  }
  if (static_cast<double>(wrong) > tolerance.outliers * static_cast<double>(expected.size())) {
    throw std::runtime_error(std::to_string(wrong) + " of " + std::to_string(expected.size()) +
                             " values are wrong: [" + std::to_string(first) + "] is " +
                             std::to_string(actual[first]) + ", not " + std::to_string(expected[first]));
  }
}

/// Global sizes rounded up to whole groups, as hosts do. An empty local size is left to the runtime.
test::Range grid(const std::vector<int>& global, const std::vector<int>& local = {});

/// The seconds that the action takes.
double timed(const std::function<void()>& action);

/// One row on one runtime: its data, the steps that are timed, and the results that they must give.
class Job : public test::Fixture {
 public:
  using Action = std::function<void()>;

  Job(std::string name, const Options& options);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// A size at the chosen scale, for a problem whose work grows with this power of it.
  int scaled(int size, int power = 1, int multiple = 1) const;

  template <typename T>
  cl_mem input(const std::vector<T>& values) {
    return hold(copyToBuffer(values.data(), values.size() * sizeof(T)));
  }

  /// A buffer that is zeroed before each checked run.
  cl_mem scratch(size_t bytes);

  template <typename T>
  cl_mem output(std::vector<T> expected, Tolerance tolerance = {}) {
    cl_mem buffer = scratch(expected.size() * sizeof(T));
    expect(buffer, std::move(expected), tolerance);
    return buffer;
  }

  /// A buffer that the kernel changes in place, and that is restored, untimed, before every run.
  template <typename T>
  cl_mem updated(const std::vector<T>& initial, std::vector<T> expected, Tolerance tolerance = {}) {
    cl_mem buffer = restored(input(initial), initial.size() * sizeof(T));
    expect(buffer, std::move(expected), tolerance);
    return buffer;
  }

  template <typename T>
  void expect(cl_mem buffer, std::vector<T> expected, Tolerance tolerance = {}) {
    checks.emplace_back([this, buffer, expected = std::move(expected), tolerance] {
      compare(contents<T>(buffer, expected.size()).data(), expected, tolerance);
    });
  }

  template <typename T>
  std::vector<T> contents(cl_mem buffer, size_t count) const {
    std::vector<T> values(count);
    readBytes(buffer, values.data(), count * sizeof(T));
    return values;
  }

  /// Keeps a value alive as long as the job.
  template <typename T>
  T& hold(T value) {
    return *static_cast<T*>(held_.emplace_back(std::make_shared<T>(std::move(value))).get());
  }

  /// Times one OpenCL operation, as the mean of this many in a row.
  template <typename Call>
  void repeat(int count, Call call) {
    operations = count;
    steps.emplace_back([count, call] {
      for (int i = 0; i < count; ++i) check(call());
    });
  }

  /// Builds the source with the runtime's extra options. Without this, the program is the row's own file.
  void useSource(const std::string& source, const std::string& buildOptions = "");

  template <typename... Arguments>
  cl_kernel bind(const std::string& kernelName, const Arguments&... arguments) {
    cl_kernel bound = newKernel(kernelName);
    test::setArguments(bound, arguments...);
    return bound;
  }

  /// Adds a launch of the kernel that is named like the row to the timed steps.
  template <typename... Arguments>
  void launch(const test::Range& range, const Arguments&... arguments) {
    addLaunch(bind(name_, arguments...), range);
  }
  void addLaunch(cl_kernel kernel, const test::Range& range);

  bool hasExtension(const std::string& extension) const;
  /// Zero if the device does not know the query.
  cl_ulong deviceValue(cl_device_info query) const;
  bool isOurs() const;

  /// Spent on the program and its kernels so far.
  double buildSeconds() const { return buildSeconds_; }
  /// One run from cleared outputs, whose time is returned, and then the checks.
  double verify();
  /// The best of the runs that fit in this time, or of one.
  double sample(double seconds);

  const Options& options;
  Random random;

  std::vector<Action> steps;
  std::vector<Action> checks;
  std::vector<Action> beforeCheckedRuns;
  std::vector<Action> cleanUps;
  /// For a row that is not the wall time of its steps. It checks its own results.
  std::function<double()> measure;
  /// The steps' time is divided by this.
  int operations = 1;
  /// Of one operation.
  Demand demand;

 private:
  cl_mem restored(cl_mem original, size_t bytes);
  cl_kernel newKernel(const std::string& kernelName);
  double runOnce();

  std::string name_;
  test::Program program_;
  double buildSeconds_ = 0;
  std::vector<std::shared_ptr<void>> held_;
  std::vector<Action> beforeEveryRun_;
};

}  // namespace bench
