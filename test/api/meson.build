test_sources = files(
  'buffers.cpp',
  'command_buffers.cpp',
  'events.cpp',
  'handles.cpp',
  'kernels.cpp',
  'platform.cpp',
  'programs.cpp',
  'shared_memory.cpp',
)
# Random commands race for their buffers, which ThreadSanitizer would rightly report.
random_calls = files('random_calls.cpp', 'random_calls_test.cpp')

# The programs that process.cpp starts.
host = static_library(
  'host',
  files('host/device.cpp', 'host/host.cpp', 'host/life.cpp', 'host/memory.cpp', 'host/state.cpp'),
  dependencies: client,
)
hosts = [
  executable('host-dropin', link_whole: host, dependencies: client, link_with: dropin),
  executable('host-archive', link_whole: host, dependencies: [client, poclstatic_dep]),
  shared_module('plug-in', link_whole: archive, link_args: system_libraries, link_language: 'cpp'),
  custom_target(
    output: 'localedef.log',
    command: [find_program('localedef'), '-i', 'tr_TR', '-f', 'ISO-8859-9', '@OUTDIR@/turkic'],
    capture: true,
  ),
  executable('loader', 'loader.cpp', dependencies: client_headers),
]

suites += {
  'api': executable(
    'test-api',
    test_sources,
    random_calls,
    'process.cpp',
    dependencies: test_support,
    link_depends: hosts,
  ),
}

# These have their own, instrumented copy of the runtime, and take the compiler from the usual objects.
instrumented = api_sources + runtime_sources + cpu_device_sources
# ThreadSanitizer also has to see where the compiler passes data between threads.
handovers = files('../../src/compiler/isolation.cpp', '../../src/targets/cpu/codegen/machine.cpp')
checkers = {
  'test-api-address': ['address,undefined', test_sources + random_calls, catch2],
  'test-api-thread': ['thread', test_sources + handovers, catch2],
}
if cpp.get_id() == 'clang'
  checkers += {'fuzz-api': ['fuzzer,address,undefined', files('fuzz.cpp', 'random_calls.cpp'), []]}
endif
foreach name, checker : checkers
  # LLVM has no type information to check against, and generated code no function signatures.
  flags = ['-fsanitize=' + checker[0], '-fno-sanitize-recover=all', '-fno-sanitize=vptr', '-g1']
  # Optimising would take longer than the tests do.
  flags += name.startswith('test-') ? '-O0' : '-O1'
  flags += cpp.get_supported_arguments('-fno-sanitize=function')
  executable(
    name,
    checker[1],
    instrumented,
    cpp_args: [object_args, flags],
    link_args: [flags, bundled_link_args],
    link_with: objects,
    dependencies: [dependencies, client, checker[2]],
    include_directories: src_include,
    override_options: ['werror=false'],
    build_by_default: false,
  )
endforeach
