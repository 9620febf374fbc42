# The packaged Khronos headers end at OpenCL 3.0. Those that we wrap are renamed khronos_*.h.
wrapped = ['cl.h', 'cl_ext.h', 'cl_version.h']
if standalone
  install_headers(wrapped, subdir: 'poclstatic/CL')
endif

khronos_headers = []
foreach header : subproject('opencl-headers').get_variable('headers')
  name = fs.name(header)
  khronos_headers += fs.copyfile(
    header,
    name in wrapped ? 'khronos_' + name : name,
    install: standalone,
    install_dir: get_option('includedir') / 'poclstatic/CL',
  )
endforeach
