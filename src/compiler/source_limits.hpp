#pragma once

#include <functional>

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace poclstatic {

/// Ends the translation with an error where the source is so long or so deeply nested that Clang, which
/// recurses over it, would run out of stack, memory or the user's patience.
///
/// This takes the preprocessor's one token watcher, so it passes the parser's tokens on to `next`.
void enforceSourceLimits(clang::Preprocessor& preprocessor, std::function<void(const clang::Token&)> next);

}  // namespace poclstatic
