cpu_device_sources += files('contract.cpp', 'inspection.cpp', 'race_finder.cpp')
sources += files('accesses.cpp', 'barrier_counts.cpp', 'check_builder.cpp', 'divergence.cpp', 'provenance.cpp')
cold_sources += files('inspection.cpp')
