llvm_packages = 'Install clang-22, llvm-22-dev and libclang-22-dev.'
llvm_config = find_program('llvm-config-22', 'llvm-config', required: false)
if not llvm_config.found() or not llvm_config.version().startswith('22.')
  error('LLVM 22 was not found. ' + llvm_packages)
endif
llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_includedir = run_command(llvm_config, '--includedir', check: true).stdout().strip()
clang = find_program(llvm_bindir / 'clang', required: false)
if not clang.found() or not fs.exists(llvm_libdir / 'libclangCodeGen.a')
  error('Clang 22 or its static libraries were not found. ' + llvm_packages)
endif
clang_resource_dir = run_command(clang, '-print-resource-dir', check: true).stdout().strip()

# Each directory below appends to these lists.
sources = []
dependencies = [opencl_headers, dependency('threads')]
# Paths of the static libraries that go inside the archive and the drop-in.
bundled = []

foreach name : [
  'CodeGen', 'Frontend', 'Driver', 'Options', 'Parse', 'Serialization', 'Sema', 'APINotes', 'Analysis',
  'AnalysisLifetimeSafety', 'ASTMatchers', 'Edit', 'AST', 'Lex', 'Basic', 'Support',
]
  bundled += llvm_libdir / 'libclang@0@.a'.format(name)
endforeach
bundled += run_command(
  llvm_config, '--link-static', '--libfiles',
  'bitwriter', 'coverage', 'frontenddriver', 'frontendhlsl', 'frontendoffloading', 'frontendopenmp',
  'irreader', 'linker', 'native', 'objcarcopts', 'option', 'passes', 'plugins', 'windowsdriver',
  check: true,
).stdout().split()
foreach name, package : {'libz.a': 'zlib1g-dev', 'libzstd.a': 'libzstd-dev'}
  path = run_command(cpp.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
  assert(fs.is_absolute(path), '@0@ was not found. Install @1@.'.format(name, package))
  bundled += path
endforeach
# NDEBUG matches LLVM's release build, whose headers change with it.
dependencies += declare_dependency(compile_args: ['-isystem' + llvm_includedir, '-DNDEBUG'])

subdir('architecture')
subdir('runtime')
subdir('api')
subdir('builtins')
subdir('compiler')
subdir('targets')

src_include = include_directories('.')
object_args = [
  '-ffunction-sections',
  '-fdata-sections',
  '-DCL_API_ENTRY=__attribute__((visibility("default")))',
  '-DPOCLSTATIC_VERSION="@0@"'.format(meson.project_version()),
  deprecated_apis,
]
object_options = {
  'dependencies': dependencies,
  'include_directories': src_include,
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}
drivers = static_library('drivers', driver_sources, cpp_args: object_args + driver_args, kwargs: object_options)
objects = static_library('objects', sources, cpp_args: object_args, link_whole: drivers, kwargs: object_options)
