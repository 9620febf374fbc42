libdir = get_option('libdir')

# Only GNU ld keeps the unwind tables while it drops unused code in a relocatable link.
archive = custom_target(
  output: 'libpoclstatic.a',
  input: objects,
  command: [find_program('bundle.sh'), '@OUTPUT@', find_program('ld.bfd'), llvm_bindir, '@INPUT@', bundled],
  depend_files: 'merge.ld',
  install: standalone,
  install_dir: libdir,
)
system_libraries = ['-lstdc++', '-lm', '-pthread']

poclstatic_dep = declare_dependency(
  dependencies: opencl_headers,
  link_with: archive,
  link_args: system_libraries,
)
meson.override_dependency('poclstatic', poclstatic_dep)

if standalone
  import('pkgconfig').generate(
    name: 'poclstatic',
    description: 'An OpenCL runtime in one static archive',
    subdirs: 'poclstatic',
    libraries: ['-L${libdir}', '-lpoclstatic', system_libraries],
  )

  to_prefix = '../..'
  foreach _ : libdir.split('/')
    to_prefix += '/..'
  endforeach
  foreach name : ['poclstatic-config.cmake', 'poclstatic-config-version.cmake']
    configure_file(
      input: name + '.in',
      output: name,
      configuration: {'INCLUDEDIR': to_prefix / get_option('includedir'), 'VERSION': meson.project_version()},
      install_dir: libdir / 'cmake/poclstatic',
    )
  endforeach

  install_data('libOpenCL.ld', rename: 'libOpenCL.a', install_dir: libdir / 'poclstatic/static')
  install_data('../LICENSE', install_dir: get_option('datadir') / 'licenses/poclstatic')
  alias_target('installed', archive, dropin, khronos_headers, offline_compiler)
endif
