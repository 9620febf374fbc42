test_sources = files(
  'binaries.cpp',
  'cache.cpp',
  'enqueue.cpp',
  'language.cpp',
  'limits.cpp',
  'linking.cpp',
  'offline.cpp',
  'options.cpp',
  'printf.cpp',
)

suites += {
  'compiler': executable(
    'test-compiler',
    test_sources,
    cpp_args: [
      '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'samples'),
      '-DOFFLINE_COMPILER="@0@"'.format(offline_compiler.full_path()),
    ],
    link_depends: offline_compiler,
    dependencies: test_support,
  ),
}

if cpp.get_id() == 'clang'
  fuzz_flags = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all', '-gline-tables-only']
  executable(
    'fuzz-parsers',
    'fuzz.cpp',
    '../../src/compiler/binary.cpp',
    '../../src/compiler/build_cache.cpp',
    '../../src/compiler/cache.cpp',
    '../../src/compiler/checksum.cpp',
    '../../src/compiler/digest.cpp',
    '../../src/compiler/options.cpp',
    '../../src/runtime/printf.cpp',
    '../../src/runtime/settings.cpp',
    '../../src/runtime/system_files.cpp',
    cpp_args: fuzz_flags,
    link_args: [fuzz_flags, bundled],
    dependencies: dependencies,
    include_directories: src_include,
    build_by_default: false,
  )
endif
