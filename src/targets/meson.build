subdir('cpu')
core_sources += files('common_properties.cpp')
cold_sources += files('common_properties.cpp')

# The list of targets, and those that need a driver's header.
driver_sources = files('targets.cpp')
driver_args = []
subdir('cuda')
subdir('level_zero')
if has_cuda or has_level_zero
  subdir('gpu')
endif
