sources += files(
  'executor.cpp',
  'program.cpp',
  'scheduler.cpp',
  'transfers.cpp',
)
