// Tells tools outside the process about generated code.
#pragma once

#include <cstdint>
#include <string>

namespace poclstatic::cpu {

/// While it lives, gdb knows an object file whose section headers say where it was loaded.
class DebuggerEntry {
 public:
  explicit DebuggerEntry(std::string object);
  DebuggerEntry(const DebuggerEntry&) = delete;
  DebuggerEntry& operator=(const DebuggerEntry&) = delete;
  ~DebuggerEntry();

  /// gdb's jit_code_entry.
  struct Link {
    Link* next;
    Link* previous;
    const char* object;
    uint64_t size;
  };

 private:
  std::string object_;
  Link link_;
};

/// Names the code for `perf report`, if POCLSTATIC_PERF_MAP asks for that.
void addToPerfMap(const void* code, size_t size, const std::string& name);

}  // namespace poclstatic::cpu
