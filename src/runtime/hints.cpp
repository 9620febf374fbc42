#include "runtime/hints.hpp"

#include <bit>
#include <charconv>

#include "runtime/error.hpp"

namespace poclstatic {

std::optional<std::string> hintOf(const Module& module, const std::string& name) {
  const auto hint = module.hints.find(name);
  return hint == module.hints.end() ? std::nullopt : std::optional(hint->second);
}

std::optional<unsigned> numberHint(const Module& module, const std::string& name, unsigned least,
                                   unsigned most) {
  const auto text = hintOf(module, name);
  if (!text) return std::nullopt;
  unsigned number = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, number) != std::from_chars_result{end, {}} || number < least ||
      number > most || std::popcount(number) > 1) {
    fail(CL_INVALID_PROGRAM_EXECUTABLE, "-poclstatic-" + name + " cannot be " + *text);
  }
  return number;
}

}  // namespace poclstatic
