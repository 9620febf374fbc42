// Compares random kernels in batches, each in a process of its own, and reduces those that differ, crash or
// hang. A journal lists the finished batches, so a hunt can be stopped and continued.

#include <poclstatic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <iostream>
#include <set>

#include "comparison.hpp"

namespace {

using namespace test::random;

constexpr uint32_t batchSize = 25;
constexpr rlim_t processorSeconds = 30;

constexpr const char* usage = R"(usage: hunt-kernels JOURNAL FIRST END [PLANS]
Compares the kernels of the seeds from FIRST up to END, in batches of 25, under PLANS plans each (1 by default),
which take turns. Two batches in nine go through SPIR-V. Batches that JOURNAL lists are skipped.
)";

enum class Outcome : uint8_t { Same, Different, Refused, Untranslated, Died };

const char* nameOf(Outcome outcome) {
  return std::array{"same", "different", "refused", "untranslated", "died"}[static_cast<size_t>(outcome)];
}

const char* nameOf(Route route) {
  return std::array{"source", "spirv", "optimised-spirv"}[static_cast<size_t>(route)];
}

struct Trial {
  Route route;
  std::vector<std::string> plans;

  Outcome compare(std::span<const RandomKernel> kernels) const try {
    Comparison comparison(kernels, route);
    for (const std::string& plan : plans) {
      const std::string difference = comparison.difference(plan);
      if (difference.empty()) continue;
      std::cerr << difference << '\n';
      return Outcome::Different;
    }
    return Outcome::Same;
  } catch (const NoSpirv&) {
    return Outcome::Untranslated;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return Outcome::Refused;
  }

  Outcome compareApart(std::span<const RandomKernel> kernels, bool quietly = true) const {
    const pid_t child = fork();
    if (child == 0) {
      const rlimit limit{processorSeconds, processorSeconds};
      setrlimit(RLIMIT_CPU, &limit);
      if (quietly) close(STDERR_FILENO);
      _exit(static_cast<int>(compare(kernels)));
    }
    int status = 0;
    const bool exited = waitpid(child, &status, 0) == child && WIFEXITED(status);
    return exited ? static_cast<Outcome>(WEXITSTATUS(status)) : Outcome::Died;
  }

  /// Halves a batch that fails until the kernels at fault stand alone, and reports those.
  void judge(std::span<const RandomKernel> kernels, std::map<Outcome, size_t>& counts) const {
    const Outcome outcome = compareApart(kernels);
    if (outcome != Outcome::Same && kernels.size() > 1) {
      judge(kernels.first(kernels.size() / 2), counts);
      judge(kernels.subspan(kernels.size() / 2), counts);
      return;
    }
    counts[outcome] += kernels.size();
    if (outcome == Outcome::Same || outcome == Outcome::Untranslated) return;
    const RandomKernel small =
        reduce(kernels[0], [&](const RandomKernel& kernel) { return compareApart({&kernel, 1}) == outcome; });
    std::cerr << "// " << nameOf(outcome) << " through " << nameOf(route) << " with "
              << small.describeLaunch();
    for (const std::string& plan : plans) std::cerr << "\n// " << plan;
    std::cerr << '\n' << small.source();
    compareApart({&small, 1}, false);
  }
};

Trial trialFor(uint32_t batch, size_t planCount) {
  Trial trial{batch % 9 == 4 ? Route::Spirv : batch % 9 == 8 ? Route::OptimisedSpirv : Route::Source, {}};
  // The second term lets every route meet every plan, however many there are.
  for (size_t turn = 0; turn < planCount; ++turn)
    trial.plans.push_back(plans()[(batch / 9 + batch % 9 + turn) % plans().size()]);
  return trial;
}

/// A line of the journal is a batch, an outcome, the number of kernels with it, the route and the plans.
struct Journal {
  explicit Journal(const char* path) {
    std::ifstream file(path);
    std::string outcome;
    std::string trial;
    size_t count = 0;
    for (uint32_t batch = 0; file >> batch >> outcome >> count && std::getline(file, trial);) {
      batches.insert(batch);
      totals[outcome + trial] += count;
      if (outcome == nameOf(Outcome::Same)) {
        sinceFinding += count;
      } else if (outcome != nameOf(Outcome::Untranslated)) {
        sinceFinding = 0;
        ++findings;
      }
    }
  }

  std::set<uint32_t> batches;
  std::map<std::string, size_t> totals;
  size_t sinceFinding = 0;
  size_t findings = 0;
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4 && count != 5) throw std::invalid_argument(usage);
  poclstatic_set("POCLSTATIC_CACHE", "0");
  const char* path = arguments[1];
  const Journal before(path);
  const size_t planCount = count == 5 ? std::min<size_t>(std::stoul(arguments[4]), plans().size()) : 1;
  for (uint32_t batch = std::stoul(arguments[2]) / batchSize; batch * batchSize < std::stoul(arguments[3]);
       ++batch) {
    if (before.batches.contains(batch)) continue;
    std::vector<RandomKernel> kernels;
    kernels.reserve(batchSize);
    for (uint32_t index = 0; index < batchSize; ++index) kernels.emplace_back(batch * batchSize + index);
    const Trial trial = trialFor(batch, planCount);
    std::map<Outcome, size_t> counts;
    trial.judge(kernels, counts);
    std::ofstream file(path, std::ios::app);
    for (const auto& [outcome, number] : counts) {
      file << batch << ' ' << nameOf(outcome) << ' ' << number << ' ' << nameOf(trial.route);
      for (const std::string& plan : trial.plans) file << " | " << plan;
      file << '\n';
    }
  }
  const Journal after(path);
  for (const auto& [trial, number] : after.totals) std::cout << number << ' ' << trial << '\n';
  std::cout << after.sinceFinding << " kernels agree since the last finding\n";
  return after.findings == before.findings ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
