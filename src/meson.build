# Each directory below appends to these lists. What every build has must not use LLVM.
core_sources = []
# Those of them that no launch or transfer runs, which are compiled for size.
cold_sources = []
# What only a build with the compiler has, and what takes its place in one without.
sources = []
substitute_sources = []
dependencies = [opencl_headers, dependency('threads')]
# Paths of the static libraries that go inside the archive and the drop-in.
bundled = []

subdir('architecture')
subdir('runtime')
subdir('api')
if has_compiler
  subdir('toolchain')
  subdir('builtins')
endif
subdir('compiler')
subdir('targets')

src_include = include_directories('.')
object_args = [
  '-ffunction-sections',
  '-fdata-sections',
  '-DCL_API_ENTRY=__attribute__((visibility("default")))',
  '-DPOCLSTATIC_VERSION="@0@"'.format(meson.project_version()),
  deprecated_apis,
]
# GNU objcopy, which is all that a build without LLVM has, cannot make a unique symbol local.
core_args = cpp.get_supported_arguments('-fno-gnu-unique')
object_options = {
  'dependencies': dependencies,
  'include_directories': src_include,
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}
hot_sources = []
foreach source : core_sources
  hot_sources += source in cold_sources ? [] : source
endforeach
cold_args = get_option('optimization') == '0' ? [] : '-Os'
core = [
  static_library('core', hot_sources, cpp_args: [object_args, core_args], kwargs: object_options),
  static_library('cold', cold_sources, cpp_args: [object_args, core_args, cold_args], kwargs: object_options),
]
common = [
  core,
  static_library('drivers', driver_sources, cpp_args: [object_args, core_args, driver_args], kwargs: object_options),
]
small_objects = static_library(
  'small',
  substitute_sources,
  cpp_args: [object_args, core_args],
  link_whole: common,
  kwargs: object_options,
)
objects = small_objects
if has_level_zero
  common += static_library('level_zero', level_zero_sources, cpp_args: [object_args, level_zero_args], kwargs: object_options)
endif
if has_compiler
  objects = static_library('objects', sources, cpp_args: object_args, link_whole: common, kwargs: object_options)
endif
