// A host program whose scenarios each need a process of their own. The exit status says how it went.
#pragma once

#include <map>
#include <source_location>
#include <string>

#include "support/client.hpp"

namespace test {

using Scenarios = std::map<std::string, void (*)()>;

Scenarios lifeScenarios();
Scenarios stateScenarios();
Scenarios memoryScenarios();
Scenarios deviceScenarios();

void expect(bool condition, std::source_location where = std::source_location::current());
void rest(int milliseconds);
size_t entriesIn(const char* directory);

/// Builds a kernel with some private memory, and runs it on all threads.
void compute(const Fixture& cl, int salt);

/// Builds from source, from SPIR-V and from a binary, and fails a build. The result is for `useRuntime`.
Program useCompiler(const Fixture& cl);
/// Makes an object and a command of most kinds, and checks what they compute and print.
void useRuntime(const Fixture& cl, cl_program program);
/// Both, in a new context.
void useEverything();

}  // namespace test
