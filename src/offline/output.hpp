#pragma once

#include <set>
#include <string>

#include "offline/command_line.hpp"
#include "runtime/module.hpp"

namespace poclstatic::offline {

/// C source that defines the bytes as NAME, and NAME_size.
std::string cArray(const std::string& name, const std::string& bytes);
std::string readableIr(const Module& module);

/// Writes the output and the dependency file, both whole or neither. Throws Error.
void writeOutputs(const CommandLine& line, const std::string& bytes, const std::set<std::string>& filesRead);

}  // namespace poclstatic::offline
