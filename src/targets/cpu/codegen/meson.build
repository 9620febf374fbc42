core_sources += files('facts.cpp', 'instruction_set.cpp', 'loaded_code.cpp')
substitute_sources += files('absent.cpp', 'small_linker.cpp')
sources += files(
  'ahead_of_time.cpp',
  'arm_fixes.cpp',
  'atomic_extremes.cpp',
  'entry.cpp',
  'generate.cpp',
  'half_intrinsics.cpp',
  'group_ids.cpp',
  'kernel_body.cpp',
  'lone_stores.cpp',
  'machine.cpp',
  'memory_objects.cpp',
  'orc_linker.cpp',
  'specialise.cpp',
  'tallies.cpp',
  'workload.cpp',
)
