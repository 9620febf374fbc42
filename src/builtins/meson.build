# OpenCL C files of the library. docs/builtins.md says how to add one.
builtin_sources = files(
  'async_copies.cl',
  'device_enqueue.cl',
  'integer.cl',
  'pipes.cl',
  'sub_group_blocks.cl',
  'sub_groups.cl',
  'work_groups.cl',
  'work_items.cl',
)
# Bitcode that a directory compiles itself, with builtin_command and arguments of its own.
builtin_bitcode = []
bitcode_command = [
  clang, '--target=spir64-unknown-unknown', '-c', '-emit-llvm', '-O2', '-fno-vectorize',
  '-fno-slp-vectorize', '-ffp-contract=off', '-fno-strict-aliasing', '-fno-ident', '-Wall', '-Werror',
  '-fdenormal-fp-math=dynamic',
  '-I', meson.current_source_dir() / '..', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@',
]
builtin_command = bitcode_command + ['-cl-std=CL3.0', '-cl-fp32-correctly-rounded-divide-sqrt']
builtin_declarations = files('declarations.h')

subdir('images')
subdir('math')

foreach source : builtin_sources
  builtin_bitcode += custom_target(
    input: source,
    output: '@BASENAME@.bc',
    depfile: '@BASENAME@.d',
    command: builtin_command,
  )
endforeach
