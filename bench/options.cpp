#include "options.hpp"

#include <getopt.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: bench [OPTION...] [FILTER...]

Times poclstatic and its peers in turn, checks every result, and prints a Markdown table.
A FILTER is a regular expression, searched for in each row's CLASS/NAME.

  --suite NAME     kernels (the default), builtins, features, latency, all of those, or clients
  --peers DIR      a directory of installed peers, each with lib/ and etc/OpenCL/vendors/
  --archive        also time the copy of this program that is linked with the archive
  --small          also time the library without its compiler, on binaries from poclstatic-cc
  --scale X        multiply the work of the kernels by X: 0.02 fits in cache, 10 is large
  --rounds N       turns that each runtime gets on each row (4)
  --slice MS       length of a turn (25)
  --options TEXT   extra build options, for poclstatic only
  --spirv DIR      load each kernel from DIR/NAME.spv instead of its source
  --save FILE      write the measurements
  --against FILE   take the peers' times and the ceilings from such a file instead of measuring them
  --chart FILE     draw the ratios as SVG
  --list           name the rows and stop
)";

double number(const std::string& name, const char* text, double low, double high) {
  char* end = nullptr;
  const double value = std::strtod(text, &end);
  if (*end == '\0' && value >= low && value <= high) return value;
  std::ostringstream message;
  message << "--" << name << ": '" << text << "' is not a number from " << low << " to " << high;
  throw std::runtime_error(message.str());
}

}  // namespace

std::optional<Options> parseOptions(int argc, char** argv) {
  static constexpr auto names = std::to_array<option>({
      {"suite", required_argument, nullptr, 'u'},
      {"peers", required_argument, nullptr, 'p'},
      {"archive", no_argument, nullptr, 'a'},
      {"small", no_argument, nullptr, 'm'},
      {"scale", required_argument, nullptr, 'x'},
      {"rounds", required_argument, nullptr, 'r'},
      {"slice", required_argument, nullptr, 't'},
      {"options", required_argument, nullptr, 'o'},
      {"spirv", required_argument, nullptr, 'v'},
      {"save", required_argument, nullptr, 's'},
      {"against", required_argument, nullptr, 'g'},
      {"chart", required_argument, nullptr, 'c'},
      {"list", no_argument, nullptr, 'l'},
      {"help", no_argument, nullptr, 'h'},
      {},
  });
  Options options;
  for (int letter = 0; (letter = getopt_long(argc, argv, "h", names.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'u': options.suite = optarg; break;
      case 'p': options.peersDirectory = optarg; break;
      case 'a': options.archive = true; break;
      case 'm': options.small = true; break;
      case 'x': options.scale = number("scale", optarg, 0.001, 20); break;
      case 'r': options.rounds = static_cast<int>(number("rounds", optarg, 1, 1000)); break;
      case 't': options.sliceSeconds = number("slice", optarg, 0.001, 10'000) / 1000; break;
      case 'o': options.buildOptions = optarg; break;
      case 'v': options.spirvDirectory = optarg; break;
      case 's': options.saveFile = optarg; break;
      case 'g': options.againstFile = optarg; break;
      case 'c': options.chartFile = optarg; break;
      case 'l': options.list = true; break;
      case 'h': std::cout << usage; return std::nullopt;
      default: throw std::runtime_error("see --help");
    }
  }
  options.filters.assign(argv + optind, argv + argc);
  return options;
}

}  // namespace bench
