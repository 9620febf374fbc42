back_ends = []
foreach library : run_command(llvm_libraries, 'x86', 'aarch64', check: true).stdout().split()
  back_ends += system_root + library
endforeach

offline_compiler = executable(
  'poclstatic-cc',
  files('command_line.cpp', 'main.cpp', 'output.cpp', 'targets.cpp'),
  cpp_args: driver_args,
  dependencies: dependencies,
  include_directories: src_include,
  link_args: [back_ends, bundled_link_args],
  link_with: objects,
  build_by_default: standalone,
  install: standalone,
)
meson.override_find_program('poclstatic-cc', offline_compiler)
