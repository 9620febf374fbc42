core_sources += files(
  'executor.cpp',
  'gpu_device.cpp',
  'grid.cpp',
  'program.cpp',
  'scheduler.cpp',
  'transfers.cpp',
)
sources += files(
  'codegen/building.cpp',
  'codegen/library.cpp',
  'codegen/pipeline.cpp',
)
