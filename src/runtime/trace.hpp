// POCLSTATIC_TRACE: builds, cache hits and commands, in Chrome's trace format. All of it is thread-safe,
// and does nothing unless the setting names a file that can be written.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace poclstatic {

class Command;
class Device;
struct Operation;

namespace trace {

using Details = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// Something that the calling thread does for as long as this lives.
class Span {
 public:
  Span(std::string_view category, std::string_view name, Details details = {});
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span();

 private:
  std::string label_;
  uint64_t start_ = 0;
};

/// The calling thread has found `what` in the disk cache.
void noteCacheHit(std::string_view what);

/// Where a queue's commands are drawn. False if there is no trace.
struct Track {
  unsigned device = 0;
  unsigned queue = 0;

  explicit operator bool() const { return queue != 0; }
};

Track newTrack(const Device& device);
/// What `record` will say of a command, taken while its operation still exists.
std::string describe(const Operation& operation, cl_command_type type);
void record(const Command& command, const std::string& description, cl_int status) noexcept;

}  // namespace trace
}  // namespace poclstatic
