#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <sstream>

#include "job.hpp"
#include "process.hpp"
#include "rows.hpp"

namespace bench {
namespace {

/// What test/clients/client prints. The client inherits the worker's runtime.
std::string runClient(const std::string& arguments) {
  const auto launcher = std::filesystem::path(ownExecutable()).parent_path() / "../clients/client";
  need(std::filesystem::exists(launcher), "the clients, which ./dev bench --suite clients installs");
  // The path reaches the shell as a variable, and so needs no quoting.
  setenv("CLIENT", launcher.c_str(), 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the clients are command lines.
  FILE* pipe = popen(("\"$CLIENT\" " + arguments + " 2>&1 </dev/null").c_str(), "r");
  if (!pipe) throw std::runtime_error("cannot start " + launcher.string());
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  if (pclose(pipe) != 0)
    throw std::runtime_error("it ended with: " + output.substr(std::max<size_t>(output.size(), 200) - 200));
  return output;
}

Row wallTimeRow(const std::string& name, const std::string& arguments) {
  return {"wall_time", name, [arguments](Job& job) {
            job.measure = [arguments] { return timed([&] { runClient(arguments); }); };
          }};
}

/// The number after the last colon of the first line that starts with `label`, from `heading` on.
double reportedRate(const std::string& report, const std::string& heading, const std::string& label) {
  std::istringstream lines(report.substr(std::min(report.find(heading), report.size())));
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.starts_with(label)) return std::stod(line.substr(line.rfind(':') + 1));
  }
  throw Unsupported("no rate is reported");
}

struct Rate {
  std::string arguments;
  std::string heading;
  std::string label;
  double unit = 1e9;
};

/// A client repeats its own measurements, so it runs once, however many rows it fills.
Row rateRow(const std::string& group, const std::string& name, const Rate& rate) {
  const auto measure = [rate] {
    static std::map<std::string, std::string> reports;
    if (!reports.contains(rate.arguments)) reports.emplace(rate.arguments, runClient(rate.arguments));
    return 1 / (rate.unit * reportedRate(reports.at(rate.arguments), rate.heading, rate.label));
  };
  return {group, name, [measure](Job& job) { job.measure = measure; }, Unit::SecondsPerOperation};
}

Rows clpeakRows() {
  struct Test {
    std::string prefix, heading, type;
  };
  Rows rows;
  for (const Test& test : {Test{"bytes_", "Global memory", "float"}, Test{"", "Single-precision", "float"},
                           Test{"", "Double-precision", "double"}, Test{"", "Integer compute", "int"}}) {
    for (const char* width : {"", "2", "4", "8", "16"}) {
      rows.push_back(rateRow("clpeak", test.prefix + test.type + width,
                             {"clpeak --global-bandwidth --compute-sp --compute-dp --compute-integer",
                              test.heading, test.type + width + " "}));
    }
  }
  return rows;
}

}  // namespace

Rows clientRows() {
  Rows rows{
      wallTimeRow("clinfo", "clinfo"),
      wallTimeRow("piglit", "piglit '^program@execute@(scalar|vector)-a'"),
      wallTimeRow("pyopencl", "pyopencl"),
      wallTimeRow("silx", "silx"),
      wallTimeRow("opencv", "opencv"),
      wallTimeRow("clblast", "gemm 256"),
      wallTimeRow("clfft", "fft"),
      wallTimeRow("hashcat", "hashcat 0"),
  };
  std::ranges::copy(clpeakRows(), std::back_inserter(rows));
  for (const std::string type : {"float", "double"})
    rows.push_back(rateRow("clblast", "gemm_" + type, {"gemm 1024", "", type}));
  for (const auto& [name, mode] :
       {std::pair("md5", "0"), std::pair("sha1", "100"), std::pair("sha256", "1400"),
        std::pair("sha512", "1700"), std::pair("bcrypt", "3200")})
    rows.push_back(rateRow("hashcat", name, {std::string("hashcat ") + mode, "", "1:", 1}));
  return rows;
}

}  // namespace bench
