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
