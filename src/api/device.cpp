#include "api/device.hpp"

#include <algorithm>

#include "api/info.hpp"
#include "runtime/platform.hpp"

namespace poclstatic {

std::vector<Ref<Device>> devicesOfType(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~known) == 0), CL_INVALID_DEVICE_TYPE,
          "device_type is not valid");
  const Platform& platform = Platform::instance();
  if ((type & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU}) == 0) return {platform.host()};
  std::vector<Ref<Device>> matching;
  for (const Ref<Device>& device : platform.devices()) {
    const cl_device_type asDefault = device.get() == &platform.host() ? CL_DEVICE_TYPE_DEFAULT : 0;
    if (((device->property<cl_device_type>(CL_DEVICE_TYPE) | asDefault) & type) != 0)
      matching.push_back(device);
  }
  require(!matching.empty(), CL_DEVICE_NOT_FOUND, "no device is of this device_type");
  return matching;
}

std::vector<Ref<Device>> distinctDevices(std::span<const cl_device_id> handles) {
  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : handles) {
    const Ref<Device> device = unwrap<Device>(handle, "an entry of the device list");
    if (std::ranges::find(devices, device) == devices.end()) devices.push_back(device);
  }
  return devices;
}

Device& deviceIn(const Context& context, cl_device_id handle) {
  auto& device = unwrap<Device>(handle);
  require(context.has(device), CL_INVALID_DEVICE, "the device is not in the context");
  return device;
}

}  // namespace poclstatic

using namespace poclstatic;

