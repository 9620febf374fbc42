test_sources = files()

suites += {'vectoriser': executable('test-vectoriser', test_sources, dependencies: test_support)}
