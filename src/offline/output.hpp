#pragma once

#include <set>
#include <string>

#include "offline/command_line.hpp"
#include "runtime/module.hpp"

namespace poclstatic::offline {

/// Writes the output and the dependency file, each whole or not at all. Throws Error.
void writeOutputs(const CommandLine& line, const Module& module, const std::set<std::string>& filesRead);

}  // namespace poclstatic::offline
