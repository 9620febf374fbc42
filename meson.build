project(
  'poclstatic',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: [
    'c_std=c11',
    'cpp_std=c++20',
    'warning_level=2',
    'optimization=2',
    'debug=false',
    'pkgconfig.relocatable=true',
  ],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')
# As a subproject we only provide the archive, and install nothing.
standalone = not meson.is_subproject()
has_compiler = get_option('compiler')

subdir('include')
subdir('src')
subdir('archive/left-out')
subdir('dropin')
offline_compiler = []
if has_compiler
  subdir('src/offline')
endif
subdir('archive')
if standalone and has_compiler
  subdir('examples')
endif

if get_option('tests') or get_option('bench')
  subdir('test/support')
endif
if get_option('tests')
  subdir('test')
endif
if get_option('bench')
  subdir('bench')
endif
