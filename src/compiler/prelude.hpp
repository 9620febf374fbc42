#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/options.hpp"
#include "runtime/compiler.hpp"

namespace poclstatic {

/// The text that is compiled ahead of a program: the device's macros, Clang's base header, declarations
/// that Clang lacks, and the macros of the options.
///
/// Those declarations are in builtins/declarations.h, in sections that each begin with a line such as
/// `// Declares: one_name a_prefix_*`. A section is left out until one of its names is mentioned.
class Prelude {
 public:
  Prelude();

  /// Adds the sections whose names occur anywhere in the text, as a first guess.
  void noteText(std::string_view text);
  /// Adds the sections that declare the identifier, and says whether any was missing.
  bool noteIdentifier(std::string_view identifier);

  std::string text(const Options& options, const LanguageSupport& support) const;

 private:
  struct Section {
    std::vector<std::string_view> names;
    std::string_view text;
    bool needed = false;
  };
  std::vector<Section> sections_;
};

}  // namespace poclstatic
