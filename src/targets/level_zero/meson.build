# Only the header is needed here; the loader is opened at run time.
level_zero = subproject('level-zero', required: get_option('level_zero').require(
  has_compiler,
  error_message: 'the Level Zero target needs the compiler',
))
has_level_zero = level_zero.found()
if not has_level_zero
  subdir_done()
endif

level_zero_args = level_zero.get_variable('header_args')
foreach library : run_command(llvm_libraries, 'spirv', check: true).stdout().split()
  bundled += system_root + library
endforeach
driver_args += '-DPOCLSTATIC_LEVEL_ZERO'
substitute_sources += files('absent.cpp')
level_zero_sources = files(
  'binary.cpp',
  'command_list.cpp',
  'driver.cpp',
  'hardware.cpp',
  'kernel.cpp',
  'level_zero_device.cpp',
  'loader.cpp',
  'stream.cpp',
)
sources += files(
  'codegen/atomics.cpp',
  'codegen/building.cpp',
  'codegen/driver_math.cpp',
  'codegen/entry.cpp',
  'codegen/generate.cpp',
  'codegen/intrinsics.cpp',
  'codegen/pointers.cpp',
  'codegen/sub_groups.cpp',
  'codegen/values.cpp',
)
