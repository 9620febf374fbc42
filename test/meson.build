# Each suite lists the outcome of its cases in NAME.trs, in Automake's format, for .ci/run to count.
test_options = {
  'env': {
    'POCLSTATIC_CACHE_DIR': meson.current_build_dir() / 'cache',
    'TEST_PROGRAMS': meson.current_build_dir() / 'programs',
  },
  'timeout': 900,
}

subdir('native')
if not has_compiler or meson.is_cross_build()
  subdir_done()
endif

catch2 = subproject('catch2').get_variable('catch2_with_main_dep')
test_support = declare_dependency(
  dependencies: [client, catch2],
  link_whole: static_library('recorder', 'support/recorder.cpp', dependencies: [client_headers, catch2]),
  link_with: dropin,
)

# Each directory declares one Catch2 executable, test-NAME, and adds it here.
suites = {}

subdir('api')
if standalone
  subdir('packaging')
endif
subdir('compiler')
subdir('builtins')
subdir('math')
subdir('images')
subdir('pipes')
subdir('spirv')
subdir('vectoriser')
subdir('debugging')
subdir('cuda')

foreach name, suite : suites
  outcomes = meson.current_build_dir() / name + '.trs'
  # The ptx suite compiles the programs that the others leave.
  order = name == 'ptx' ? {'priority': -1, 'is_parallel': false} : {}
  test(name, suite, args: ['-r', 'console', '-r', 'automake::out=' + outcomes], kwargs: test_options + order)
endforeach

subdir('level_zero')