namespace {

void describe(const Device& device, cl_device_info name, InfoReply reply) {
  switch (name) {
    case CL_DEVICE_PLATFORM: return reply.handle(&Platform::instance());
    case CL_DEVICE_PARENT_DEVICE: return reply.handle(device.parent());
    case CL_DEVICE_REFERENCE_COUNT: return reply.as<cl_uint>(device.referenceCount());
    default: break;
  }
  const std::string* answer = device.properties().find(name);
  if (answer == nullptr) failUnknownQuery();
  reply.bytes(answer->data(), answer->size());
}

bool isRootDevice(cl_device_id handle) {
  const Ref<Object> device = Loans::hold(handle);
  return device && Object::find(handle, Device::kind) != nullptr &&
         static_cast<const Device&>(*device).parent() == nullptr;
}

struct Partition {
  std::vector<unsigned> sizes;
  std::vector<cl_device_partition_property> how;
};

Partition byCounts(const cl_device_partition_property* counts, cl_uint units) {
  Partition partition{{}, {CL_DEVICE_PARTITION_BY_COUNTS}};
  for (; *counts != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++counts) {
    require(*counts > 0 && *counts <= units, CL_INVALID_DEVICE_PARTITION_COUNT,
            "the counts are negative, or exceed the device's compute units");
    units -= static_cast<cl_uint>(*counts);
    partition.sizes.push_back(static_cast<unsigned>(*counts));
    partition.how.push_back(*counts);
  }
  require(!partition.sizes.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  partition.how.push_back(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
  return partition;
}

Partition byAffinity(const Device& device, cl_device_affinity_domain wanted) {
  const auto supported = device.property<cl_device_affinity_domain>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
  require(std::has_single_bit(wanted) && (wanted & supported) != 0, CL_INVALID_VALUE,
          "the device does not support this affinity domain");
  for (cl_device_affinity_domain domain = CL_DEVICE_AFFINITY_DOMAIN_NUMA;
       domain <= CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE; domain <<= 1) {
    if (wanted != domain &&
        (wanted != CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE || (domain & supported) == 0))
      continue;
    std::vector<unsigned> sizes = device.affinityGroups(domain);
    // A machine with one node still has that node to offer, but a part that cannot shrink must say so.
    if (sizes.size() > 1 || (wanted == domain && device.parent() == nullptr)) {
      return {std::move(sizes),
              {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, static_cast<cl_device_partition_property>(domain)}};
    }
  }
  fail(CL_DEVICE_PARTITION_FAILED, "no affinity domain divides the device");
}

Partition readPartition(const Device& device, const cl_device_partition_property* properties) {
  require(properties != nullptr, CL_INVALID_VALUE, "properties is null");
  require(device.property<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) != 0, CL_INVALID_VALUE,
          "the device cannot be partitioned");
  const auto units = device.property<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY: {
      const cl_device_partition_property each = properties[1];
      require(each > 0, CL_INVALID_VALUE, "a sub-device needs a compute unit");
      require(each <= units, CL_INVALID_DEVICE_PARTITION_COUNT,
              "a part would exceed the device's compute units");
      // The conformance suite expects this refusal.
      require(each < units, CL_DEVICE_PARTITION_FAILED, "the one part would be the whole device");
      return {std::vector(units / static_cast<size_t>(each), static_cast<unsigned>(each)),
              {CL_DEVICE_PARTITION_EQUALLY, each}};
    }
    case CL_DEVICE_PARTITION_BY_COUNTS: return byCounts(properties + 1, units);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
      return byAffinity(device, static_cast<cl_device_affinity_domain>(properties[1]));
    default: fail(CL_INVALID_VALUE, "properties names no known way to partition");
  }
}

}  // namespace

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  return guarded(platform, [&] {
    if (platform != nullptr) unwrap<Platform>(platform);
    require(devices != nullptr ? capacity != 0 : count != nullptr, CL_INVALID_VALUE,
            "there is no room for the devices or their number");
    if (count != nullptr) *count = 0;
    // The first of all devices is known without opening any driver.
    const bool wantsFirst = type == CL_DEVICE_TYPE_ALL && capacity == 1 && count == nullptr;
    const std::vector<Ref<Device>> matching = devicesOfType(wantsFirst ? CL_DEVICE_TYPE_DEFAULT : type);
    for (size_t index = 0; devices != nullptr && index < std::min<size_t>(capacity, matching.size());
         ++index) {
      devices[index] = handleOf(matching[index].get());
    }
    if (count != nullptr) *count = static_cast<cl_uint>(matching.size());
  });
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  return guarded(device, [&] { describe(unwrap<Device>(device), name, {capacity, value, size}); });
}

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property* properties,
                          cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  return guarded(handle, [&] {
    auto& device = unwrap<Device>(handle);
    Partition partition = readPartition(device, properties);
    // Callers commonly end a list of counts with one zero, which serves for both.
    require(properties[0] == CL_DEVICE_PARTITION_BY_COUNTS || properties[2] == 0, CL_INVALID_VALUE,
            "properties names more than one way to partition");
    partition.how.push_back(0);
    if (devices != nullptr) {
      require(capacity >= partition.sizes.size(), CL_INVALID_VALUE,
              "num_devices is less than the number of parts");
      std::ranges::transform(device.partition(partition.sizes, partition.how), devices, publish<Device>);
    }
    if (count != nullptr) *count = static_cast<cl_uint>(partition.sizes.size());
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return isRootDevice(device) ? CL_SUCCESS : retain<Device>(device);
}
cl_int clReleaseDevice(cl_device_id device) {
  return isRootDevice(device) ? CL_SUCCESS : release<Device>(device);
}
cl_int clRetainDeviceEXT(cl_device_id device) { return clRetainDevice(device); }
cl_int clReleaseDeviceEXT(cl_device_id device) { return clReleaseDevice(device); }

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return guarded(device, [&] {
    unwrap<Device>(device);
    require(hostTime != nullptr, CL_INVALID_VALUE, "host_timestamp is null");
    *hostTime = nowNanoseconds();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return guarded(device, [&] {
    unwrap<Device>(device);
    require(deviceTime != nullptr && hostTime != nullptr, CL_INVALID_VALUE, "a timestamp is null");
    *deviceTime = *hostTime = nowNanoseconds();
  });
}
