subdir('cpu')
core_sources += files('common_properties.cpp')

# The list of targets, and those that need a driver's header.
driver_sources = files('targets.cpp')
driver_args = []
subdir('cuda')
if has_cuda
  subdir('gpu')
endif
