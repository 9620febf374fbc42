#pragma once

#include <ostream>

#include "results.hpp"

namespace bench {

// The three parts of the Markdown report, so that each row can appear as it is measured.
void printHeading(std::ostream& out, const Results& results);
void printRow(std::ostream& out, const Results& results, size_t row);
void printSummary(std::ostream& out, const Results& results);

/// An SVG bar chart of the first column's ratios, on a logarithmic axis.
void drawChart(std::ostream& out, const Results& results);

}  // namespace bench
