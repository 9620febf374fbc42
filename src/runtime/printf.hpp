#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/module.hpp"

namespace poclstatic {

/// CL_DEVICE_PRINTF_BUFFER_SIZE.
inline constexpr size_t printfBufferSize = size_t{16} << 20;

/// The start of the memory that kernels print to. Records follow it, one for each call: 8 bytes of index
/// into Module::printfCalls, then the call's values, each padded to 8 bytes.
struct PrintfHeader {
  uint64_t claimed = 0;                // bytes that calls have asked for, whether or not they got them
  uint64_t firstRefused = UINT64_MAX;  // where the first record that did not fit would have begun
  uint64_t capacity = 0;
};

/// The conversion letter of each specification in a format that takes an argument.
std::string printfConversions(std::string_view format);

/// Gives the text of a run of records to `write`, in pieces of whole calls. It ignores the locale, and stops
/// at a record that makes no sense.
void formatPrintfRecords(std::span<const PrintfCall> calls, std::string_view records,
                         void (*write)(std::string_view));

/// What one launch of a kernel that prints writes to. Pages that are not written cost nothing.
class PrintfBuffer {
 public:
  /// Throws CL_OUT_OF_HOST_MEMORY.
  PrintfBuffer();
  ~PrintfBuffer();
  PrintfBuffer(const PrintfBuffer&) = delete;
  PrintfBuffer& operator=(const PrintfBuffer&) = delete;

  void* address() const { return header_; }
  /// Writes the text to standard output and empties the buffer. No kernel may be using it.
  void flush(const Module& module);

 private:
  PrintfHeader* header_;
};

}  // namespace poclstatic
