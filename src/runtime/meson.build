sources += files(
  'callbacks.cpp',
  'context.cpp',
  'event.cpp',
  'host_memory.cpp',
  'image.cpp',
  'image_format.cpp',
  'memory.cpp',
  'object.cpp',
  'printf.cpp',
  'process.cpp',
  'queue.cpp',
  'settings.cpp',
  'shared_memory.cpp',
  'sync.cpp',
  'system_files.cpp',
)
sources += files(
  'arguments.cpp',
  'command_buffer.cpp',
  'kernel.cpp',
  'platform.cpp',
  'program.cpp',
)
