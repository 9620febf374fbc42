test_sources = files()

suites += {'pipes': executable('test-pipes', test_sources, dependencies: test_support)}
