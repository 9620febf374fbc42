sources += files(
  'atomic_extremes.cpp',
  'facts.cpp',
  'generate.cpp',
  'half_intrinsics.cpp',
  'group_ids.cpp',
  'instruction_set.cpp',
  'kernel_body.cpp',
  'loaded_code.cpp',
  'machine.cpp',
  'memory_objects.cpp',
  'specialise.cpp',
  'tallies.cpp',
)
