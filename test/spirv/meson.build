test_sources = files('assembly.cpp', 'bad_input.cpp', 'expressions.cpp', 'extended.cpp', 'features.cpp', 'programs.cpp')

suites += {'spirv': executable('test-spirv', test_sources, dependencies: test_support, link_args: spirv_tools)}

if cpp.get_id() == 'clang'
  fuzz_flags = ['-fsanitize=fuzzer,address', '-gline-tables-only']
  executable(
    'fuzz-spirv',
    'fuzz.cpp',
    spirv_sources,
    cpp_args: fuzz_flags,
    link_args: [fuzz_flags, bundled],
    dependencies: dependencies,
    include_directories: [src_include, '..'],
    build_by_default: false,
  )
endif
