#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace poclstatic::offline {

enum class Format : uint8_t { Binary, CArray, Ir, Assembly };

struct CommandLine {
  std::vector<std::string> inputs;
  std::vector<std::string> targets;
  std::string output;
  std::string dependencyFile;
  std::string arrayName = "program";
  std::string buildOptions;  // as clBuildProgram takes them
  Format format = Format::Binary;
  bool compileOnly = false;
  bool createLibrary = false;
  bool help = false;
};

extern const char* const usage;

/// Throws Error.
CommandLine parseCommandLine(std::span<char*> arguments);

/// One word of a string of build options.
std::string quoteOption(const std::string& word);

}  // namespace poclstatic::offline
