cpu_device_sources = files(
  'cpu_device.cpp',
  'cpu_program.cpp',
  'executor.cpp',
  'host_functions.cpp',
  'job.cpp',
  'kernel_code.cpp',
  'kernel_family.cpp',
  'launch.cpp',
  'properties.cpp',
  'stored_code.cpp',
  'thread_pool.cpp',
  'thread_state.cpp',
  'topology.cpp',
  'transfers.cpp',
  'variant_set.cpp',
)
subdir('checks')
subdir('debugging')
core_sources += cpu_device_sources
cold_sources += files('properties.cpp', 'topology.cpp')

subdir('codegen')
subdir('vectoriser')
