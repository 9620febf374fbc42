test_sources = files()

suites += {'api': executable('test-api', test_sources, dependencies: test_support)}
