#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "architecture/architecture.hpp"
#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

/// One of the code generator's object files in executable memory.
struct Image {
  Image() = default;
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  virtual ~Image() = default;

  Entry entry = nullptr;
  std::span<std::byte> code;
  std::vector<uint64_t> sectionAddresses;  // in the order of the file; zero for one that is not loaded
};

/// By ORC, or by a small linker of our own in a build without LLVM. Throws Error.
std::unique_ptr<Image> linkObject(const std::string& object);

/// All that generated code may call.
std::vector<architecture::Routine> callableRoutines();

[[noreturn]] void refuseToLoad(const std::string& reason);

}  // namespace poclstatic::cpu
