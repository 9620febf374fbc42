#pragma once

#include <CL/cl.h>

#include <map>

#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/sync.hpp"

namespace poclstatic {

/// A block from clSVMAlloc or from one of the unified shared memory allocators.
struct SharedAllocation : Counted {
  /// Stays in the host's memory, where these devices reach it too.
  SharedAllocation(size_t bytes, size_t alignment, std::span<DeviceMemory* const> devices);
  AddressRange range() const { return AddressRange::of(data, size); }

  HostMemory storage;
  std::shared_ptr<std::byte> provided;  // instead of that
  std::byte* data = nullptr;
  size_t size;
  std::vector<std::shared_ptr<void>> reachedBy;  // from DeviceMemory::reach
  cl_uint unifiedType = 0;                       // CL_MEM_TYPE_*_INTEL, or zero for SVM
  cl_bitfield unifiedFlags = 0;
  Ref<Device> device;
};

/// A context's shared allocations, by address. Commands hold those that they name, so freeing one
/// too early does no harm.
class SharedMemory {
 public:
  void add(Ref<SharedAllocation> allocation);
  /// The one that holds this byte, or null.
  Ref<SharedAllocation> containing(const void* address) const;
  /// False if no allocation starts there.
  bool remove(const void* start);

 private:
  mutable Lock lock_;
  std::map<uintptr_t, Ref<SharedAllocation>> byStart_;
};

}  // namespace poclstatic
