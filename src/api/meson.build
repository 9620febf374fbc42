sources += files(
  'enqueue.cpp',
  'entry.cpp',
)
