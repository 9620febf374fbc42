pack_builtins = executable(
  'pack-builtins',
  files('pack.cpp', 'signature.cpp'),
  # In a cross build the project's options are not those of this program.
  cpp_args: ['-std=c++20', '-isystem' + llvm_includedir, '-DNDEBUG'],
  include_directories: include_directories('../..'),
  link_args: run_command(llvm_config, '--link-shared', '--libfiles', check: true).stdout().split(),
  build_rpath: llvm_libdir,
  override_options: ['b_sanitize=none'],
  native: true,
)

sources += custom_target(
  input: [builtin_declarations, builtin_bitcode],
  output: 'embedded.cpp',
  command: [pack_builtins, '@OUTPUT@', '@INPUT@'],
)

sources += files(
  'atomics.cpp',
  'conversions.cpp',
  'elementwise.cpp',
  'expansion.cpp',
  'library.cpp',
  'link.cpp',
  'relationals.cpp',
  'signature.cpp',
  'transfers.cpp',
)
