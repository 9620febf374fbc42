sources += custom_target(
  output: 'base_header.h',
  command: [
    'sed', '-e', '1i R"header(', '-e', '$a )header"', clang_resource_dir / 'include' / 'opencl-c-base.h',
  ],
  capture: true,
)

sources += custom_target(
  output: 'identity.cpp',
  command: [find_program('identity.sh'), '@OUTPUT@', meson.current_source_dir() / '..'],
  build_always_stale: true,
)

sources += files(
  'binary.cpp',
  'build_cache.cpp',
  'builtin_overloads.cpp',
  'cache.cpp',
  'compiler.cpp',
  'digest.cpp',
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
  'native_code.cpp',
  'opaque_types.cpp',
  'options.cpp',
  'prelude.cpp',
  'printf_calls.cpp',
  'program_data.cpp',
  'source_file_system.cpp',
  'source_limits.cpp',
  'undefined_behaviour.cpp',
)
subdir('builtins')
subdir('spirv')
