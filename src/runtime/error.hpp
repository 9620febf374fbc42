#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>

namespace poclstatic {

/// A failure with its OpenCL code and a message for the user. Never thrown through LLVM's frames.
class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

[[noreturn]] inline void fail(cl_int code, const std::string& message) { throw Error(code, message); }

inline void require(bool condition, cl_int code, const char* message) {
  if (!condition) fail(code, message);
}

}  // namespace poclstatic
