#include "api/device.hpp"
#include "api/info.hpp"
#include "runtime/platform.hpp"

using namespace poclstatic;

namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

void checkProperty(cl_context_properties name, cl_context_properties value) {
  if (name == CL_CONTEXT_PLATFORM) {
    unwrap<Platform>(std::bit_cast<cl_platform_id>(value), "CL_CONTEXT_PLATFORM");
  } else {
    require(name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "a context property is not supported");
    require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
            "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
  }
}

template <class FindDevices>
cl_context createContext(const cl_context_properties* list, Notify notify, void* userData,
                         const FindDevices& findDevices) {
  auto properties = readProperties(list, CL_INVALID_PROPERTY, checkProperty);
  require(notify != nullptr || userData == nullptr, CL_INVALID_VALUE,
          "user_data is given without pfn_notify");
  Context::Listener listener;
  if (notify != nullptr) listener = [=](const char* message) { notify(message, nullptr, 0, userData); };
  return publish(make<Context>(findDevices(), std::move(properties), std::move(listener)));
}

void describe(const Context& context, cl_context_info name, InfoReply reply) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply.as<cl_uint>(context.referenceCount());
    case CL_CONTEXT_NUM_DEVICES: return reply.as<cl_uint>(static_cast<cl_uint>(context.devices().size()));
    case CL_CONTEXT_DEVICES: return reply.handles(context.devices());
    case CL_CONTEXT_PROPERTIES: return reply.list<cl_context_properties>(context.properties());
    default: failUnknownQuery();
  }
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount,
                           const cl_device_id* devices, Notify notify, void* userData, cl_int* error) {
  return guarded(nullptr, error, [&] {
    return createContext(properties, notify, userData, [&] {
      require(devices != nullptr && deviceCount != 0, CL_INVALID_VALUE, "the list of devices is empty");
      return distinctDevices({devices, deviceCount});
    });
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   Notify notify, void* userData, cl_int* error) {
  return guarded(nullptr, error, [&] {
    return createContext(properties, notify, userData, [&] { return devicesOfType(type); });
  });
}

cl_int clRetainContext(cl_context context) { return retain<Context>(context); }
cl_int clReleaseContext(cl_context context) { return release<Context>(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void* value,
                        size_t* size) {
  return guarded(context, [&] { describe(unwrap<Context>(context), name, {capacity, value, size}); });
}

cl_int clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK* notify)(cl_context, void*),
                                      void* userData) {
  return guarded(handle, [&] {
    auto& context = unwrap<Context>(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    context.destructorCallbacks().add([=] { notify(handle, userData); });
  });
}
