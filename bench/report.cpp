#include "report.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

namespace bench {
namespace {

std::string fixed(double value, int decimals, const char* suffix) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value << suffix;
  return text.str();
}

std::string threeDigits(double value, const char* suffix) {
  return fixed(value, (value < 10 ? 1 : 0) + (value < 100 ? 1 : 0), suffix);
}

std::string show(const Cell& cell, Unit unit) {
  if (std::isinf(cell.value)) return cell.unsupported ? "n/a" : "FAILED";
  if (unit == Unit::Bytes) return threeDigits(cell.value / (1 << 20), " MiB");
  if (unit == Unit::SecondsPerOperation) {
    const double rate = 1 / cell.value;
    if (rate < 1e6) return threeDigits(rate, " /s");
    return rate < 1e9 ? threeDigits(rate / 1e6, " M/s") : threeDigits(rate / 1e9, " G/s");
  }
  if (cell.value < 1e-6) return threeDigits(cell.value * 1e9, " ns");
  return cell.value < 1e-3 ? threeDigits(cell.value * 1e6, " us") : threeDigits(cell.value * 1e3, " ms");
}

std::string show(std::optional<double> ratio) { return ratio ? fixed(*ratio, 2, "x") : ""; }

std::string escapeMarkdown(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// Two columns of names, or one, and then figures.
void printLine(std::ostream& out, const std::vector<std::string>& names,
               const std::vector<std::string>& figures) {
  for (size_t i = 0; i < names.size(); ++i)
    out << "| " << std::left << std::setw(i == 0 ? 14 : 24) << names[i] << " ";
  for (const std::string& figure : figures) out << "| " << std::right << std::setw(10) << figure << " ";
  out << "|\n" << std::flush;
}

void printTitles(std::ostream& out, const std::vector<std::string>& names,
                 const std::vector<std::string>& figures) {
  printLine(out, names, figures);
  printLine(out, std::vector<std::string>(names.size(), "---"),
            std::vector<std::string>(figures.size(), "---:"));
}

std::vector<std::string> ratioTitles(const Results& results) {
  std::vector<std::string> titles;
  for (const Column& column : results.columns) {
    if (!column.peer) titles.push_back(titles.empty() ? "Ratio" : "Ratio, " + column.name);
  }
  return titles;
}

bool hasCeilings(const Results& results) { return results.ceilings.flops > 0; }

std::string ceilingShare(const Results& results, size_t row) {
  if (!hasCeilings(results)) return "";
  const Demand& demand = results.demands[row];
  const double floor =
      std::max({demand.flops / results.ceilings.flops, demand.traffic / results.ceilings.copy,
                demand.filled / results.ceilings.fill});
  const double share = floor / results.columns.front().cells[row].value;
  return share > 0 ? fixed(100 * share, 0, "%") : "";
}

/// An empty group stands for all rows.
void printMeans(std::ostream& out, const Results& results, const std::string& group) {
  std::vector<std::string> figures;
  for (const Column& column : results.columns) {
    if (column.peer) continue;
    std::vector<double> ratios;
    for (size_t row = 0; row < results.rows.size(); ++row) {
      const auto ratio = results.ratio(row, column);
      if (ratio && (group.empty() || results.rows[row].group == group)) ratios.push_back(*ratio);
    }
    if (ratios.empty()) return;
    if (figures.empty()) figures = {std::to_string(ratios.size()), show(std::ranges::min(ratios))};
    double logarithms = 0;
    for (const double ratio : ratios) logarithms += std::log(ratio);
    figures.push_back(show(std::exp(logarithms / static_cast<double>(ratios.size()))));
  }
  printLine(out, {group.empty() ? "**all**" : group}, figures);
}

}  // namespace

void printHeading(std::ostream& out, const Results& results) {
  std::vector<std::string> titles;
  for (const Column& column : results.columns) {
    titles.push_back(escapeMarkdown(column.name));
    out << "- " << titles.back() << ": " << escapeMarkdown(column.description) << "\n";
  }
  if (hasCeilings(results)) {
    out << "- Ceilings: " << threeDigits(results.ceilings.flops / 1e9, " GFLOP/s in float, ")
        << threeDigits(results.ceilings.copy / 1e9, " GB/s copying (read plus written), ")
        << threeDigits(results.ceilings.fill / 1e9, " GB/s filling\n");
  }
  out << "- Scale: " << results.scale << "\n\n";
  for (const std::string& title : ratioTitles(results)) titles.push_back(title);
  titles.emplace_back("Of ceiling");
  printTitles(out, {"Class", "Row"}, titles);
}

void printRow(std::ostream& out, const Results& results, size_t row) {
  std::vector<std::string> figures;
  figures.reserve(2 * results.columns.size());
  for (const Column& column : results.columns)
    figures.push_back(show(column.cells[row], results.rows[row].unit));
  for (const Column& column : results.columns) {
    if (!column.peer) figures.push_back(show(results.ratio(row, column)));
  }
  figures.push_back(ceilingShare(results, row));
  printLine(out, {results.rows[row].group, results.rows[row].name}, figures);
}

void printSummary(std::ostream& out, const Results& results) {
  if (results.columns.back().peer) {
    out << "\nGeometric means of the ratios to the better peer, over the rows that have one:\n\n";
    std::vector<std::string> titles = ratioTitles(results);
    titles.insert(titles.begin(), {"Rows", "Lowest"});
    printTitles(out, {"Class"}, titles);
    for (size_t row = 0; row < results.rows.size(); ++row) {
      const std::string& group = results.rows[row].group;
      if (row == 0 || group != results.rows[row - 1].group) printMeans(out, results, group);
    }
    printMeans(out, results, "");
  }
  const char* gap = "\n";
  for (const Column& column : results.columns) {
    for (size_t row = 0; row < results.rows.size(); ++row) {
      const Cell& cell = column.cells[row];
      if (cell.problem.empty() || cell.unsupported) continue;
      out << std::exchange(gap, "") << "- " << escapeMarkdown(column.name) << " failed "
          << results.rows[row].name << ": " << escapeMarkdown(cell.problem) << "\n";
    }
  }
}

void drawChart(std::ostream& out, const Results& results) {
  std::vector<std::pair<double, std::string>> bars;
  for (size_t row = 0; row < results.rows.size(); ++row) {
    if (const auto ratio = results.ratio(row, results.columns.front()))
      bars.emplace_back(*ratio, results.rows[row].name);
  }
  std::ranges::sort(bars, std::greater());
  const auto position = [](double ratio) { return 320 + (70 * std::clamp(std::log2(ratio), -2.0, 6.0)); };
  constexpr size_t pitch = 16;
  const size_t height = (bars.size() + 3) * pitch;
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='" << height
      << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n"
      << "<text x='320' y='14'>Speed of poclstatic relative to the faster peer</text>\n";
  for (const double tick : {0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0}) {
    out << "<path d='M" << position(tick) << " 24V" << height - pitch << "' stroke='#ddd'/><text x='"
        << position(tick) << "' y='" << height - 3 << "' text-anchor='middle'>" << tick << "x</text>\n";
  }
  size_t y = 2 * pitch;
  for (const auto& [ratio, name] : bars) {
    out << "<text x='170' y='" << y + 4 << "' text-anchor='end'>" << name << "</text><path d='M"
        << position(1) << " " << y << "H" << position(ratio) << "' stroke-width='11' stroke='"
        << (ratio < 1 ? "#d55e00" : "#0072b2") << "'/><text x='" << position(std::max(ratio, 1.0)) + 4
        << "' y='" << y + 4 << "'>" << show(ratio) << "</text>\n";
    y += pitch;
  }
  out << "</svg>\n";
}

}  // namespace bench
