#pragma once

namespace poclstatic {

/// A hash of the library's sources and of LLVM's version: of whatever can change the code that it makes.
extern const char* const libraryIdentity;

}  // namespace poclstatic
