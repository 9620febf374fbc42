# Replaces Catch2's own build, which compiles a hundred files and installs itself with the parent.
project('catch2', 'cpp', version: '3.7.1', license: 'BSL-1.0', default_options: ['cpp_std=c++20'])

subdir('src/catch2')

catch2_with_main_dep = declare_dependency(
  include_directories: include_directories('src', is_system: true),
  link_with: static_library(
    'catch2',
    'extras/catch_amalgamated.cpp',
    override_options: ['optimization=0', 'warning_level=0', 'werror=false'],
  ),
)
