# A project of its own. poclstatic may be installed, or a subproject.
project('circle', 'c')

kernels = custom_target(
  input: 'circle.cl',
  output: 'circle_kernels.c',
  depfile: 'circle_kernels.d',
  command: [
    find_program('poclstatic-cc', native: true),
    '@INPUT@', '--emit=c', '--name=circle', '-MF', '@DEPFILE@', '-o', '@OUTPUT@',
  ],
)
executable('circle', 'circle.c', kernels, dependencies: dependency('poclstatic-small'))
