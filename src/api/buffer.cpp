#include <algorithm>

#include "api/memory.hpp"

using namespace poclstatic;

namespace {

cl_mem createBuffer(Context& context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                    void* hostPointer) {
  MemoryOptions options = memoryOptions(properties, flags, hostPointer);
  require(size != 0 && size <= context.maxAllocation(), CL_INVALID_BUFFER_SIZE,
          "size is zero or exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  require(options.properties.size() <= 1 || !context.movesMemory(), CL_INVALID_OPERATION,
          "a device of the context lacks cl_ext_buffer_device_address");
  if (hostPointer != nullptr) {
    const Ref<SharedAllocation> shared = context.sharedMemory().containing(hostPointer);
    require(!shared || size <= shared->range().end - addressOf(hostPointer), CL_INVALID_BUFFER_SIZE,
            "size reaches past the end of the allocation that host_ptr is in");
  }
  auto buffer = make<Memory>(context, CL_MEM_OBJECT_BUFFER, size, std::move(options));
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    context.devices().front()->copyNow(buffer->data(), static_cast<const std::byte*>(hostPointer), size,
                                       Staging::None);
  }
  return publish(std::move(buffer));
}

Memory& unwrapBuffer(cl_mem handle, const char* argument) {
  auto& buffer = unwrap<Memory>(handle, argument);
  if (!buffer.isBuffer()) failHandle(Memory::kind, CL_INVALID_MEM_OBJECT, argument);
  return buffer;
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* error) {
  return guarded(context, error,
                 [&] { return createBuffer(unwrap<Context>(context), nullptr, flags, size, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* hostPointer, cl_int* error) {
  return guarded(context, error, [&] {
    return createBuffer(unwrap<Context>(context), properties, flags, size, hostPointer);
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* error) {
  return guarded(handle, error, [&] {
    Memory& buffer = unwrapBuffer(handle, "buffer");
    require(buffer.parent() == nullptr, CL_INVALID_MEM_OBJECT, "buffer is a sub-buffer");
    MemoryOptions options = memoryOptions(nullptr, flags, nullptr, &buffer);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE,
            "buffer_create_type and buffer_create_info do not give a region");
    const auto& region = *static_cast<const cl_buffer_region*>(info);
    require(region.size != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    bufferRange(buffer, region.origin, region.size);
    const auto aligned = [&](const Ref<Device>& device) {
      return region.origin % device->limits().baseAlignment == 0;
    };
    require(std::ranges::any_of(buffer.context().devices(), aligned), CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the region's origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN");
    return publish(
        make<Memory>(buffer, CL_MEM_OBJECT_BUFFER, region.origin, region.size, std::move(options)));
  });
}

cl_int clSetContentSizeBufferPoCL(cl_mem handle, cl_mem sizeHandle) {
  return guarded(handle, [&] {
    Memory& buffer = unwrapBuffer(handle, "buffer");
    Memory& size = unwrapBuffer(sizeHandle, "content_size_buffer");
    require(&size.context() == &buffer.context(), CL_INVALID_CONTEXT,
            "the buffers belong to different contexts");
    require(size.size() >= sizeof(cl_ulong), CL_INVALID_VALUE,
            "content_size_buffer is smaller than a cl_ulong");
    // A buffer holds its size buffer, so they must not form a cycle.
    require(buffer.parent() == nullptr && size.parent() == nullptr && &size != &buffer && !size.contentSize(),
            CL_INVALID_MEM_OBJECT,
            "one is a sub-buffer, or content_size_buffer would have a content size itself");
    buffer.setContentSize(size);
  });
}
