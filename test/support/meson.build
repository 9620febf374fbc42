test_base = declare_dependency(
  compile_args: deprecated_apis,
  dependencies: [opencl_headers, subproject('catch2').get_variable('catch2_with_main_dep'), dependency('threads')],
  include_directories: include_directories('..'),
)

test_support = declare_dependency(
  dependencies: test_base,
  link_args: '-Wl,--allow-shlib-undefined',
  link_with: [static_library('support', 'opencl.cpp', dependencies: test_base), dropin],
)
