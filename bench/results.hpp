#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "ceilings.hpp"
#include "rows.hpp"

namespace bench {

/// One row on one runtime. The value is infinite unless it ran and was right.
struct Cell {
  double value = INFINITY;
  std::string problem = {};
  bool unsupported = false;
};

struct Column {
  std::string name;
  std::string description;
  bool peer = false;
  /// One for each row.
  std::vector<Cell> cells;
};

struct Results {
  Rows rows;
  double scale = 1;
  std::vector<Demand> demands;
  /// Ours come first.
  std::vector<Column> columns;
  Ceilings ceilings;

  /// The best peer's value over this column's, if both exist.
  std::optional<double> ratio(size_t row, const Column& column) const;

  void save(const std::string& path) const;
  /// Adds the peers' columns and takes the ceilings.
  void loadPeers(const std::string& path);
};

}  // namespace bench
