#include "targets/cpu/codegen/loaded_code.hpp"

#include <elf.h>

#include <cmath>
#include <cstring>

#include "runtime/error.hpp"
#include "targets/cpu/checks/contract.hpp"
#include "targets/cpu/host_functions.hpp"

namespace poclstatic::cpu {
namespace {

using architecture::Routine;

template <class Signature>
Routine routine(const char* name, Signature* function) {
  return {name, reinterpret_cast<void*>(function)};
}

/// What LLVM calls in the place of instructions that a processor lacks. Each is exact.
std::span<const Routine> libraryRoutines() {
#define EXACT_ROUTINE(name, ...) routine(#name "f", name##f), routine<double(__VA_ARGS__)>(#name, name)
  static const std::array routines{
      routine("memcpy", memcpy),           routine("memmove", memmove),
      routine("memset", memset),           EXACT_ROUTINE(fma, double, double, double),
      EXACT_ROUTINE(fmin, double, double), EXACT_ROUTINE(fmax, double, double),
      EXACT_ROUTINE(fmod, double, double), EXACT_ROUTINE(ldexp, double, int),
      EXACT_ROUTINE(floor, double),        EXACT_ROUTINE(ceil, double),
      EXACT_ROUTINE(trunc, double),        EXACT_ROUTINE(round, double),
      EXACT_ROUTINE(roundeven, double),    EXACT_ROUTINE(rint, double),
      EXACT_ROUTINE(nearbyint, double),
  };
#undef EXACT_ROUTINE
  return routines;
}

/// The object file, saying where its sections lie.
std::string placed(std::string object, const Image& image) {
  Elf64_Ehdr header;
  std::memcpy(&header, object.data(), sizeof header);
  size_t place = header.e_shoff + offsetof(Elf64_Shdr, sh_addr);
  for (const uint64_t address : image.sectionAddresses) {
    std::memcpy(&object[place], &address, sizeof address);
    place += sizeof(Elf64_Shdr);
  }
  return object;
}

}  // namespace

std::vector<Routine> callableRoutines() {
  std::vector<Routine> all;
  for (const std::span routines :
       {libraryRoutines(), architecture::supportRoutines(), hostFunctions(), checkFunctions()})
    all.insert(all.end(), routines.begin(), routines.end());
  return all;
}

void refuseToLoad(const std::string& reason) {
  fail(CL_OUT_OF_RESOURCES, "the kernel's code cannot be loaded: " + reason);
}

LoadedCode::LoadedCode(const std::string& object, const std::string& name, bool tellsDebugger)
    : image_(linkObject(object)) {
  addToPerfMap(image_->code.data(), image_->code.size(), name);
  if (tellsDebugger) debuggerEntry_.emplace(placed(object, *image_));
}

}  // namespace poclstatic::cpu
