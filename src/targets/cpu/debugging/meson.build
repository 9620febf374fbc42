cpu_device_sources += files('tools.cpp')
sources += files('instruments.cpp', 'report.cpp', 'variables.cpp')
