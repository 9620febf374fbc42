sources += files(
  'cpu_device.cpp',
  'cpu_program.cpp',
  'executor.cpp',
  'host_functions.cpp',
  'job.cpp',
  'kernel_family.cpp',
  'properties.cpp',
  'thread_pool.cpp',
  'thread_state.cpp',
  'topology.cpp',
  'transfers.cpp',
)
