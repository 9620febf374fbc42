sources += files(
  'enqueue.cpp',
  'entry.cpp',
)
sources += files(
  'buffer.cpp',
  'buffer_commands.cpp',
  'command_buffer.cpp',
  'context.cpp',
  'device.cpp',
  'event.cpp',
  'extension_functions.cpp',
  'kernel.cpp',
  'kernel_info.cpp',
  'launch.cpp',
  'memory.cpp',
  'platform.cpp',
  'program.cpp',
  'queue.cpp',
  'shared_memory.cpp',
  'unsupported.cpp',
)
