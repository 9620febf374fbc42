random_kernels = static_library(
  'random-kernels',
  files('random/comparison.cpp', 'random/grammar.cpp', 'random/kernel.cpp', 'random/reduce.cpp'),
  dependencies: client,
)
executable('hunt-kernels', 'random/hunt.cpp', dependencies: client, link_with: [random_kernels, dropin])

test_sources = files('findings_test.cpp', 'habits_test.cpp', 'accesses_test.cpp', 'plans_test.cpp', 'random_kernels_test.cpp')

suites += {
  'vectoriser': executable('test-vectoriser', test_sources, dependencies: test_support, link_with: random_kernels),
}
