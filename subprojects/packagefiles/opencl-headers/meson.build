project('opencl-headers', version: '2024.10.24', license: 'Apache-2.0')

headers = files(
  'CL/cl.h', 'CL/cl_egl.h', 'CL/cl_ext.h', 'CL/cl_ext_intel.h', 'CL/cl_function_types.h', 'CL/cl_gl.h',
  'CL/cl_gl_ext.h', 'CL/cl_half.h', 'CL/cl_icd.h', 'CL/cl_layer.h', 'CL/cl_platform.h', 'CL/cl_version.h',
  'CL/opencl.h',
)
