#pragma once

namespace poclstatic {

/// A hash of the library's sources, whatever they were built for and with.
extern const char* const libraryIdentity;

}  // namespace poclstatic
