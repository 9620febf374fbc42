#include <elf.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>

#include "architecture/architecture.hpp"
#include "architecture/patching.hpp"

namespace poclstatic::architecture {
namespace {

/// The implementer and the part. Linux answers this read for user code, where it says that it does.
uint64_t mainIdRegister() {
  uint64_t value = 0;
  if ((getauxval(AT_HWCAP) & HWCAP_CPUID) != 0) asm volatile("mrs %0, midr_el1" : "=r"(value));
  return value;
}

/// The control register in the low half, and the status register in the high one.
uint64_t floatRegisters() {
  uint64_t control = 0;
  uint64_t status = 0;
  asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status));
  return control | status << 32;
}

void setFloatControl(uint64_t control) { asm volatile("msr fpcr, %0" : : "r"(control)); }

/// Puts the low `width` bits of a value into an instruction's empty field.
void insert(std::byte* place, uint64_t value, unsigned position, unsigned width) {
  uint32_t instruction = 0;
  std::memcpy(&instruction, place, sizeof instruction);
  instruction |= (value & ((1U << width) - 1)) << position;
  std::memcpy(place, &instruction, sizeof instruction);
}

bool insertPage(std::byte* place, uint64_t address) {
  const uint64_t pages = (address >> 12) - (reinterpret_cast<uintptr_t>(place) >> 12);
  insert(place, pages, 29, 2);
  insert(place, pages >> 2, 5, 19);
  return fitsSigned(pages, 21);
}

bool insertPageOffset(std::byte* place, uint64_t address, unsigned accessSize) {
  insert(place, address % 4096 / accessSize, 10, 12);
  return address % accessSize == 0;
}

}  // namespace

Processor identifyProcessor() {
  constexpr uint64_t arm = 0x41;
  if ((mainIdRegister() >> 24 & 0xff) == arm) return {"AArch64 CPU", "ARM", 0x13b5};
  return {"AArch64 CPU"};
}

bool runsLevel(std::string_view level) { return level == "aarch64"; }

std::string processorFingerprint() {
  const std::array<uint64_t, 2> words{getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  return {reinterpret_cast<const char*>(words.data()), sizeof words};
}

void relax() { asm volatile("isb"); }  // Most cores do nothing for `yield`.

uint64_t enterFloatMode(bool flushesDenormals) {
  constexpr uint32_t flushToZero = 1U << 24;
  const uint64_t previous = floatRegisters();
  const uint32_t wanted = flushesDenormals ? flushToZero : 0;
  if (static_cast<uint32_t>(previous) != wanted) setFloatControl(wanted);
  return previous;
}

void restoreFloatMode(uint64_t previous) {
  if (floatRegisters() == previous) return;
  setFloatControl(static_cast<uint32_t>(previous));
  asm volatile("msr fpsr, %0" : : "r"(previous >> 32));
}

// These cores notice a run of whole lines by themselves, and stop reading and caching them.
void streamLines(std::byte* target, const std::byte* source, size_t begin, size_t end, size_t sourceMask) {
  constexpr size_t line = 64;
  for (size_t offset = begin; offset < end; offset += line)
    std::memcpy(target + offset, source + (offset & sourceMask), line);
}

void fenceStreams() {}

void fillWords(uint64_t* target, uint64_t word, size_t count) { std::fill_n(target, count, word); }

std::span<const Routine> supportRoutines() { return {}; }

Stub stubFor(uint64_t address) { return {0xd61f0200'58000050, address}; }  // ldr x16, .+8; br x16

const uint16_t elfMachine = EM_AARCH64;

bool relocate(const Relocation& relocation) {
  const auto& [type, place, symbol, tableEntry, addend] = relocation;
  const uint64_t target = symbol + addend;
  const uint64_t distance = target - reinterpret_cast<uintptr_t>(place);
  switch (type) {
    case R_AARCH64_ABS64: return patch(place, target, 8);
    case R_AARCH64_PREL64: return patch(place, distance, 8);
    case R_AARCH64_PREL32: return patch(place, distance, 4);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: insert(place, distance >> 2, 0, 26); return fitsSigned(distance, 28);
    case R_AARCH64_ADR_PREL_PG_HI21: return insertPage(place, target);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return insertPageOffset(place, target, 1);
    case R_AARCH64_LDST16_ABS_LO12_NC: return insertPageOffset(place, target, 2);
    case R_AARCH64_LDST32_ABS_LO12_NC: return insertPageOffset(place, target, 4);
    case R_AARCH64_LDST64_ABS_LO12_NC: return insertPageOffset(place, target, 8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return insertPageOffset(place, target, 16);
    case R_AARCH64_ADR_GOT_PAGE: return tableEntry != 0 && addend == 0 && insertPage(place, tableEntry);
    case R_AARCH64_LD64_GOT_LO12_NC: return insertPageOffset(place, tableEntry, 8);
    default: return false;
  }
}

}  // namespace poclstatic::architecture
