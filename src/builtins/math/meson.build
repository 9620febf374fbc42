builtin_sources += files('gamma.cl', 'math_double.cl', 'math_float.cl', 'math_half.cl')

builtin_bitcode += custom_target(
  input: 'sleef.c',
  output: 'sleef.bc',
  depfile: 'sleef.d',
  command: bitcode_command + subproject('sleef').get_variable('compile_args'),
)
