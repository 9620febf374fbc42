# The same objects as the archive, under the name and symbol versions of the system's loader.
versions = meson.current_source_dir() / 'versions.map'

dropin = shared_library(
  'OpenCL',
  soversion: '1',
  link_whole: objects,
  link_args: [
    '-Wl,--version-script=' + versions,
    '-Wl,--undefined-version',
    '-Wl,--gc-sections',
    '-Wl,-Bsymbolic',
    '-Wl,-z,nodelete',
    bundled,
  ],
  link_depends: versions,
  dependencies: dependencies,
  override_options: ['b_lundef=false'],
  install: true,
  install_dir: get_option('libdir') / 'poclstatic',
)
alias_target('dropin', dropin)
