libdir = get_option('libdir')
system_libraries = ['-lstdc++', '-lm', '-pthread']

# Only GNU ld keeps the unwind tables while it drops unused code in a relocatable link.
tools = []
foreach name : ['ld.bfd', 'nm', 'objcopy', 'ar']
  path = run_command(cpp.cmd_array(), '-print-prog-name=' + name, check: true).stdout().strip()
  # GNU objcopy would leave the unique symbols of LLVM's libraries global.
  tools += find_program(name == 'objcopy' and has_compiler ? llvm_bindir / 'llvm-objcopy' : path)
endforeach

bundle = find_program('bundle.sh')
archives = {}
foreach name, parts : {'poclstatic': [objects, [bundled, left_out]], 'poclstatic-small': [small_objects, []]}
  archive = custom_target(
    output: 'lib@0@.a'.format(name),
    input: parts[0],
    command: [bundle, '@OUTPUT@', tools, '@INPUT@', parts[1]],
    depend_files: 'merge.ld',
    install: standalone,
    install_dir: libdir,
  )
  archives += {name: archive}
  provided = declare_dependency(dependencies: opencl_headers, link_with: archive, link_args: system_libraries)
  set_variable(name.underscorify() + '_dep', provided)
  meson.override_dependency(name, provided)
  if standalone
    import('pkgconfig').generate(
      name: name,
      description: 'An OpenCL runtime in one static archive',
      subdirs: 'poclstatic',
      libraries: ['-L${libdir}', '-l' + name, system_libraries],
      variables: has_compiler ? ['poclstatic_cc=${prefix}' / get_option('bindir') / 'poclstatic-cc'] : [],
    )
  endif
endforeach
archive = archives['poclstatic']

if standalone
  to_prefix = '../..'
  foreach _ : libdir.split('/')
    to_prefix += '/..'
  endforeach
  foreach name : ['poclstatic-config.cmake', 'poclstatic-config-version.cmake']
    configure_file(
      input: name + '.in',
      output: name,
      configuration: {
        'BINDIR': to_prefix / get_option('bindir'),
        'INCLUDEDIR': to_prefix / get_option('includedir'),
        'VERSION': meson.project_version(),
      },
      install_dir: libdir / 'cmake/poclstatic',
    )
  endforeach

  install_data('libOpenCL.ld', rename: 'libOpenCL.a', install_dir: libdir / 'poclstatic/static')
  install_data('../LICENSE', install_dir: get_option('datadir') / 'licenses/poclstatic')
  alias_target('installed', archive, archives['poclstatic-small'], dropin, khronos_headers, offline_compiler)
endif
