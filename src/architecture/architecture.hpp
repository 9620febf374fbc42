// All that depends on the architecture that the library runs on. A file beside this one defines it for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace poclstatic::architecture {

struct Processor {
  std::string name;
  std::string vendor = "Unknown";
  uint32_t vendorId = 0;
};
Processor identifyProcessor();
/// Whether this processor has all of a level, such as x86-64-v3.
bool runsLevel(std::string_view level);
/// Tells apart processors that cannot share code.
std::string processorFingerprint();

/// For each round of a loop that waits for another core.
void relax();

/// Rounds to nearest and traps nothing. Returns the thread's previous mode, with its exception flags.
uint64_t enterFloatMode(bool flushesDenormals);
void restoreFloatMode(uint64_t previous);

/// Copies the 64-byte lines between two offsets, past the cache if it can. The target's lines are aligned,
/// and `sourceMask` is applied to each offset in the source.
void streamLines(std::byte* target, const std::byte* source, size_t begin, size_t end, size_t sourceMask);
/// Orders the stores that bypassed the cache before later ones.
void fenceStreams();
/// Without reading the lines that it overwrites, if it can.
void fillWords(uint64_t* target, uint64_t word, size_t count);

struct Routine {
  const char* name;
  void* address;
};
/// What generated code calls here and on no other architecture.
std::span<const Routine> supportRoutines();

/// A jump to an address that may be far away. It doubles as the address's entry in the global offset table.
struct alignas(16) Stub {
  uint64_t instructions;
  uint64_t address;
};
Stub stubFor(uint64_t address);

struct Relocation {
  uint32_t type;
  std::byte* place;
  uint64_t symbol;
  uint64_t tableEntry;  // where the symbol's address is kept; zero for a local symbol
  int64_t addend;
};
/// ELF's e_machine.
extern const uint16_t elfMachine;
/// For code of the small, position-independent model. False for any other kind, or one out of range.
bool relocate(const Relocation& relocation);

}  // namespace poclstatic::architecture
