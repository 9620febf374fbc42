#include "results.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <stdexcept>

namespace bench {

std::optional<double> Results::ratio(size_t row, const Column& column) const {
  double best = INFINITY;
  for (const Column& other : columns) {
    if (other.peer) best = std::min(best, other.cells[row].value);
  }
  const double own = column.cells[row].value;
  if (std::isinf(best) || std::isinf(own)) return std::nullopt;
  return best / own;
}

void Results::save(const std::string& path) const {
  std::ofstream file(path);
  file << scale << " " << ceilings.flops << " " << ceilings.copy << " " << ceilings.fill << "\n";
  for (const Column& column : columns) {
    for (size_t row = 0; row < rows.size(); ++row) {
      if (std::isinf(column.cells[row].value)) continue;
      file << std::quoted(column.name) << " " << column.peer << " " << std::quoted(rows[row].name) << " "
           << column.cells[row].value << "\n";
    }
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void Results::loadPeers(const std::string& path) {
  std::ifstream file(path);
  double savedScale = 0;
  if (!(file >> savedScale >> ceilings.flops >> ceilings.copy >> ceilings.fill)) {
    throw std::runtime_error("cannot read saved measurements from " + path);
  }
  if (std::abs(savedScale - scale) > 1e-5 * scale)
    throw std::runtime_error(path + " was saved at another --scale");
  std::string columnName;
  std::string rowName;
  bool peer = false;
  for (double value = 0; file >> std::quoted(columnName) >> peer >> std::quoted(rowName) >> value;) {
    if (!peer) continue;
    if (std::ranges::find(columns, columnName, &Column::name) == columns.end()) {
      const Cell missing{.problem = "not saved", .unsupported = true};
      columns.push_back({columnName, "times saved earlier", true, std::vector(rows.size(), missing)});
    }
    const auto row = std::ranges::find(rows, rowName, &Row::name);
    if (row != rows.end())
      std::ranges::find(columns, columnName, &Column::name)->cells[row - rows.begin()] = {value};
  }
  if (!file.eof()) throw std::runtime_error(path + " is damaged");
}

}  // namespace bench
