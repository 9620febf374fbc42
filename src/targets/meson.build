subdir('cpu')
sources += files(
  'targets.cpp',
)
