#include "rows.hpp"

#include <regex.h>

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

Rows join(std::initializer_list<Rows> parts) {
  Rows rows;
  for (const Rows& part : parts) rows.insert(rows.end(), part.begin(), part.end());
  return rows;
}

Rows suiteRows(const std::string& suite) {
  if (suite == "kernels") return kernelRows();
  if (suite == "builtins")
    return join({mathRows(), conversionRows(), atomicBuiltinRows(), collectiveRows(), imageReadRows()});
  if (suite == "features") return join({featureRows(), imageTransferRows(), rectangleRows()});
  if (suite == "latency") return join({startUpRows(), launchRows(), transferRows()});
  if (suite == "clients") return clientRows();
  if (suite == "all")
    return join({kernelRows(), suiteRows("builtins"), suiteRows("features"), suiteRows("latency")});
  throw std::runtime_error("--suite: there is no suite '" + suite + "'");
}

bool matches(const std::string& pattern, const std::string& text) {
  regex_t expression;
  if (regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::runtime_error("the filter '" + pattern + "' is not a regular expression");
  }
  const bool found = regexec(&expression, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return found;
}

}  // namespace

Rows kernelRows() {
  return join({streamingRows(), denseRows(), stencilRows(), barrierRows(), transcendentalRows(),
               divergentRows(), irregularRows(), atomicRows(), integerRows(), privateArrayRows(),
               vectorTypeRows()});
}

Rows selectRows(const Options& options) {
  Rows rows = suiteRows(options.suite);
  if (options.filters.empty()) return rows;
  std::erase_if(rows, [&](const Row& row) {
    return std::ranges::none_of(options.filters, [&](const std::string& filter) {
      return matches(filter, row.group + "/" + row.name);
    });
  });
  if (rows.empty())
    throw std::runtime_error("no row of the suite '" + options.suite + "' matches; see --list");
  return rows;
}

}  // namespace bench
