subdir('cpu')
sources += files(
  'common_properties.cpp',
  'targets.cpp',
)
