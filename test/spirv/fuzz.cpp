// The libFuzzer target: whatever the bytes, the reader gives a module or throws an Error.
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <cstring>

#include "compiler/spirv/reader.hpp"
#include "runtime/error.hpp"
#include "spirv/mutation.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  std::mt19937 random(seed);
  if (size < 4 || random() % 5 == 0) return LLVMFuzzerMutate(data, size, maxSize);
  std::vector<uint32_t> words(size / 4);
  std::memcpy(words.data(), data, words.size() * 4);
  test::mutate(words, random);
  size = std::min(words.size() * 4, maxSize);
  std::memcpy(data, words.data(), size);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    std::map<uint32_t, std::string> specConstants;
    for (const auto& [id, length] : poclstatic::inspectSpirv(bytes)) {
      if (id % 2 == 0) specConstants[id] = bytes.substr(bytes.size() / 2, length);
    }
    llvm::LLVMContext context;
    poclstatic::readSpirv(bytes, specConstants, context);
  } catch (const poclstatic::Error&) {
    return 0;
  }
  return 0;
}
