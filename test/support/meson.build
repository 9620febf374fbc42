client_headers = declare_dependency(
  compile_args: deprecated_apis,
  dependencies: [opencl_headers, dependency('threads')],
  include_directories: include_directories('..'),
)
client = declare_dependency(
  dependencies: client_headers,
  link_with: static_library('client', 'client.cpp', dependencies: client_headers),
)
