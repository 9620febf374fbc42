// What checked code and the runtime agree on.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/module.hpp"
#include "runtime/settings.hpp"
#include "targets/cpu/host_functions.hpp"

namespace poclstatic::cpu {

/// Those of -poclstatic-check. Throws Error.
Checks checksOf(const Module& module);

/// The memory that a pointer argument may reach. LaunchContext::extents has one for each argument.
struct Extent {
  /// The size of an object that is not known, in the middle of which every pointer is taken to be.
  static constexpr uint64_t endless = uint64_t{1} << 62;

  uint64_t begin = 0;
  uint64_t size = 0;
  uint64_t writableSize = 0;
  const char* name = nullptr;
};

/// As in "argument 'x'".
std::string nameOfArgument(const KernelInfo& kernel, size_t index);

/// A place in the code that is checked. It travels as the address of its encoding.
struct Site {
  enum Action : uint8_t { Read, Write, AtomicRead, AtomicWrite, GroupBarrier, SubGroupBarrier };

  Action action;
  std::string_view kernel;
  std::string_view line;  // FILE:NUMBER; empty if that is not known

  static constexpr bool writes(Action action) { return action == Write || action == AtomicWrite; }

  std::string encode() const {
    return static_cast<char>(action) + std::string(kernel) + '\0' + std::string(line);
  }
  static Action actionOf(const char* encoding) { return static_cast<Action>(*encoding); }
  static Site decode(const char* encoding) {
    const std::string_view kernel = encoding + 1;
    return {actionOf(encoding), kernel, encoding + kernel.size() + 2};
  }
};

/// Those that checked code calls, and their names.
std::span<const HostFunction> checkFunctions();
inline constexpr const char* reportAccessName = "__poclstatic_host_report_access";
inline constexpr const char* reportBarrierName = "__poclstatic_host_report_barrier";
inline constexpr const char* findExtentName = "__poclstatic_host_find_extent";
inline constexpr const char* beginGroupName = "__poclstatic_host_begin_group";
inline constexpr const char* noteAccessName = "__poclstatic_host_note_access";

}  // namespace poclstatic::cpu
