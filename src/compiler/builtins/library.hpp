#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/builtins/signature.hpp"

namespace poclstatic::builtins {

/// A stretch of the embedded bytes. Offsets, unlike pointers, cost the loader nothing.
struct Slice {
  uint32_t offset;
  uint32_t size;
  std::string_view text() const;
};

/// A definition, and the small bitcode module that holds it with its other overloads.
struct Symbol {
  Slice name;
  Slice bitcode;
};

const Symbol* findSymbol(std::string_view name);

/// The scalar definition that computes each element of this overload's result, if there is one.
const Symbol* findScalarForm(const Signature& signature);

/// Written by pack.cpp.
namespace embedded {
const char* bytes();
std::span<const Symbol> symbols();  // sorted by name
Slice declarations();
}  // namespace embedded

}  // namespace poclstatic::builtins
