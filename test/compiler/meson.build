test_sources = files()

suites += {'compiler': executable('test-compiler', test_sources, dependencies: test_support)}
