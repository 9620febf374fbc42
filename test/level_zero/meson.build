if not has_level_zero
  subdir_done()
endif

test_driver = shared_module(
  'ze_test_driver',
  files('driver/commands.cpp', 'driver/device.cpp', 'driver/memory.cpp', 'driver/modules.cpp', 'driver/spirv.cpp'),
  cpp_args: level_zero_args,
  dependencies: client_headers,
  build_by_default: false,
  gnu_symbol_visibility: 'hidden',
  # Its threads outlive the loader.
  link_args: [spirv_tools, '-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  override_options: ['optimization=1'],
)

level_zero_tests = executable(
  'test-level_zero',
  files('driver.cpp', 'kernels.cpp'),
  cpp_args: level_zero_args,
  build_by_default: false,
  dependencies: test_support,
)

# What `run` needs, apart from the benchmark.
needed = [test_driver, level_zero_tests, level_zero.get_variable('loader'), level_zero.get_variable('validation_layer')]
foreach name : ['api', 'builtins', 'compiler', 'gpu', 'images', 'math', 'spirv']
  needed += suites[name]
endforeach
alias_target('level_zero-tests', needed)
