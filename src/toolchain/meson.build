# Finds Clang and LLVM. Their programs are this machine's; in a cross build, their libraries are under sys_root.
llvm_packages = 'Install clang-22, llvm-22-dev and libclang-22-dev, or configure with -Dcompiler=false.'
llvm_config = find_program('llvm-config-22', 'llvm-config', native: true, required: false)
if not llvm_config.found() or not llvm_config.version().startswith('22.')
  error('LLVM 22 was not found. ' + llvm_packages)
endif
system_root = meson.get_external_property('sys_root', '')
llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_includedir = run_command(llvm_config, '--includedir', check: true).stdout().strip()
llvm_libraries = [llvm_config, '--link-static', '--libfiles']
clang = find_program(llvm_bindir / 'clang', native: true, required: false)
if not clang.found() or not fs.exists(system_root + llvm_libdir / 'libclangCodeGen.a')
  error('Clang 22 or its static libraries were not found. ' + llvm_packages)
endif
clang_resource_dir = run_command(clang, '-print-resource-dir', check: true).stdout().strip()

foreach name : [
  'CodeGen', 'Frontend', 'Driver', 'Options', 'Parse', 'Serialization', 'Sema', 'APINotes', 'Analysis',
  'AnalysisLifetimeSafety', 'ASTMatchers', 'Edit', 'AST', 'Lex', 'Basic', 'Support',
]
  bundled += system_root + llvm_libdir / 'libclang@0@.a'.format(name)
endforeach
llvm_components += [
  'bitwriter', 'coverage', 'frontenddriver', 'frontendhlsl', 'frontendoffloading', 'frontendopenmp',
  'irreader', 'linker', 'objcarcopts', 'option', 'orcjit', 'passes', 'plugins', 'windowsdriver',
]
foreach library : run_command(llvm_libraries, llvm_components, check: true).stdout().split()
  bundled += system_root + library
endforeach
foreach name, package : {'libz.a': 'zlib1g-dev', 'libzstd.a': 'libzstd-dev'}
  path = run_command(cpp.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
  assert(fs.is_absolute(path), '@0@ was not found. Install @1@.'.format(name, package))
  bundled += path
endforeach
# NDEBUG matches LLVM's release build, whose headers change with it.
dependencies += declare_dependency(compile_args: ['-isystem' + system_root + llvm_includedir, '-DNDEBUG'])
