test_sources = files('plans_test.cpp', 'random_kernel.cpp', 'random_kernels_test.cpp')

suites += {'vectoriser': executable('test-vectoriser', test_sources, dependencies: test_support)}
