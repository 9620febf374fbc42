#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace poclstatic {

/// The start of a file under /proc or /sys, or nothing where there is none.
std::string readSystemFile(const std::string& path, size_t limit = 2048);

/// The file of this name in the process's control group and in each group above it. `controller`
/// selects a version 1 hierarchy, and is empty for version 2.
std::vector<std::string> readControlGroupFiles(const std::string& controller, const std::string& name);

/// Writing past the host's limit on the size of a file would raise a signal.
bool fileMayGrowTo(uint64_t size);

}  // namespace poclstatic
