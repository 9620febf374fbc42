core_sources += files('binary.cpp', 'checksum.cpp', 'native_code.cpp')
core_sources += custom_target(
  output: 'identity.cpp',
  command: [find_program('identity.sh'), '@OUTPUT@', meson.current_source_dir() / '..'],
  build_always_stale: true,
)
cold_sources += files('binary.cpp', 'native_code.cpp')
substitute_sources += files('absent.cpp')
assert(cpp.has_header('spirv/unified1/spirv.hpp'), 'SPIRV-Headers was not found. Install spirv-headers.')
if not has_compiler
  subdir_done()
endif

sources += custom_target(
  output: 'base_header.h',
  command: [
    'sed', '-e', '1i R"header(', '-e', '$a )header"', clang_resource_dir / 'include' / 'opencl-c-base.h',
  ],
  capture: true,
)

sources += files(
  'array_uses.cpp',
  'build_cache.cpp',
  'builtin_overloads.cpp',
  'cache.cpp',
  'compiler.cpp',
  'declaration_limits.cpp',
  'digest.cpp',
  'element_access.cpp',
  'executable.cpp',
  'front_end.cpp',
  'included_files.cpp',
  'inliner.cpp',
  'ir.cpp',
  'isolation.cpp',
  'kernel_info.cpp',
  'kernel_module.cpp',
  'link_errors.cpp',
  'llvm_startup.cpp',
  'opaque_types.cpp',
  'options.cpp',
  'prelude.cpp',
  'printf_calls.cpp',
  'program_data.cpp',
  'range_gauge.cpp',
  'retry_loops.cpp',
  'source_file_system.cpp',
  'source_limits.cpp',
  'undefined_behaviour.cpp',
)
subdir('builtins')
subdir('spirv')
