# OpenCL C files of the library. docs/builtins.md says how to add one.
builtin_sources = files('work_items.cl')
# Bitcode that a directory compiles itself, with builtin_command and arguments of its own.
builtin_bitcode = []
builtin_command = [
  clang, '--target=spir64-unknown-unknown', '-cl-std=CL3.0', '-c', '-emit-llvm', '-O2', '-fno-vectorize',
  '-fno-slp-vectorize', '-ffp-contract=off', '-fno-strict-aliasing', '-fno-ident', '-Wall', '-Werror',
  '-I', meson.current_source_dir() / '..', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@',
]
builtin_declarations = files('declarations.h')

foreach source : builtin_sources
  builtin_bitcode += custom_target(
    input: source,
    output: '@BASENAME@.bc',
    depfile: '@BASENAME@.d',
    command: builtin_command,
  )
endforeach
