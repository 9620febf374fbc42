#include "targets/cpu/codegen/instruction_set.hpp"

#include <cpuid.h>

#include <array>

#include "compiler/serialise.hpp"

namespace poclstatic::cpu {

InstructionSet::InstructionSet(const Module& module) {
  const auto hint = module.hints.find("isa");
  const std::string limit = hint == module.hints.end() ? "" : hint->second;
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && limit != "sse";
  const bool avx512 =
      avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && limit != "avx2";
  if (avx512) {
    unit = {64, 32, true, true};
  } else if (avx2) {
    unit = {32, 16, false, true};
    withheld = "-avx512f";
  } else {
    withheld = "-avx";
  }
}

std::string InstructionSet::identity() const {
  // Each query is a trip to the hypervisor, so they are made once.
  static const auto processor = [] {
    std::array<unsigned, 8> words{};
    unsigned ignored = 0;
    __get_cpuid(1, &words[0], &ignored, &words[1], &words[2]);
    __get_cpuid_count(7, 0, &ignored, &words[3], &words[4], &words[5]);
    __get_cpuid(0x80000001, &ignored, &ignored, &words[6], &words[7]);
    return words;
  }();
  return serialise(processor, withheld);
}

}  // namespace poclstatic::cpu
