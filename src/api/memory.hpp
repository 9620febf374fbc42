// Checks that buffers, images and pipes share.
#pragma once

#include "api/enqueue.hpp"
#include "runtime/memory.hpp"

namespace poclstatic {

/// Validates what a new memory object is created with. One that views `parent` inherits from it.
MemoryOptions memoryOptions(const cl_mem_properties* properties, cl_mem_flags flags, void* hostPointer,
                            const Memory* parent = nullptr);

/// A buffer or sub-buffer of the queue's context.
Memory& bufferFor(const Queue& queue, cl_mem handle, const char* argument);
/// The start of `size` bytes, which must be inside the buffer.
Place bufferRange(Memory& buffer, size_t offset, size_t size);

void requireHostRead(const Memory& memory);
void requireHostWrite(const Memory& memory);
void requireMapFlags(cl_map_flags flags);
void requireMigrationFlags(cl_mem_migration_flags flags);
/// Validates the pattern. `start` is the offset or address that must be aligned to it.
Fill linearFill(Place target, size_t size, const void* pattern, size_t patternSize, size_t start);

/// A whole clEnqueueMap*. `locate(Queue&)` validates the other arguments, and says what is mapped where.
struct Mapping {
  Memory& memory;
  Place place;
  Region region;  // with the first axis in bytes
};
void* enqueueMap(cl_command_queue queue, cl_command_type type, const EventArguments& events, cl_bool blocking,
                 cl_map_flags flags, cl_int* error, const std::function<Mapping(Queue&)>& locate,
                 const char* function = __builtin_FUNCTION());

}  // namespace poclstatic
