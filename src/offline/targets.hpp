#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/module.hpp"

namespace poclstatic::offline {

struct KernelCode {
  std::string bytes;
  std::string report{};  // for the user, if the options asked for one
};

/// Something that code can be made for ahead of time.
struct Target {
  std::string name;
  /// As a program binary holds it, or else as text. Call it inside runIsolated. Throws Error.
  std::function<KernelCode(const Module&, const KernelInfo&, bool readable)> generate;
};

/// With no names, the usual levels of this machine's architecture. Throws Error for an unknown name.
std::vector<Target> chooseTargets(const std::vector<std::string>& names);
std::string targetNames();

}  // namespace poclstatic::offline
