#include "compiler/digest.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

namespace poclstatic {

std::string digest(std::initializer_list<std::string_view> parts) {
  llvm::BLAKE3 hash;
  for (const std::string_view part : parts) hash.update(part);
  return llvm::toHex(hash.final<digestLength / 2>(), /*LowerCase=*/true);
}

}  // namespace poclstatic
