test_sources = files('commands.cpp', 'creation.cpp', 'formats.cpp', 'kernels.cpp')

suites += {'images': executable('test-images', test_sources, dependencies: test_support)}
