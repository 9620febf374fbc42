#pragma once

// The grammar of random kernels. No sentence of it has a race or undefined behaviour, so a kernel stays a
// fair test however the reducer rewrites its derivation.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace test::random {

/// In a choice, $name stands for a choice of that rule, which is made once for the whole kernel if the name
/// is capitalised. @ begins a name that is this expansion's own. What follows WHERE is a function's
/// definition, in which DECLARE and CHECKSUM cover the variables that it uses.
struct Rule {
  enum class Nests : uint8_t { Nothing, Statements, Expressions };

  std::string simplest;
  std::vector<std::string> choices;
  /// The first choices do not nest, and are the only ones taken at the depth limit.
  size_t leaves = 0;
  Nests nests = Nests::Nothing;
};

struct Variable {
  std::string name;
  std::string declaration;
  std::string checksum;  // empty if the variable never changes
};

const std::map<std::string, Rule>& rules();

/// A declaration uses only earlier variables.
const std::vector<Variable>& variables();

/// The types, macros and functions that every kernel may use.
extern const char* const prelude;

}  // namespace test::random
