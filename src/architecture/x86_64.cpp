#include <cpuid.h>
#include <elf.h>
#include <pmmintrin.h>

#include <array>

#include "architecture/architecture.hpp"
#include "architecture/patching.hpp"

namespace poclstatic::architecture {
namespace {

std::string brandName() {
  std::array<unsigned, 13> words{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned* next = &words[4 * part];
    __get_cpuid(0x80000002 + part, &next[0], &next[1], &next[2], &next[3]);
  }
  const std::string name(reinterpret_cast<const char*>(words.data()));
  const size_t first = name.find_first_not_of(' ');
  return first != std::string::npos ? name.substr(first, name.find_last_not_of(' ') + 1 - first)
                                    : "x86-64 CPU";
}

template <class To, class From>
Routine conversion(const char* name) {
  return {name, reinterpret_cast<void*>(+[](From value) { return static_cast<To>(value); })};
}

}  // namespace

Processor identifyProcessor() {
  __builtin_cpu_init();
  if (__builtin_cpu_is("amd")) return {brandName(), "AuthenticAMD", 0x1022};
  if (__builtin_cpu_is("intel")) return {brandName(), "GenuineIntel", 0x8086};
  return {brandName()};
}

bool runsLevel(std::string_view level) {
  __builtin_cpu_init();
  if (level == "x86-64-v4") return __builtin_cpu_supports("x86-64-v4");
  if (level == "x86-64-v3") return __builtin_cpu_supports("x86-64-v3");
  if (level == "x86-64-v2") return __builtin_cpu_supports("x86-64-v2");
  return level == "x86-64";
}

std::string processorFingerprint() {
  // Each query is a trip to the hypervisor, so they are made once.
  static const auto words = [] {
    std::array<unsigned, 8> found{};
    unsigned ignored = 0;
    __get_cpuid(1, &found[0], &ignored, &found[1], &found[2]);
    __get_cpuid_count(7, 0, &ignored, &found[3], &found[4], &found[5]);
    __get_cpuid(0x80000001, &ignored, &ignored, &found[6], &found[7]);
    return found;
  }();
  return {reinterpret_cast<const char*>(words.data()), sizeof words};
}

void relax() { _mm_pause(); }

uint64_t enterFloatMode(bool flushesDenormals) {
  const unsigned previous = _mm_getcsr();
  const unsigned wanted = _MM_MASK_MASK | (flushesDenormals ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0);
  if ((previous & ~unsigned{_MM_EXCEPT_MASK}) != wanted) _mm_setcsr(wanted);
  return previous;
}

void restoreFloatMode(uint64_t previous) {
  if (_mm_getcsr() != previous) _mm_setcsr(previous);
}

void streamLines(std::byte* target, const std::byte* source, size_t begin, size_t end, size_t sourceMask) {
  constexpr size_t partsPerLine = 4;
  // The processor's own prefetching stops at the end of each small page.
  constexpr size_t lead = 2048;
  for (size_t offset = begin; offset < end; offset += sizeof(__m128i[partsPerLine])) {
    auto* to = reinterpret_cast<__m128i*>(target + offset);
    const auto* from = reinterpret_cast<const __m128i*>(source + (offset & sourceMask));
    __builtin_prefetch(source + ((offset + lead) & sourceMask));
#pragma GCC unroll partsPerLine
    for (size_t part = 0; part < partsPerLine; ++part)
      _mm_stream_si128(to + part, _mm_loadu_si128(from + part));
  }
}

void fenceStreams() { _mm_sfence(); }

void fillWords(uint64_t* target, uint64_t word, size_t count) {
  asm volatile("rep stosq" : "+D"(target), "+c"(count) : "a"(word) : "memory");
}

std::span<const Routine> supportRoutines() {
  static const std::array routines{conversion<float, _Float16>("__extendhfsf2"),
                                   conversion<_Float16, float>("__truncsfhf2"),
                                   conversion<_Float16, double>("__truncdfhf2")};
  return routines;
}

Stub stubFor(uint64_t address) { return {0xcccc'00000002'25ff, address}; }  // jmp *2(%rip)

const uint16_t elfMachine = EM_X86_64;

bool relocate(const Relocation& relocation) {
  const auto& [type, place, symbol, tableEntry, addend] = relocation;
  const auto here = reinterpret_cast<uintptr_t>(place);
  switch (type) {
    case R_X86_64_64: return patch(place, symbol + addend, 8);
    case R_X86_64_PC64: return patch(place, symbol + addend - here, 8);
    case R_X86_64_PC32:
    case R_X86_64_PLT32: return patch(place, symbol + addend - here, 4);
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: return tableEntry != 0 && patch(place, tableEntry + addend - here, 4);
    default: return false;
  }
}

}  // namespace poclstatic::architecture
