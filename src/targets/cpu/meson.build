sources += files('host_functions.cpp')
