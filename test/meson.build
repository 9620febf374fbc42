test_support = declare_dependency(
  dependencies: [client, subproject('catch2').get_variable('catch2_with_main_dep')],
  link_with: dropin,
)

# Each directory declares one Catch2 executable, test-NAME, and adds it here.
suites = {}

subdir('api')
subdir('compiler')
subdir('builtins')
subdir('math')
subdir('images')
subdir('pipes')
subdir('spirv')
subdir('vectoriser')

foreach name, suite : suites
  test(
    name,
    suite,
    env: {'POCLSTATIC_CACHE_DIR': meson.current_build_dir() / 'cache'},
    timeout: 600,
  )
endforeach
