#pragma once

#include <memory>
#include <string>

#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

/// One of the code generator's object files in executable memory, linked against the runtime's own
/// functions and no others. Needs no LLVM.
class LoadedCode {
 public:
  /// Throws Error.
  explicit LoadedCode(const std::string& object);

  Entry entry() const { return entry_; }

 private:
  struct Unmap {
    size_t size;
    void operator()(std::byte* start) const;
  };
  std::unique_ptr<std::byte, Unmap> memory_{nullptr, {0}};
  Entry entry_ = nullptr;
};

}  // namespace poclstatic::cpu
