// Shared virtual memory and Intel's unified shared memory, which differ only in how they are asked for.
#include <algorithm>
#include <bit>

#include "api/device.hpp"
#include "api/info.hpp"
#include "api/memory.hpp"

using namespace poclstatic;

namespace {

Ref<SharedAllocation> allocate(const Context& context, size_t size, cl_uint alignment) {
  require(alignment == 0 || (std::has_single_bit(alignment) && alignment <= HostMemory::maxAlignment),
          CL_INVALID_VALUE, "alignment is not a power of two up to 2 MiB");
  require(size != 0 && size <= context.maxAllocation(), CL_INVALID_BUFFER_SIZE,
          "size is zero or exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  return make<SharedAllocation>(size, alignment, context.deviceMemories());
}

void* share(Context& context, const Ref<SharedAllocation>& allocation) {
  context.sharedMemory().add(allocation);
  return allocation->data;
}

void* allocateUnified(cl_context handle, cl_unified_shared_memory_type_intel type, cl_device_id deviceHandle,
                      const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  auto& context = unwrap<Context>(handle);
  Device* device = deviceHandle != nullptr || type == CL_MEM_TYPE_DEVICE_INTEL
                       ? &deviceIn(context, deviceHandle)
                       : nullptr;
  cl_mem_alloc_flags_intel flags = 0;
  readProperties(properties, CL_INVALID_PROPERTY,
                 [&](cl_mem_properties_intel name, cl_mem_properties_intel value) {
                   require(name == CL_MEM_ALLOC_FLAGS_INTEL, CL_INVALID_PROPERTY,
                           "an allocation property is not supported");
                   flags = value;
                 });
  const cl_mem_alloc_flags_intel placement =
      flags & ~cl_mem_alloc_flags_intel{CL_MEM_ALLOC_WRITE_COMBINED_INTEL};
  require(placement == 0 || (type == CL_MEM_TYPE_SHARED_INTEL &&
                             (placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL ||
                              placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL)),
          CL_INVALID_PROPERTY, "CL_MEM_ALLOC_FLAGS_INTEL is not valid for this allocation");
  const Ref<SharedAllocation> allocation = allocate(context, size, alignment);
  allocation->unifiedType = type;
  allocation->unifiedFlags = flags;
  allocation->device = device;
  return share(context, allocation);
}

void freeShared(Context& context, const void* pointer) {
  require(pointer == nullptr || context.sharedMemory().remove(pointer), CL_INVALID_VALUE,
          "the pointer is not the start of an allocation of this context");
}

/// Any memory will do, but a range that starts in one of our allocations must also end there.
Place sharedRange(const Queue& queue, const void* pointer, size_t size) {
  require(pointer != nullptr, CL_INVALID_VALUE, "a pointer is null");
  const uintptr_t end = checkedAdd(addressOf(pointer), size);
  Ref<SharedAllocation> allocation = queue.context().sharedMemory().containing(pointer);
  require(!allocation || end <= allocation->range().end, CL_INVALID_VALUE,
          "size reaches past the end of the allocation");
  Place place = Place::onHost(pointer);
  place.owner = std::move(allocation);
  return place;
}

auto copyShared(void* target, const void* source, size_t size) {
  return [=](const Queue& queue) {
    Copy copy{sharedRange(queue, source, size), sharedRange(queue, target, size), {size, 1, 1}};
    require(!AddressRange::of(source, size).overlaps(AddressRange::of(target, size)), CL_MEM_COPY_OVERLAP,
            "the source and the destination overlap");
    return copy;
  };
}

auto fillShared(void* target, const void* pattern, size_t patternSize, size_t size) {
  return [=](const Queue& queue) {
    return linearFill(sharedRange(queue, target, size), size, pattern, patternSize, addressOf(target));
  };
}

void describe(const SharedAllocation* allocation, cl_mem_info_intel name, InfoReply reply) {
  const bool known = allocation != nullptr && allocation->unifiedType != 0;
  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
      return reply.as<cl_unified_shared_memory_type_intel>(known ? allocation->unifiedType
                                                                 : CL_MEM_TYPE_UNKNOWN_INTEL);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.as<void*>(known ? allocation->data : nullptr);
    case CL_MEM_ALLOC_SIZE_INTEL: return reply.as<size_t>(known ? allocation->size : 0);
    case CL_MEM_ALLOC_DEVICE_INTEL: return reply.handle(known ? allocation->device.get() : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL:
      return reply.as<cl_mem_alloc_flags_intel>(known ? allocation->unifiedFlags : 0);
    default: failUnknownQuery();
  }
}

}  // namespace

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guarded(handle, nullptr, [&] {
    auto& context = unwrap<Context>(handle);
    constexpr cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
    const cl_svm_mem_flags grain = flags & ~access;
    require(
        std::popcount(flags & access) <= 1 &&
            (grain == 0 || (grain & ~cl_svm_mem_flags{CL_MEM_SVM_ATOMICS}) == CL_MEM_SVM_FINE_GRAIN_BUFFER),
        CL_INVALID_VALUE, "flags is not valid");
    const auto allowsFineGrain = [](const Ref<Device>& device) {
      return (device->property<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
              CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
    };
    require(grain == 0 || std::ranges::all_of(context.devices(), allowsFineGrain), CL_INVALID_VALUE,
            "a device of the context lacks fine-grained SVM");
    return share(context, allocate(context, size, alignment));
  });
}

void clSVMFree(cl_context context, void* pointer) {
  guarded(context, [&] { freeShared(unwrap<Context>(context), pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue handle, cl_uint count, void* pointers[],
                        void(CL_CALLBACK* notify)(cl_command_queue, cl_uint, void*[], void*), void* userData,
                        cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(handle, CL_COMMAND_SVM_FREE, {waitCount, waits, event}, CL_FALSE, [&](Queue& queue) {
    require((count == 0) == (pointers == nullptr), CL_INVALID_VALUE,
            "svm_pointers does not agree with num_svm_pointers");
    // The command holds its queue, and that the context.
    return HostCall{[&queue, notify, userData, list = std::vector(pointers, pointers + count)]() mutable {
      if (notify == nullptr) {
        for (const void* pointer : list) queue.context().sharedMemory().remove(pointer);
        return;
      }
      queue.context().expose();  // The callback will want to call clSVMFree.
      notify(handleOf(&queue), static_cast<cl_uint>(list.size()), list.data(), userData);
    }};
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target, const void* source,
                          size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_SVM_MEMCPY, {waitCount, waits, event}, blocking,
                 copyShared(target, source, size));
}

cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr recording, cl_command_queue queue,
                             const cl_command_properties_khr* properties, void* target, const void* source,
                             size_t size, cl_uint waitCount, const cl_sync_point_khr* waits,
                             cl_sync_point_khr* point, cl_mutable_command_khr* command) {
  return record({recording, queue, properties, waitCount, waits, point, command},
                copyShared(target, source, size));
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* target, const void* pattern, size_t patternSize,
                           size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_SVM_MEMFILL, {waitCount, waits, event}, CL_FALSE,
                 fillShared(target, pattern, patternSize, size));
}

cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr recording, cl_command_queue queue,
                              const cl_command_properties_khr* properties, void* target, const void* pattern,
                              size_t patternSize, size_t size, cl_uint waitCount,
                              const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                              cl_mutable_command_khr* command) {
  return record({recording, queue, properties, waitCount, waits, point, command},
                fillShared(target, pattern, patternSize, size));
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void* pointer,
                       size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(handle, CL_COMMAND_SVM_MAP, {waitCount, waits, event}, blocking, [&](Queue&) {
    require(pointer != nullptr && size != 0, CL_INVALID_VALUE, "svm_ptr is null or size is zero");
    requireMapFlags(flags);
    return Marker{};
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue handle, void* pointer, cl_uint waitCount, const cl_event* waits,
                         cl_event* event) {
  return enqueue(handle, CL_COMMAND_SVM_UNMAP, {waitCount, waits, event}, CL_FALSE, [&](Queue&) {
    require(pointer != nullptr, CL_INVALID_VALUE, "svm_ptr is null");
    return Marker{};
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue handle, cl_uint count, const void** pointers,
                              const size_t* sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event* waits, cl_event* event) {
  return enqueue(handle, CL_COMMAND_SVM_MIGRATE_MEM, {waitCount, waits, event}, CL_FALSE, [&](Queue& queue) {
    require(count != 0 && pointers != nullptr, CL_INVALID_VALUE, "svm_pointers is empty");
    requireMigrationFlags(flags);
    for (cl_uint index = 0; index < count; ++index)
      sharedRange(queue, pointers[index], sizes != nullptr ? sizes[index] : 0);
    return Marker{};
  });
}

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size,
                          cl_uint alignment, cl_int* error) {
  return guarded(context, error, [&] {
    return allocateUnified(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                            cl_int* error) {
  return guarded(context, error, [&] {
    return allocateUnified(context, CL_MEM_TYPE_DEVICE_INTEL, device, properties, size, alignment);
  });
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                            cl_int* error) {
  return guarded(context, error, [&] {
    return allocateUnified(context, CL_MEM_TYPE_SHARED_INTEL, device, properties, size, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context context, void* pointer) {
  return guarded(context, [&] { freeShared(unwrap<Context>(context), pointer); });
}

cl_int clMemBlockingFreeINTEL(cl_context handle, void* pointer) {
  return guarded(handle, [&] {
    auto& context = unwrap<Context>(handle);
    // Any command may reach the memory through a pointer that is stored elsewhere.
    if (context.sharedMemory().containing(pointer)) {
      for (const Ref<Queue>& queue : context.queues()) queue->finish();
    }
    freeShared(context, pointer);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name,
                              size_t capacity, void* value, size_t* size) {
  return guarded(context, [&] {
    describe(unwrap<Context>(context).sharedMemory().containing(pointer).get(), name,
             {capacity, value, size});
  });
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* target, const void* source,
                            size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_MEMCPY_INTEL, {waitCount, waits, event}, blocking,
                 copyShared(target, source, size));
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* target, const void* pattern, size_t patternSize,
                             size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_MEMFILL_INTEL, {waitCount, waits, event}, CL_FALSE,
                 fillShared(target, pattern, patternSize, size));
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* target, cl_int value, size_t size,
                            cl_uint waitCount, const cl_event* waits, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return enqueue(queue, CL_COMMAND_MEMFILL_INTEL, {waitCount, waits, event}, CL_FALSE,
                 fillShared(target, &byte, 1, size));
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue handle, const void* /*pointer*/, size_t /*size*/,
                                cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits,
                                cl_event* event) {
  return enqueue(handle, CL_COMMAND_MIGRATEMEM_INTEL, {waitCount, waits, event}, CL_FALSE, [&](Queue&) {
    requireMigrationFlags(flags);
    return Marker{};
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue handle, const void* /*pointer*/, size_t /*size*/,
                               cl_mem_advice_intel advice, cl_uint waitCount, const cl_event* waits,
                               cl_event* event) {
  return enqueue(handle, CL_COMMAND_MEMADVISE_INTEL, {waitCount, waits, event}, CL_FALSE, [&](Queue&) {
    require(advice == 0, CL_INVALID_VALUE, "the device knows no such advice");
    return Marker{};
  });
}
