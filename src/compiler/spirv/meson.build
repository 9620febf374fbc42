spirv_tools = run_command(cpp.cmd_array(), '-print-file-name=libSPIRV-Tools.a', check: true).stdout().strip()
assert(fs.is_absolute(spirv_tools), 'SPIRV-Tools was not found. Install spirv-tools.')
bundled += spirv_tools

spirv_sources = files(
  'arithmetic.cpp',
  'binary.cpp',
  'composites.cpp',
  'declarations.cpp',
  'enqueue.cpp',
  'extended.cpp',
  'functions.cpp',
  'groups.cpp',
  'images.cpp',
  'kernels.cpp',
  'memory.cpp',
  'order.cpp',
  'pipes.cpp',
  'reader.cpp',
  'synchronisation.cpp',
  'translation.cpp',
)
sources += spirv_sources
