# The library needs only the headers. The loader and its validation layer are for the tests, each as one file,
# which compiles many times faster.
project('level-zero', 'cpp', version: '1.20.6', license: 'MIT')

header_args = ['-isystem', meson.current_source_dir() / 'include']

options = {
  'build_by_default': false,
  'cpp_args': [
    '-w', '-fpermissive', '-DL0_LOADER_VERSION="1"', '-DL0_VALIDATION_LAYER_SUPPORTED_VERSION="1"',
    '-DLOADER_VERSION_MAJOR=1', '-DLOADER_VERSION_MINOR=20', '-DLOADER_VERSION_PATCH=6', '-DLOADER_VERSION_SHA=""',
  ],
  'dependencies': dependency('threads'),
  'include_directories': include_directories(
    'include', 'source/inc', 'source/utils', 'source/layers/validation', 'source/layers/validation/common',
    'source/layers/validation/checkers/parameter_validation', 'source/layers/validation/handle_lifetime_tracking',
    'third_party/spdlog_headers',
  ),
  'override_options': ['cpp_std=c++14', 'optimization=0', 'warning_level=0', 'werror=false'],
  'soversion': '1',
}
loader = shared_library('ze_loader', 'whole_loader.cpp', kwargs: options)
validation_layer = shared_library(
  'ze_validation_layer',
  'whole_layer.cpp',
  gnu_symbol_visibility: 'inlineshidden',
  kwargs: options,
)
