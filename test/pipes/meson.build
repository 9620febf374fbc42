test_sources = files('pipes.cpp')

suites += {'pipes': executable('test-pipes', test_sources, dependencies: test_support)}
