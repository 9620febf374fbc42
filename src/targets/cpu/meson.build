sources += files('host_functions.cpp')
sources += files(
  'cpu_device.cpp',
  'cpu_program.cpp',
  'executor.cpp',
  'job.cpp',
  'properties.cpp',
  'thread_pool.cpp',
  'thread_state.cpp',
  'topology.cpp',
  'transfers.cpp',
)
