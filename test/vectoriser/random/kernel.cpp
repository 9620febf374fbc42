#include "kernel.hpp"

#include <cctype>
#include <numeric>
#include <random>
#include <ranges>
#include <sstream>

#include "grammar.hpp"

namespace test::random {
namespace {

bool isTrait(const std::string& rule) { return std::isupper(rule[0]) != 0; }

/// Replaces each $name by what the function makes of the name.
std::string substitute(const std::string& text, const std::function<std::string(const std::string&)>& value) {
  std::string result;
  size_t end = 0;
  for (size_t at = 0; (at = text.find('$', end)) != std::string::npos;) {
    result += text.substr(end, at - end);
    for (end = at + 1; std::isalpha(text[end]) != 0;) ++end;
    result += value(text.substr(at + 1, end - at - 1));
  }
  return result + text.substr(end);
}

std::string replaced(std::string text, const std::string& word, const std::string& replacement) {
  for (size_t at = 0; (at = text.find(word, at)) != std::string::npos; at += replacement.size())
    text.replace(at, word.size(), replacement);
  return text;
}

bool continuesName(char character) { return std::isalnum(character) != 0 || character == '_'; }

/// A member's name is no mention of a variable.
bool mentions(const std::string& text, const std::string& name) {
  for (size_t at = 1; (at = text.find(name, at)) != std::string::npos; ++at) {
    if (!continuesName(text[at - 1]) && text[at - 1] != '.' && !continuesName(text[at + name.size()]))
      return true;
  }
  return false;
}

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }

  template <class T>
  T oneOf(std::initializer_list<T> values) {
    return std::data(values)[below(values.size())];
  }

  /// Statements and expressions each nest to a depth of their own.
  Derivation derive(const std::string& name, int statementDepth, int expressionDepth) {
    const Rule& rule = rules().at(name);
    int& depth = rule.nests == Rule::Nests::Statements ? statementDepth : expressionDepth;
    const size_t index = below(depth > 0 ? rule.choices.size() : rule.leaves);
    if (index >= rule.leaves) --depth;
    Derivation derivation{name, rule.choices[index], {}};
    substitute(derivation.choice, [&](const std::string& part) {
      if (!isTrait(part)) derivation.parts.push_back(derive(part, statementDepth, expressionDepth));
      return "";
    });
    return derivation;
  }

 private:
  std::mt19937 random_;
};

class Writer {
 public:
  explicit Writer(const RandomKernel& kernel) : kernel_(kernel) {}

  std::string write() {
    expand(kernel_.derivation);
    // The size of a sub-group would else depend on the instruction set.
    if (functions_.find("sub_group") != std::string::npos)
      functions_ = replaced(functions_, "kernel ", "__attribute__((intel_reqd_sub_group_size(8))) kernel ");
    // A local argument would keep any kernel to its groups.
    functions_ = replaced(functions_, " LENT", mentions(functions_, "lent") ? ", local uint* lent" : "");
    return replaced(functions_, "NAME", kernel_.name());
  }

 private:
  std::string expand(const Derivation& derivation) {
    const std::string prefix = kernel_.name() + "_" + std::to_string(expansions_++);
    auto part = derivation.parts.begin();
    const std::string text = substitute(
        replaced(derivation.choice, "@", prefix),
        [&](const std::string& name) { return isTrait(name) ? kernel_.traits.at(name) : expand(*part++); });
    const size_t where = text.find("WHERE");
    if (where != std::string::npos) define(text.substr(where + sizeof("WHERE")));
    const bool endsLine = derivation.rule == "simple" || derivation.rule == "exchange";
    return text.substr(0, where) + (endsLine ? "\n " : "");
  }

  void define(const std::string& function) {
    std::string declarations;
    std::string checksum = "1u";
    for (const Variable& variable : variables() | std::views::reverse) {
      if (!mentions(function + declarations, variable.name)) continue;
      declarations.insert(0, "\n  " + variable.declaration);
      if (!variable.checksum.empty()) checksum = "31 * (" + checksum + ") + " + variable.checksum;
    }
    functions_ +=
        substitute(replaced(replaced(function, "DECLARE", declarations + "\n "), "CHECKSUM", checksum),
                   [&](const std::string& name) { return kernel_.traits.at(name); }) +
        "\n";
  }

  const RandomKernel& kernel_;
  std::string functions_;
  int expansions_ = 0;
};

}  // namespace

RandomKernel::RandomKernel(uint32_t seed) : seed(seed) {
  Dice dice(seed);
  for (const auto& [name, rule] : rules()) {
    if (isTrait(name)) traits[name] = rule.choices[dice.below(rule.choices.size())];
  }
  const bool isLarge = dice.below(16) == 0;
  derivation = dice.derive("kernel", isLarge ? 3 : 1, isLarge || dice.below(4) == 0 ? 2 : 1);
  width = dice.oneOf({37, 64, 100});
  rounds = dice.oneOf({0, 1, 3, 4});
  range.local = {dice.oneOf<size_t>({1, 3, 8, 16, 17, 32, 64})};
  range.global = {range.local[0] * (dice.oneOf<size_t>({70, 130}) / range.local[0] + 1)};
  if (dice.below(8) == 0) --range.global[0];
  const size_t dimensions = dice.oneOf({1, 1, 1, 2, 2, 2, 2, 3});
  if (dimensions > 1) {
    range.local.push_back(dimensions == 2 ? dice.oneOf<size_t>({1, 2, 3, 4}) : 2);
    range.global.push_back(range.local[1] * dice.oneOf<size_t>({1, 2, 5}));
  }
  if (dimensions > 2) {
    range.local.push_back(dice.oneOf<size_t>({1, 2}));
    range.global.push_back(2);
  }
  if (dice.below(4) == 0) {
    range.offset.assign(dimensions, 0);
    range.offset[dice.below(std::min<size_t>(dimensions, 2))] = dice.oneOf({1, 3, 16});
  }
}

std::string RandomKernel::source() const { return Writer(*this).write(); }

size_t RandomKernel::itemCount() const {
  return std::accumulate(range.global.begin(), range.global.end(), size_t{1}, std::multiplies());
}

std::string RandomKernel::describeLaunch() const {
  std::ostringstream text;
  for (const auto& [label, sizes] :
       {std::pair("global", range.global), {", local", range.local}, {", offset", range.offset}}) {
    if (!sizes.empty()) text << label;
    for (const size_t size : sizes) text << ' ' << size;
  }
  text << ", width " << width << ", rounds " << rounds;
  return text.str();
}

}  // namespace test::random
