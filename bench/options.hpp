#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Options {
  std::string suite = "kernels";
  /// Regular expressions. A row runs if any of them is found in CLASS/NAME.
  std::vector<std::string> filters;
  double scale = 1;
  int rounds = 4;
  double sliceSeconds = 0.025;
  std::string buildOptions;
  std::string spirvDirectory;
  std::string peersDirectory;
  bool archive = false;
  bool small = false;
  bool list = false;
  std::string saveFile;
  std::string againstFile;
  std::string chartFile;
};

/// Empty after --help. Throws on a malformed command line.
std::optional<Options> parseOptions(int argc, char** argv);

}  // namespace bench
