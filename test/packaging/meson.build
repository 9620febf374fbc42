# The archive as a build without GPU targets makes it: this list of targets names the CPU alone.
cpu_only = custom_target(
  output: 'libcpu-only.a',
  input: static_library(
    'cpu-core',
    '../../src/targets/targets.cpp',
    cpp_args: object_args,
    link_whole: core,
    kwargs: object_options,
  ),
  command: [bundle, '@OUTPUT@', tools, '@INPUT@', objects, bundled, left_out],
)

if get_option('optimization') != '0'
  stripped = executable(
    'stripped',
    median_sources,
    dependencies: opencl_headers,
    link_with: cpu_only,
    link_args: ['-s', system_libraries],
  )
  test('size', find_program('size'), args: [stripped, meson.project_build_root() / 'test/size.trs'])
endif
