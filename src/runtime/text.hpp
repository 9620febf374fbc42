// Users' text, made safe to write where it could otherwise act as more than text.
#pragma once

#include <string>
#include <string_view>

namespace poclstatic {

/// One line of valid UTF-8. Control characters become \uXXXX, and stray bytes \ufffd.
std::string printable(std::string_view text);

/// A JSON string, with its quotes.
std::string jsonString(std::string_view text);

}  // namespace poclstatic
