#pragma once

#include <memory>
#include <string>

#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

/// An object file in executable memory, linked by ORC against the runtime's own functions and no others.
class LoadedCode {
 public:
  /// Call it inside runIsolated.
  explicit LoadedCode(const std::string& object);
  ~LoadedCode();

  Entry entry() const { return entry_; }

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  Entry entry_ = nullptr;
};

}  // namespace poclstatic::cpu
