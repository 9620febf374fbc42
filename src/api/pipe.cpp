#include "runtime/pipe.hpp"

#include <algorithm>

#include "api/info.hpp"

using namespace poclstatic;

namespace {

void describe(const Memory& memory, cl_pipe_info name, const InfoReply& reply) {
  require(memory.type() == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
  const auto& pipe = static_cast<const Pipe&>(memory);
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return reply.as<cl_uint>(pipe.packetSize());
    case CL_PIPE_MAX_PACKETS: return reply.as<cl_uint>(pipe.capacity());
    case CL_PIPE_PROPERTIES: return reply.list<cl_pipe_properties>({});
    default: failUnknownQuery();
  }
}

}  // namespace

cl_mem clCreatePipe(cl_context contextHandle, cl_mem_flags flags, cl_uint packetSize, cl_uint capacity,
                    const cl_pipe_properties* properties, cl_int* error) {
  return guarded(contextHandle, error, [&] {
    auto& context = unwrap<Context>(contextHandle);
    const auto hasPipes = [](const Ref<Device>& device) {
      return device->property<cl_bool>(CL_DEVICE_PIPE_SUPPORT) != CL_FALSE;
    };
    require(std::ranges::any_of(context.devices(), hasPipes), CL_INVALID_OPERATION,
            "no device of the context has pipes");
    constexpr cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    require((flags & ~allowed) == 0, CL_INVALID_VALUE,
            "a pipe takes no flags but CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    require(properties == nullptr, CL_INVALID_VALUE, "properties is not null");
    require(packetSize != 0 && capacity != 0, CL_INVALID_PIPE_SIZE,
            "pipe_packet_size or pipe_max_packets is 0");
    const auto takesPackets = [&](const Ref<Device>& device) {
      return packetSize <= device->property<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    };
    require(std::ranges::any_of(context.devices(), takesPackets), CL_INVALID_PIPE_SIZE,
            "pipe_packet_size exceeds CL_DEVICE_PIPE_MAX_PACKET_SIZE");
    require(Pipe::storageSize(packetSize, capacity) <= context.maxAllocation(),
            CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe would exceed CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    return publish(
        make<Pipe>(context, packetSize, capacity, MemoryOptions{.flags = flags != 0 ? flags : allowed}));
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t capacity, void* value, size_t* size) {
  return guarded(pipe, [&] { describe(unwrap<Memory>(pipe), name, {capacity, value, size}); });
}
