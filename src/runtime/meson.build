sources += files(
  'callbacks.cpp',
  'context.cpp',
  'event.cpp',
  'host_memory.cpp',
  'memory.cpp',
  'object.cpp',
  'process.cpp',
  'queue.cpp',
  'settings.cpp',
  'shared_memory.cpp',
  'sync.cpp',
  'system_files.cpp',
)
