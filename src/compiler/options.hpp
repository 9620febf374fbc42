#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poclstatic {

/// The API call that options were given to.
enum class Step : uint8_t { Build, Compile, Link };

struct Options {
  struct Macro {
    std::string text;  // NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE
    bool undefines = false;
  };

  std::string standard = "CL1.2";
  std::string sourceName;  // -s
  std::vector<Macro> macros;
  std::vector<std::string> includeDirectories;
  std::vector<std::string> quoteDirectories;  // -iquote
  std::vector<std::string> clangFlags;
  std::map<std::string, std::string> hints;
  bool uniformGroups = false;
  bool flushDenormals = false;
  bool optimisationDisabled = false;
  bool debug = false;
  bool createLibrary = false;

  bool needsDebugInfo() const {
    return debug || hints.contains("lines") || hints.contains("check") || hints.contains("report");
  }
  bool isOpenClC1() const { return standard.starts_with("CL1."); }
};

/// Throws the step's code for invalid options, with a message that names the option.
Options parseOptions(const std::string& text, Step step);

}  // namespace poclstatic
