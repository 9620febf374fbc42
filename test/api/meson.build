test_sources = files(
  'buffers.cpp',
  'command_buffers.cpp',
  'events.cpp',
  'handles.cpp',
  'kernels.cpp',
  'platform.cpp',
  'process.cpp',
  'programs.cpp',
  'shared_memory.cpp',
)

# The programs that process.cpp starts.
hosts = [
  executable('host', 'host.cpp', dependencies: client, link_with: dropin),
  executable('loader', 'loader.cpp', dependencies: client_headers),
]

suites += {'api': executable('test-api', test_sources, dependencies: test_support, link_depends: hosts)}
