test_sources = files(
  'accuracy.cpp',
  'exact.cpp',
  'geometric.cpp',
  'quick.cpp',
  'transcendental.cpp',
  'widths.cpp',
)

suites += {
  'math': executable('test-math', test_sources, dependencies: [test_support, dependency('mpfr', version: '>=4.2')]),
}
