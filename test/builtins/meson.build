test_sources = files('elementwise.cpp', 'groups.cpp', 'memory.cpp', 'numbers.cpp')

suites += {'builtins': executable('test-builtins', test_sources, dependencies: test_support)}
