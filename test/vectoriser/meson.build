test_sources = files('random_kernel.cpp', 'random_kernels_test.cpp')

suites += {'vectoriser': executable('test-vectoriser', test_sources, dependencies: test_support)}
