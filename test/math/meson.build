test_sources = files()

suites += {'math': executable('test-math', test_sources, dependencies: test_support)}
