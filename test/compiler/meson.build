test_sources = files(
  'binaries.cpp',
  'cache.cpp',
  'enqueue.cpp',
  'language.cpp',
  'limits.cpp',
  'linking.cpp',
  'options.cpp',
  'printf.cpp',
)

suites += {
  'compiler': executable(
    'test-compiler',
    test_sources,
    cpp_args: '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'samples'),
    dependencies: test_support,
  ),
}
