subdir('poclstatic/CL')
if standalone
  install_headers('poclstatic/poclstatic.h', subdir: 'poclstatic')
endif

opencl_headers = declare_dependency(include_directories: include_directories('poclstatic'), sources: khronos_headers)

deprecated_apis = []
foreach version : ['1_0', '1_1', '1_2', '2_0', '2_1', '2_2']
  deprecated_apis += '-DCL_USE_DEPRECATED_OPENCL_@0@_APIS'.format(version)
endforeach
