test_sources = files()

suites += {'images': executable('test-images', test_sources, dependencies: test_support)}
