# The same objects as the archive, under the name and symbol versions of the system's loader.
versions = meson.current_source_dir() / 'versions.map'
deferred = meson.current_source_dir() / 'deferred.ld'

# For anything that links the objects directly.
object_link_args = ['-Wl,--wrap=__cxa_atexit', '-Wl,--gc-sections']
bundled_link_args = has_compiler ? ['-Wl,-T,' + deferred, object_link_args, bundled] : object_link_args

dropin_args = [
  '-Wl,--version-script=' + versions,
  '-Wl,-Bsymbolic',
  '-Wl,-z,nodelete',
  cpp.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'),
  object_link_args,
]
dropin_options = {
  'soversion': '1',
  'dependencies': dependencies,
  'build_by_default': standalone,
}
dropin = shared_library(
  'OpenCL',
  link_whole: objects,
  link_args: [dropin_args, bundled_link_args, left_out_args],
  link_depends: [versions, deferred, left_out],
  install: standalone,
  install_dir: get_option('libdir') / 'poclstatic',
  kwargs: dropin_options,
)
small_dropin = dropin
if has_compiler
  subdir('small')
endif
alias_target('dropin', dropin, small_dropin)
