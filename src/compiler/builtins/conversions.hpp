#pragma once

#include "compiler/builtins/expansion.hpp"

namespace poclstatic::builtins {

enum class Rounding : uint8_t { NearestEven, TowardZero, Up, Down };

/// Reads the end of a name: a suffix such as "_rte", or nothing, which means `usual`.
std::optional<Rounding> parseRounding(std::string_view suffix, Rounding usual);

/// Removes a vector width, such as "4", from the front of a name. Without one it gives 1.
std::optional<unsigned> consumeWidth(std::string_view& name);

/// Converts between floating-point types, with one rounding.
llvm::Value* convertFloat(Site& site, llvm::Value* value, llvm::Type* type, Rounding rounding);

}  // namespace poclstatic::builtins
