// Entry points of extensions that no device has. The system's loader exports them, so binaries that
// were linked against it need them to exist. No context here shares objects with OpenGL or EGL.
#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#include "api/enqueue.hpp"

using namespace poclstatic;

namespace {

[[noreturn]] void failSharing(cl_int code) { fail(code, "there is no sharing with OpenGL or EGL"); }

template <class Handle>
Handle refuseCreation(cl_context context, cl_int* error, const char* function = __builtin_FUNCTION()) {
  return guarded(context, error, []() -> Handle { failSharing(CL_INVALID_CONTEXT); }, function);
}

cl_int refuseCommand(cl_command_queue queue, const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    hostQueue(queue);
    failSharing(CL_INVALID_CONTEXT);
  };
  return guarded(queue, body, function);
}

cl_int refuseQuery(cl_mem memory, const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    unwrap<Memory>(memory);
    failSharing(CL_INVALID_GL_OBJECT);
  };
  return guarded(memory, body, function);
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags, cl_GLuint, cl_int* error) {
  return refuseCreation<cl_mem>(context, error);
}
cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags, cl_GLuint, cl_int* error) {
  return refuseCreation<cl_mem>(context, error);
}
cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                             cl_int* error) {
  return refuseCreation<cl_mem>(context, error);
}
cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                               cl_int* error) {
  return refuseCreation<cl_mem>(context, error);
}
cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                               cl_int* error) {
  return refuseCreation<cl_mem>(context, error);
}
cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,
                               const cl_egl_image_properties_khr*, cl_int* error) {
  return refuseCreation<cl_mem>(context, error);
}
cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync, cl_int* error) {
  return refuseCreation<cl_event>(context, error);
}
cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR, CLeglDisplayKHR, cl_int* error) {
  return refuseCreation<cl_event>(context, error);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                                 cl_event*) {
  return refuseCommand(queue);
}
cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                                 cl_event*) {
  return refuseCommand(queue);
}
cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                                     cl_event*) {
  return refuseCommand(queue);
}
cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                                     cl_event*) {
  return refuseCommand(queue);
}

cl_int clGetGLObjectInfo(cl_mem memory, cl_gl_object_type*, cl_GLuint*) { return refuseQuery(memory); }
cl_int clGetGLTextureInfo(cl_mem memory, cl_gl_texture_info, size_t, void*, size_t*) {
  return refuseQuery(memory);
}
cl_int clGetGLContextInfoKHR(const cl_context_properties*, cl_gl_context_info, size_t, void*, size_t*) {
  return guarded(nullptr, [] { failSharing(CL_INVALID_OPERATION); });
}

cl_int clCreateSubDevicesEXT(cl_device_id device, const cl_device_partition_property_ext*, cl_uint,
                             cl_device_id*, cl_uint*) {
  return guarded(device, [&] {
    unwrap<Device>(device);
    fail(CL_INVALID_VALUE, "cl_ext_device_fission is not supported; use clCreateSubDevices");
  });
}
// NOLINTEND(readability-named-parameter)
