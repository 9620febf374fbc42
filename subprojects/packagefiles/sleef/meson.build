project('sleef', version: '3.6.1', license: 'BSL-1.0')

# The built-in library includes SLEEF's scalar sources as device code, so nothing is built here.
compile_args = ['-ffreestanding', '-fno-math-errno', '-DENABLE_BUILTIN_MATH', '-DFP_FAST_FMA', '-DFP_FAST_FMAF']
foreach directory : ['freestanding', 'src/arch', 'src/common', 'src/libm']
  compile_args += ['-isystem', meson.current_source_dir() / directory]
endforeach
