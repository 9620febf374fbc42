test_sources = files()

suites += {'spirv': executable('test-spirv', test_sources, dependencies: test_support)}
