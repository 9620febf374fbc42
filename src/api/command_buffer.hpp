// What recorded launches share with the other recorded commands.
#pragma once

#include "api/enqueue.hpp"
#include "runtime/command_buffer.hpp"

namespace poclstatic {

/// Checks what every recorded command has, and lets `append` add its step.
void recordStep(const RecordArguments& arguments, const std::function<void(CommandBuffer&)>& append);
cl_mutable_dispatch_asserts_khr readAsserts(cl_properties value);

}  // namespace poclstatic
