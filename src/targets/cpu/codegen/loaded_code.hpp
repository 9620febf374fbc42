#pragma once

#include <memory>
#include <optional>
#include <string>

#include "targets/cpu/codegen/linking.hpp"
#include "targets/cpu/debugging/tools.hpp"

namespace poclstatic::cpu {

/// A variant that is ready to be called, and known to the tools that ask.
class LoadedCode {
 public:
  /// The name is for a profiler. Throws Error.
  LoadedCode(const std::string& object, const std::string& name, bool tellsDebugger);

  Entry entry() const { return image_->entry; }

 private:
  std::unique_ptr<Image> image_;
  std::optional<DebuggerEntry> debuggerEntry_;
};

}  // namespace poclstatic::cpu
