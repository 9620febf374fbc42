left_out = []
left_out_args = []
if has_compiler
  left_out = custom_target(
    input: 'functions.txt',
    output: 'left-out.ld',
    command: [find_program('script.sh'), '@OUTPUT@', llvm_bindir, '@INPUT@', bundled],
  )
  left_out_args = '-Wl,' + left_out.full_path()
endif
