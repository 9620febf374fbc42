#pragma once

#include <string>

namespace bench {

std::string readFile(const std::string& path);

/// The text of bench/kernels/NAME.cl.
std::string kernelSource(const std::string& name);

}  // namespace bench
