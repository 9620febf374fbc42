#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "probes.hpp"
#include "report.hpp"
#include "support/client.hpp"
#include "worker.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* howToGetPeers = R"(
No peers were measured. To compare with PoCL and Intel's CPU runtime:
  micromamba create -y -p DIR/pocl -c conda-forge pocl
  micromamba create -y -p DIR/intel -c conda-forge intel-opencl-rt
  ./dev bench --peers DIR
)";

std::set<fs::path> findPeers(const std::string& directory) {
  std::set<fs::path> peers;
  if (directory.empty()) return peers;
  for (const auto& entry : fs::directory_iterator(fs::absolute(directory))) {
    if (fs::is_directory(entry.path() / "etc/OpenCL/vendors")) peers.insert(entry.path());
  }
  if (peers.empty()) throw std::runtime_error("--peers: nothing in " + directory + " has etc/OpenCL/vendors");
  return peers;
}

/// Adds a column to the results for each worker.
std::vector<Worker> startWorkers(const Options& options, std::vector<std::string> command, Results& results) {
  std::vector<Worker> workers;
  const auto start = [&](const std::string& name, const std::string& program,
                         const Environment& environment) {
    const bool peer = environment.contains("OCL_ICD_VENDORS");
    command[0] = program;
    const double timeoutSeconds = options.suite == "clients" ? 900 : 120 * std::max(1.0, options.scale);
    Worker& worker = workers.emplace_back(command, environment, timeoutSeconds);
    std::string description;
    try {
      description = worker.describe();
    } catch (const std::exception& error) {
      description = std::string("did not start: ") + error.what();
    }
    if (peer && description.starts_with("poclstatic"))
      throw std::runtime_error(name + " has no lib/libOpenCL.so.1");
    results.columns.push_back({name, description, peer, std::vector<Cell>(results.rows.size())});
  };
  const fs::path program = ownExecutable();
  // The rest of the path may lead to a GPU's driver.
  const auto withInherited = [](const std::string& directory) {
    const char* inherited = std::getenv("LD_LIBRARY_PATH");
    return inherited != nullptr ? directory + ":" + inherited : directory;
  };
  start("poclstatic", program, {{"LD_LIBRARY_PATH", withInherited(program.parent_path() / "../dropin")}});
  if (options.archive) start("archive", program.string() + "-archive", {});
  if (options.small) {
    const fs::path build = program.parent_path().parent_path();
    const char* targets = test::chosenDeviceType() == CL_DEVICE_TYPE_GPU ? " --target=sm_75,sm_80" : "";
    start("small", program,
          {{"LD_LIBRARY_PATH", withInherited(build / "dropin/small")},
           {"TEST_OFFLINE_COMPILER", '"' + (build / "src/offline/poclstatic-cc").string() + '"' + targets}});
  }
  for (const fs::path& peer : findPeers(options.againstFile.empty() ? options.peersDirectory : "")) {
    start(peer.filename(), program,
          {{"LD_LIBRARY_PATH", peer / "lib"},
           {"OCL_ICD_VENDORS", peer / "etc/OpenCL/vendors/"},
           {"OCL_ICD_FILENAMES", ""}});
  }
  return workers;
}

void measureRow(std::vector<Worker>& workers, int rounds, Results& results, size_t row) {
  const auto cell = [&](size_t worker) -> Cell& { return results.columns[worker].cells[row]; };
  for (size_t i = 0; i < workers.size(); ++i) workers[i].prepare(row, cell(i), results.demands[row]);
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < workers.size(); ++i) workers[i].sample(cell(i));
  }
  for (size_t i = 0; i < workers.size(); ++i) workers[i].finish(cell(i));
}

/// False if poclstatic failed a row.
bool compareRuntimes(const Options& options, const std::vector<std::string>& workerCommand) {
  Results results;
  results.rows = selectRows(options);
  results.scale = options.scale;
  results.demands.resize(results.rows.size());
  std::vector<Worker> workers = startWorkers(options, workerCommand, results);
  if (options.againstFile.empty()) {
    // They are the host's, and say nothing of a GPU.
    if (test::chosenDeviceType() != CL_DEVICE_TYPE_GPU) results.ceilings = measureCeilings();
  } else {
    results.loadPeers(options.againstFile);
  }

  printHeading(std::cout, results);
  for (size_t row = 0; row < results.rows.size(); ++row) {
    measureRow(workers, options.rounds, results, row);
    printRow(std::cout, results, row);
  }
  printSummary(std::cout, results);
  if (!results.columns.back().peer) std::cerr << howToGetPeers;

  if (!options.saveFile.empty()) results.save(options.saveFile);
  if (!options.chartFile.empty()) {
    std::ofstream chart(options.chartFile);
    drawChart(chart, results);
    if (!chart.flush()) throw std::runtime_error("cannot write " + options.chartFile);
  }
  return std::ranges::all_of(results.columns, [](const Column& column) {
    return column.peer || std::ranges::all_of(column.cells, &std::string::empty, &Cell::problem);
  });
}

int run(int argc, char** argv) {
  std::vector<std::string> command(argv, argv + argc);
  if (argc > 1 && command[1] == probeFlag) {
    probe(std::span(command).subspan(2));
    return 0;
  }
  const int isWorker = argc > 1 && command[1] == workerFlag ? 1 : 0;
  const std::optional<Options> options = parseOptions(argc - isWorker, argv + isWorker);
  if (!options) return 0;
  if (isWorker != 0) {
    serve(selectRows(*options), *options);
  } else if (options->list) {
    for (const Row& row : selectRows(*options)) std::cout << row.group << "/" << row.name << "\n";
  } else {
    command.emplace(command.begin() + 1, workerFlag);
    return compareRuntimes(*options, command) ? 0 : 1;
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << "\n";
    return 2;
  }
}
