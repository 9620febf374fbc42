test_sources = files('coarsening.cpp', 'commands.cpp', 'kernels.cpp', 'lanes.cpp', 'sub_groups.cpp')

suites += {'gpu': executable('test-gpu', test_sources, dependencies: test_support)}

if has_cuda
  ptxas = find_program('ptxas', dirs: '/usr/local/cuda/bin', required: false)
  # Without a GPU no call of the API makes PTX, so this suite links the library's objects.
  suites += {
    'ptx': executable(
      'test-ptx',
      files('lowering.cpp'),
      cpp_args: [
        '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
        '-DPTXAS="@0@"'.format(ptxas.found() ? ptxas.full_path() : ''),
      ],
      dependencies: [dependencies, catch2],
      include_directories: src_include,
      link_args: bundled_link_args,
      link_with: objects,
    ),
  }
endif
