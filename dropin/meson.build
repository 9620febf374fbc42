# The same objects as the archive, under the name and symbol versions of the system's loader.
versions = meson.current_source_dir() / 'versions.map'
deferred = meson.current_source_dir() / 'deferred.ld'

# For anything that links the objects directly.
bundled_link_args = ['-Wl,-T,' + deferred, '-Wl,--wrap=__cxa_atexit', '-Wl,--gc-sections', bundled]

dropin = shared_library(
  'OpenCL',
  soversion: '1',
  link_whole: objects,
  link_args: [
    '-Wl,--version-script=' + versions,
    '-Wl,-Bsymbolic',
    '-Wl,-z,nodelete',
    cpp.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'),
    bundled_link_args,
  ],
  link_depends: [versions, deferred],
  dependencies: dependencies,
  build_by_default: standalone,
  install: standalone,
  install_dir: get_option('libdir') / 'poclstatic',
)
alias_target('dropin', dropin)
