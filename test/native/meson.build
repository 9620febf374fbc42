# A cross build tests the library that it makes. Any other tests the one without the compiler.
uses_jit = has_compiler and meson.is_cross_build()
native_options = {'timeout': test_options['timeout'], 'env': test_options['env']}
if not uses_jit
  tool = has_compiler ? offline_compiler : find_program('poclstatic-cc', native: true)
  native_options += {
    'env': {'TEST_OFFLINE_COMPILER': '"@0@"'.format(tool.full_path())},
    'depends': offline_compiler,
  }
endif

test(
  'native',
  executable(
    'test-native',
    'kernels.cpp',
    uses_jit ? [] : 'refusals.cpp',
    dependencies: [client, subproject('catch2').get_variable('catch2_with_main_dep')],
    link_with: uses_jit ? dropin : small_dropin,
  ),
  args: ['-r', 'console', '-r', 'automake::out=' + meson.project_build_root() / 'test/native.trs'],
  kwargs: native_options,
)
