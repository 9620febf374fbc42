test_sources = files()

suites += {'builtins': executable('test-builtins', test_sources, dependencies: test_support)}
