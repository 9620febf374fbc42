# Each suite lists the outcome of its cases in NAME.trs, in Automake's format, for .ci/run to count.
test_options = {'env': {'POCLSTATIC_CACHE_DIR': meson.current_build_dir() / 'cache'}, 'timeout': 900}

subdir('native')
if not has_compiler or meson.is_cross_build()
  subdir_done()
endif

test_support = declare_dependency(
  dependencies: [client, subproject('catch2').get_variable('catch2_with_main_dep')],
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
  test(name, suite, args: ['-r', 'console', '-r', 'automake::out=' + outcomes], kwargs: test_options)
endforeach
