#include "api/entry.hpp"

#include <array>

namespace poclstatic {

cl_int reportFailure(const void* subject, const char* function) noexcept {
  const Ref<Object> object = Loans::hold(subject);
  return reportCurrentException(object ? object->owner() : nullptr, function);
}

void failHandle(ObjectKind kind, cl_int code, const char* argument) {
  static constexpr std::array names{"platform", "device", "context", "command_queue",  "memobj", "sampler",
                                    "program",  "kernel", "event",   "command_buffer", "command"};
  const char* name = argument != nullptr ? argument : names.at(static_cast<size_t>(kind) - 1);
  fail(code, std::string(name) + " is not a valid handle of its kind, or has been released");
}

}  // namespace poclstatic
