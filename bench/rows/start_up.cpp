#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "probes.hpp"
#include "process.hpp"
#include "rows/common.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// One step of a long calculation that no compiler can shorten.
uint32_t step(uint32_t value, int i) { return (value ^ (value >> (i % 13 + 1))) * (2 * i + 3); }

std::string kernelOfSteps(const std::string& name, int first, int count) {
  std::ostringstream text;
  text << "kernel void " << name << "(global uint* out) {\n  uint v = get_global_id(0);\n";
  for (int i = first; i < first + count; ++i)
    text << "  v = (v ^ (v >> " << i % 13 + 1 << ")) * " << 2 * i + 3 << "u;\n";
  text << "  out[get_global_id(0)] = v;\n}\n";
  return text.str();
}

void prepareLargeProgram(Job& job, int kernels, int lines) {
  constexpr int items = 256;
  std::string source;
  for (int k = 0; k < kernels; ++k) source += kernelOfSteps("k" + std::to_string(k), k * lines, lines);
  job.useSource(source);
  const Words expected = tabulate<uint32_t>(items, [&](uint32_t value) {
    for (int i = 0; i < lines; ++i) value = step(value, i);
    return value;
  });
  job.addLaunch(job.bind("k0", job.output(expected)), grid({items}));
}

Rows probedRows() {
  Rows rows = kernelRows();
  rows.push_back({"", "200_kernels", [](Job& job) { prepareLargeProgram(job, 200, 20); }});
  rows.push_back({"", "10000_lines", [](Job& job) { prepareLargeProgram(job, 1, 10'000); }});
  return rows;
}

double peakResidentBytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

struct Probed {
  /// For each row.
  std::vector<double> sourceToResult;
  double startToLastResult = 0;
  double peakBytes = 0;
};

Probed runProbe(const std::vector<std::string>& names, const Environment& environment) {
  std::vector<std::string> command{ownExecutable(), std::string(probeFlag)};
  command.insert(command.end(), names.begin(), names.end());
  Probed probed;
  std::optional<Child> child;
  probed.startToLastResult = timed([&] {
    child.emplace(command, environment);
    for (size_t i = 0; i < names.size(); ++i) {
      std::istringstream(child->receive(120)) >> probed.sourceToResult.emplace_back() >> probed.peakBytes;
    }
  });
  if (child) child->wait();
  return probed;
}

Probed runUncached(const std::vector<std::string>& names) {
  return runProbe(names,
                  {{"POCLSTATIC_CACHE", "0"}, {"POCL_KERNEL_CACHE", "0"}, {"CUDA_CACHE_DISABLE", "1"}});
}

/// Ten of the benchmark's kernels, evenly spread; all of them at a scale of five.
std::vector<std::string> sampledKernels(const Job& job) {
  const Rows rows = kernelRows();
  const int count = std::min(job.scaled(10), static_cast<int>(rows.size()));
  return tabulate<std::string>(count,
                               [&](int i) { return rows[(2 * i + 1) * rows.size() / (2 * count)].name; });
}

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

void firstKernel(Job& job) {
  job.measure = [names = sampledKernels(job)] {
    return mean(tabulate<double>(static_cast<int>(names.size()),
                                 [&](int i) { return runUncached({names[i]}).sourceToResult[0]; }));
  };
}

void laterKernels(Job& job) {
  std::vector<std::string> names = sampledKernels(job);
  names.insert(names.begin(), "saxpy");
  job.measure = [names] {
    const Probed probed = runUncached(names);
    return mean(std::span(probed.sourceToResult).subspan(1));
  };
}

Row largeProgramRow(const std::string& name) {
  return {"build", name,
          [name](Job& job) { job.measure = [name] { return runUncached({name}).sourceToResult[0]; }; }};
}

template <bool warm, double Probed::* figure>
void firstResult(Job& job) {
  std::string cache = fs::temp_directory_path() / "bench-XXXXXX";
  if (!mkdtemp(cache.data())) throw std::runtime_error("cannot create " + cache);
  job.cleanUps.emplace_back([cache] { fs::remove_all(cache); });
  const auto run = [cache] {
    if (!warm) fs::remove_all(cache + "/cache");
    return runProbe({"saxpy"},
                    {{"POCLSTATIC_CACHE_DIR", cache + "/cache"}, {"POCL_CACHE_DIR", cache + "/cache"}}).*
           figure;
  };
  if (warm) run();
  job.measure = run;
}

Row idleRow(const std::string& name, const std::vector<std::string>& command) {
  return {"start", name, [command](Job& job) {
            need(job.isOurs(), "linking with the runtime itself");
            job.measure = [command] { return timed([&] { Child(command, {}).wait(); }); };
          }};
}

}  // namespace

void probe(std::span<const std::string> names) {
  if (names.empty()) return;
  const Rows rows = probedRows();
  Options options;
  options.scale = 0.001;
  for (const std::string& name : names) {
    Job job(name, options);
    rows.at(std::ranges::find(rows, name, &Row::name) - rows.begin()).prepare(job);
    const double seconds = job.buildSeconds() + job.verify();
    sendToParent(std::to_string(seconds) + " " + std::to_string(peakResidentBytes()));
  }
}

Rows startUpRows() {
  return {
      {"build", "first_kernel", firstKernel},
      {"build", "later_kernels", laterKernels},
      largeProgramRow("200_kernels"),
      largeProgramRow("10000_lines"),
      {"start", "first_result_cold", firstResult<false, &Probed::startToLastResult>},
      {"start", "first_result_warm", firstResult<true, &Probed::startToLastResult>},
      {"start", "peak_memory_cold", firstResult<false, &Probed::peakBytes>, Unit::Bytes},
      idleRow("no_call", {ownExecutable(), std::string(probeFlag)}),
      idleRow("empty_program", {"true"}),
  };
}

}  // namespace bench
