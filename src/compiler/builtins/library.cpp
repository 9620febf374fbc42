#include "compiler/builtins/library.hpp"

#include <algorithm>
#include <string>

namespace poclstatic::builtins {
namespace {

std::span<const Symbol> symbolsFrom(std::string_view name) {
  const auto symbols = embedded::symbols();
  const auto first = std::partition_point(symbols.begin(), symbols.end(),
                                          [&](const Symbol& symbol) { return symbol.name.text() < name; });
  return {first, symbols.end()};
}

}  // namespace

std::string_view Slice::text() const { return {embedded::bytes() + offset, size}; }

const Symbol* findSymbol(std::string_view name) {
  const auto symbols = symbolsFrom(name);
  return !symbols.empty() && symbols.front().name.text() == name ? symbols.data() : nullptr;
}

const Symbol* findScalarForm(const Signature& signature) {
  std::vector<Parameter> scalars = signature.parameters;
  for (Parameter& parameter : scalars) {
    const bool mayBeResult = &parameter == &scalars.back() && scalars.size() > 1;
    if (parameter.kind == Kind::Other || (parameter.pointer && !mayBeResult)) return nullptr;
    parameter.width = 1;
  }
  const std::string prefix = "_Z" + std::to_string(signature.name.size()) + std::string(signature.name);
  for (const Symbol& symbol : symbolsFrom(prefix)) {
    if (!symbol.name.text().starts_with(prefix)) break;
    const auto candidate = demangle(symbol.name.text());
    if (candidate && candidate->parameters == scalars) return &symbol;
  }
  return nullptr;
}

}  // namespace poclstatic::builtins
