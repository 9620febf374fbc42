#pragma once

#include <memory>
#include <optional>
#include <string>

#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/debugging/tools.hpp"

namespace poclstatic::cpu {

/// One of the code generator's object files in executable memory, linked against the runtime's own
/// functions and no others. Needs no LLVM.
class LoadedCode {
 public:
  /// The name is for a profiler. Throws Error.
  LoadedCode(const std::string& object, const std::string& name, bool tellsDebugger);

  Entry entry() const { return entry_; }

 private:
  struct Unmap {
    size_t size;
    void operator()(std::byte* start) const;
  };
  std::unique_ptr<std::byte, Unmap> memory_{nullptr, {0}};
  std::optional<DebuggerEntry> debuggerEntry_;
  Entry entry_ = nullptr;
};

}  // namespace poclstatic::cpu
