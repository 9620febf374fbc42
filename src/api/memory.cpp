#include "api/memory.hpp"

#include <algorithm>
#include <bit>

#include "api/info.hpp"

namespace poclstatic {
namespace {

constexpr cl_mem_flags kernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem_flags inherit(cl_mem_flags flags, cl_mem_flags parents) {
  require((flags & placement) == 0, CL_INVALID_VALUE, "flags cannot place an object that is part of another");
  if ((flags & kernelAccess) == 0) flags |= parents & kernelAccess;
  if ((flags & hostAccess) == 0) flags |= parents & hostAccess;
  const cl_mem_flags kernelLimit = parents & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  const cl_mem_flags hostLimit = (flags & CL_MEM_HOST_NO_ACCESS) != 0 ? 0 : parents & hostAccess;
  require((flags & (kernelLimit | hostLimit)) == (kernelLimit | hostLimit), CL_INVALID_VALUE,
          "flags allow an access that the parent's do not");
  return flags | (parents & placement);
}

bool hasDeviceAddress(const Memory& memory) {
  if (memory.parent() != nullptr) return memory.isBuffer() && hasDeviceAddress(*memory.parent());
  return memory.properties().size() > 1 && memory.properties()[1] == CL_TRUE;
}

/// Validates the flags themselves, and against what the host may do with the memory.
void requireMappable(const Memory& memory, cl_map_flags flags) {
  requireMapFlags(flags);
  if ((flags & CL_MAP_READ) != 0) requireHostRead(memory);
  if ((flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0) requireHostWrite(memory);
}

void describe(const Memory& memory, cl_mem_info name, InfoReply reply) {
  const bool onHost = (memory.flags() & CL_MEM_USE_HOST_PTR) != 0;
  switch (name) {
    case CL_MEM_TYPE: return reply.as<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS: return reply.as<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE: return reply.as<size_t>(memory.size());
    case CL_MEM_HOST_PTR: return reply.as<void*>(onHost ? memory.data() : nullptr);
    case CL_MEM_MAP_COUNT: return reply.as<cl_uint>(memory.mapCount());
    case CL_MEM_REFERENCE_COUNT: return reply.as<cl_uint>(memory.referenceCount());
    case CL_MEM_CONTEXT: return reply.handle(&memory.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.handle(memory.parent());
    case CL_MEM_OFFSET: return reply.as<size_t>(memory.offset());
    case CL_MEM_PROPERTIES: return reply.list<cl_mem_properties>(memory.properties());
    case CL_MEM_USES_SVM_POINTER:
      return reply.as<cl_bool>(
          onHost && memory.context().sharedMemory().containing(memory.data()) ? CL_TRUE : CL_FALSE);
    case CL_MEM_DEVICE_ADDRESS_EXT:
      require(hasDeviceAddress(memory), CL_INVALID_OPERATION,
              "the buffer lacks CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
      return reply.list<cl_mem_device_address_ext>(std::vector<cl_mem_device_address_ext>(
          memory.context().devices().size(), addressOf(memory.data())));
    default: failUnknownQuery();
  }
}

}  // namespace

MemoryOptions memoryOptions(const cl_mem_properties* properties, cl_mem_flags flags, void* hostPointer,
                            const Memory* parent) {
  require((flags & ~(kernelAccess | hostAccess | placement)) == 0, CL_INVALID_VALUE,
          "flags has an unknown bit");
  require(std::popcount(flags & kernelAccess) <= 1 && std::popcount(flags & hostAccess) <= 1 &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & placement) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE, "flags exclude each other");
  const bool needsPointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  if (parent != nullptr) flags = inherit(flags, parent->flags());
  require(needsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR,
          "host_ptr does not agree with flags");
  return {
      flags != 0 ? flags : CL_MEM_READ_WRITE, hostPointer,
      readProperties(properties, CL_INVALID_PROPERTY, [](cl_mem_properties name, cl_mem_properties value) {
        require(name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && value <= CL_TRUE, CL_INVALID_PROPERTY,
                "a memory property is not supported");
      })};
}

Memory& bufferFor(const Queue& queue, cl_mem handle, const char* argument) {
  auto& buffer = unwrapIn<Memory>(queue.context(), handle, argument);
  if (!buffer.isBuffer()) failHandle(Memory::kind, CL_INVALID_MEM_OBJECT, argument);
  require((buffer.offset() & (queue.device().limits().baseAlignment - 1)) == 0,
          CL_MISALIGNED_SUB_BUFFER_OFFSET, "the sub-buffer is not aligned for the queue's device");
  return buffer;
}

Place bufferRange(Memory& buffer, size_t offset, size_t size) {
  require(offset <= buffer.size() && size <= buffer.size() - offset, CL_INVALID_VALUE,
          "offset and size reach past the end of the buffer");
  return Place::in(buffer, offset);
}

void requireHostRead(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to read it");
}

void requireHostWrite(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to write it");
}

void requireMapFlags(cl_map_flags flags) {
  require((flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION,
          CL_INVALID_VALUE, "map_flags is not valid");
}

void requireMigrationFlags(cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags known =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~known) == 0, CL_INVALID_VALUE, "flags has an unknown bit");
}

Fill linearFill(Place target, size_t size, const void* pattern, size_t patternSize, size_t start) {
  require(pattern != nullptr, CL_INVALID_VALUE, "pattern is null");
  require(std::has_single_bit(patternSize) && patternSize <= Fill::maxPatternSize, CL_INVALID_VALUE,
          "pattern_size is not a power of two up to 128");
  require(((start | size) & (patternSize - 1)) == 0, CL_INVALID_VALUE,
          "the start or the size is not a multiple of pattern_size");
  return Fill::with(std::move(target), {size, 1, 1}, pattern, patternSize);
}

void* enqueueMap(cl_command_queue handle, cl_command_type type, const EventArguments& events,
                 cl_bool blocking, cl_map_flags flags, cl_int* error,
                 const std::function<Mapping(Queue&)>& locate, const char* function) {
  const auto body = [&] {
    Queue& queue = hostQueue(handle);
    const WaitList waits = waitList(queue, events);
    const Mapping mapping = locate(queue);
    requireMappable(mapping.memory, flags);
    const Ref<Memory> memory = mapping.memory;
    const bool writes = (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
    Operation operation = Marker{};
    if (memory->residency() != nullptr) {
      MemoryUse use = mapping.place.use(mapping.region.size, writes);
      if ((flags & CL_MAP_WRITE) != 0) use.access = Access::Update;
      operation.work = Migration{{use}};
    }
    void* pointer = mapping.place.address;
    memory->addMapping(pointer, writes ? mapping.region : Region{});
    try {
      submit(queue, type, std::move(operation), waits, events.event, blocking != CL_FALSE);
    } catch (const std::exception&) {
      memory->removeMapping(pointer);
      throw;
    }
    return pointer;
  };
  return guarded(handle, error, body, function);
}

}  // namespace poclstatic

using namespace poclstatic;

cl_int clRetainMemObject(cl_mem memory) { return retain<Memory>(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return release<Memory>(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  return guarded(memory, [&] { describe(unwrap<Memory>(memory), name, {capacity, value, size}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* notify)(cl_mem, void*),
                                        void* userData) {
  return guarded(handle, [&] {
    auto& memory = unwrap<Memory>(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    memory.destructorCallbacks().add([=] { notify(handle, userData); });
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue handle, cl_mem memoryHandle, void* pointer, cl_uint waitCount,
                               const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    Queue& queue = hostQueue(handle);
    const WaitList waited = waitList(queue, {waitCount, waits, event});
    auto& memory = unwrapIn<Memory>(queue.context(), memoryHandle);
    require(memory.type() != CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "memobj is a pipe");
    const std::optional<Region> written = memory.removeMapping(pointer);
    if (!written) fail(CL_INVALID_VALUE, "mapped_ptr is not a mapping of memobj");
    try {
      submit(queue, CL_COMMAND_UNMAP_MEM_OBJECT, Marker{}, waited, event, false);
    } catch (const std::exception&) {
      memory.addMapping(pointer, *written);
      throw;
    }
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue handle, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits,
                                  cl_event* event) {
  return enqueue(
      handle, CL_COMMAND_MIGRATE_MEM_OBJECTS, {waitCount, waits, event}, CL_FALSE,
      [&](Queue& queue) -> Operation {
        require(count != 0 && objects != nullptr, CL_INVALID_VALUE, "mem_objects is empty");
        const bool discards = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
        Migration migration{.uses = {}, .toHost = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0};
        for (cl_mem object : std::span(objects, count)) {
          auto& memory = unwrapIn<Memory>(queue.context(), object, "an entry of mem_objects");
          if (memory.residency() != nullptr)
            migration.uses.push_back({memory, memory.range(), discards ? Access::Overwrite : Access::Read});
        }
        requireMigrationFlags(flags);
        if (migration.uses.empty()) return Marker{};
        return migration;
      });
}
