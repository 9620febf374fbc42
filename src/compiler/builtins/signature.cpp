#include "compiler/builtins/signature.hpp"

#include <charconv>

namespace poclstatic::builtins {
namespace {

std::optional<std::string_view> consumeName(std::string_view& text) {
  const auto length = consumeNumber(text);
  if (!length || *length > text.size()) return std::nullopt;
  const std::string_view name = text.substr(0, *length);
  text.remove_prefix(*length);
  return name;
}

class ParameterReader {
 public:
  explicit ParameterReader(std::string_view text) : text_(text) {}

  bool done() const { return text_.empty(); }

  std::optional<Parameter> parameter() {
    if (!consume(text_, "P")) return value();
    if (consume(text_, "U3AS")) text_.remove_prefix(text_.empty() ? 0 : 1);
    for (const char* qualifier : {"r", "V", "K"}) consume(text_, qualifier);
    // The qualified pointee can be referred to later, even when its qualifier is an unwritten `private`.
    auto type = remember(consume(text_, "U7_Atomic") ? remember(value()) : value());
    if (type) type->pointer = true;
    return remember(type);
  }

 private:
  std::optional<Parameter> value() {
    if (consume(text_, "S")) return substitution();
    if (consume(text_, "Dv")) return remember(vector());
    if (const auto type = scalar()) return type;
    if (consumeName(text_)) return remember(Parameter{});
    return std::nullopt;
  }

  std::optional<Parameter> scalar() {
    if (consume(text_, "b") || consume(text_, "v")) return Parameter{};  // bool and void
    for (const NumberType& type : numberTypes) {
      if (consume(text_, type.mangled)) return Parameter{type.kind, type.bits};
    }
    return std::nullopt;
  }

  std::optional<Parameter> vector() {
    const auto width = consumeNumber(text_);
    if (!width || *width < 2 || *width > 16 || !consume(text_, "_")) return std::nullopt;
    auto type = scalar();
    if (type) type->width = *width;
    return type;
  }

  std::optional<Parameter> substitution() {
    const auto number = consumeNumber(text_, 36);
    const size_t index = number ? size_t{*number} + 1 : 0;
    if (!consume(text_, "_") || index >= seen_.size()) return std::nullopt;
    return seen_[index];
  }

  std::optional<Parameter> remember(std::optional<Parameter> type) {
    if (type) seen_.push_back(*type);
    return type;
  }

  std::string_view text_;
  std::vector<Parameter> seen_;
};

}  // namespace

std::optional<unsigned> consumeNumber(std::string_view& text, int base) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::optional<Signature> demangle(std::string_view mangled) {
  if (!consume(mangled, "_Z")) return std::nullopt;
  const auto name = consumeName(mangled);
  if (!name) return std::nullopt;
  Signature signature{*name, {}};
  if (mangled == "v") return signature;
  for (ParameterReader reader(mangled); !reader.done();) {
    const auto parameter = reader.parameter();
    if (!parameter) return std::nullopt;
    signature.parameters.push_back(*parameter);
  }
  return signature;
}

}  // namespace poclstatic::builtins
