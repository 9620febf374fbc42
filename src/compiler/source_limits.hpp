#pragma once

namespace clang {
class Preprocessor;
}

namespace poclstatic {

/// Ends the translation with an error where the source is so long or so deeply nested that Clang, which
/// recurses over it, would run out of stack, memory or the user's patience.
void enforceSourceLimits(clang::Preprocessor& preprocessor);

}  // namespace poclstatic
