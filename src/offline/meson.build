offline_compiler = executable(
  'poclstatic-cc',
  files('command_line.cpp', 'main.cpp', 'output.cpp'),
  dependencies: dependencies,
  include_directories: src_include,
  link_args: bundled_link_args,
  link_with: objects,
  build_by_default: standalone,
  install: standalone,
)
meson.override_find_program('poclstatic-cc', offline_compiler)
