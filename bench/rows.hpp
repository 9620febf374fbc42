#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "options.hpp"

namespace bench {

class Job;

/// Less is better in each. The last is shown as a rate.
enum class Unit : uint8_t { Seconds, Bytes, SecondsPerOperation };

struct Row {
  std::string group;
  std::string name;
  std::function<void(Job&)> prepare;
  Unit unit = Unit::Seconds;
};

using Rows = std::vector<Row>;

/// The rows of the chosen suite that pass the filters.
Rows selectRows(const Options& options);

/// The rows whose kernels are in bench/kernels.
Rows kernelRows();

Rows streamingRows();
Rows denseRows();
Rows stencilRows();
Rows barrierRows();
Rows transcendentalRows();
Rows divergentRows();
Rows irregularRows();
Rows atomicRows();
Rows integerRows();
Rows privateArrayRows();
Rows vectorTypeRows();

Rows mathRows();
Rows conversionRows();
Rows atomicBuiltinRows();
Rows collectiveRows();
Rows imageReadRows();

Rows featureRows();
Rows imageTransferRows();
Rows rectangleRows();

Rows startUpRows();
Rows launchRows();
Rows transferRows();

Rows clientRows();

}  // namespace bench
